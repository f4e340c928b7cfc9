package minds

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/memory"
	"minds/model"
)

const (
	taskPrefix = memory.DerivedPrefix + "task/"

	maxDeskTokens   = 350
	maxTasksHere    = 50
	maxRunsHere     = 2
	situationLife   = 12 * time.Hour
	undatedTaskLife = 90 * 24 * time.Hour
	// A Mind that nobody answers may set itself this many follow-ups in a row, each at least unaskedGap ahead.
	maxUnasked = 7
	unaskedGap = time.Hour
)

// TaskKind says what an item on the desk is.
type TaskKind string

// The kinds of item. Rulings and goals are only memory records, and are shown as items when recalled.
const (
	FollowUp TaskKind = TaskKind(memory.FollowUp)
	Ruling   TaskKind = TaskKind(memory.Ruling)
	Goal     TaskKind = TaskKind(memory.Goal)
	Run      TaskKind = "run"
	Approval TaskKind = "approval"
)

// Task is an item on a Mind's desk.
type Task struct {
	Perishable
	ID   string   `json:"id"`
	Kind TaskKind `json:"kind"`
	// Text is, for an approval, the name of the tool.
	Text     string            `json:"text"`
	Audience audience.Audience `json:"audience"`
	Room     string            `json:"room,omitempty"`
	Thread   string            `json:"thread,omitempty"`
	// People are those whose budgets pay for it, and With names who prompted it.
	People []string  `json:"people,omitempty"`
	With   string    `json:"with,omitempty"`
	Made   time.Time `json:"made"`
	// Due is zero for a follow-up that waits for the subject to come up.
	Due time.Time `json:"due,omitzero"`

	// Steps is a run's own estimate, and Starts counts how often it has been begun.
	Steps  int `json:"steps,omitempty"`
	Starts int `json:"starts,omitempty"`

	Arguments json.RawMessage `json:"arguments,omitempty"`
	Approved  bool            `json:"approved,omitempty"`
	Refused   bool            `json:"refused,omitempty"`
}

func isTask(kind memory.Kind) bool {
	return kind == memory.FollowUp || kind == memory.Ruling || kind == memory.Goal
}

func taskOf(r memory.Record) Task {
	return Task{ID: r.ID, Kind: TaskKind(r.Kind), Text: r.Text, Audience: r.Audience, With: r.From.Name, Made: r.Time}
}

// listTasks returns the soonest due first, and the undated last.
func listTasks(ctx context.Context, space desk.Space) ([]Task, error) {
	docs, err := desk.List[Task](ctx, space, desk.Range{Prefix: taskPrefix})
	tasks := values(docs)
	rank := func(t Task) int64 {
		if t.Kind == FollowUp && t.Due.IsZero() {
			return 1 << 62
		}
		return t.Due.Unix()
	}
	slices.SortFunc(tasks, func(a, b Task) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), b.Made.Compare(a.Made)) })
	return tasks, err
}

func (e *errand) newTask(kind TaskKind, id, text string) Task {
	return Task{
		ID: id, Kind: kind, Text: text, Audience: e.place.Audience, Room: e.room.ID, Thread: e.thread,
		People: e.people, Made: e.now, RestsOn: []string{id},
	}
}

// echo stages a record for text that the errand leaves on the desk, and returns what that text then rests on.
func (e *errand) echo(tx *desk.Tx, id, text string) []string {
	memory.Write(tx, memory.Change{Put: []memory.Record{{
		ID: id, Kind: memory.Echo, Status: memory.Retired, Audience: e.place.Audience, Conversation: ConversationName(e.room.ID, e.thread),
		Time: e.host.Now().UTC(), Ended: e.host.Now().UTC(), Text: text, Salience: 1, Scored: true, Sources: e.sources, Context: e.context(),
	}}})
	return []string{id}
}

// putTask stages a run or a request for approval.
func (e *errand) putTask(tx *desk.Tx, task Task) {
	e.echo(tx, task.ID, task.Text+" "+string(task.Arguments))
	tx.Put(taskPrefix+task.ID, task)
}

func (t *turn) tasksHere() []Task {
	return slices.DeleteFunc(slices.Clone(t.scene.tasks), func(task Task) bool {
		return task.Room != t.room.ID || task.Thread != t.thread || !t.view.Sees(task.Audience)
	})
}

// renderDesk lists this conversation's open items and those that were recalled, as the Mind's own affairs.
func (t *turn) renderDesk(recalled []memory.Hit) string {
	here := t.tasksHere()
	items := slices.Clone(here[:min(len(here), 5)])
	for _, hit := range recalled {
		if !isTask(hit.Kind) || slices.ContainsFunc(items, func(task Task) bool { return task.ID == hit.ID }) {
			continue
		}
		item := taskOf(hit.Record)
		if i := slices.IndexFunc(t.scene.tasks, func(task Task) bool { return task.ID == hit.ID }); i >= 0 {
			item = t.scene.tasks[i]
		}
		items = append(items, item)
	}
	t.scene.numbered = nil
	var lines []string
	left := min(maxDeskTokens, t.promptTokens()/10)
	for _, task := range items {
		line := fmt.Sprintf("%d. %s:\n%s", len(lines)+1, task.describe(t.now.Location()), model.Quote(model.Clip(task.Text, 60)))
		if left -= model.EstimateTokens(line); left < 0 {
			break
		}
		lines, t.scene.numbered = append(lines, line), append(t.scene.numbered, task)
		t.read = append(t.read, task.RestsOn...)
	}
	if step, ok := t.scene.plan.next(t.now); ok {
		lines = append(lines, "Next in your day, at "+step.At.In(t.now.Location()).Format("15:04")+":\n"+model.Quote(step.Doing))
	}
	if len(lines) == 0 {
		return ""
	}
	return "These are your own affairs. Bring one up only when it bears on the talk.\n" + strings.Join(lines, "\n")
}

func (task Task) describe(zone *time.Location) string {
	switch task.Kind {
	case Run:
		return "You are working on this in the background"
	case Approval:
		return "You have asked the operator to let you use"
	case Ruling:
		return "You settled on " + task.Made.In(zone).Format("2 Jan 2006")
	case Goal:
		return "You are aiming for"
	}
	if task.Due.IsZero() {
		return "You mean to come back to"
	}
	return "On " + task.Due.In(zone).Format("Mon 2 Jan 2006 at 15:04") + " you will come back to"
}

// changeDesk stages the reply's changes to the Mind's own affairs. One that makes no sense is passed over.
func (t *turn) changeDesk(tx *desk.Tx, c *Conversation, change *memory.Change) {
	for _, request := range t.requests {
		t.putTask(tx, request)
	}
	for i, d := range t.reply.Desk {
		record, _ := t.derive(d.Text, "desk "+strconv.Itoa(i))
		// Beyond their own DM, only trusted people can give the Mind standing orders.
		mayBind := record.Trust >= Trusted || record.Audience.Kind() == audience.DM || t.onlyCues() && !t.heardFromOutside
		switch {
		case record.Text == "":
		case d.Kind == closeItem:
			t.closeItem(tx, d.Text, change)
		case d.Kind == addFollowUp:
			t.addFollowUp(tx, c, record, d.When, change)
		case d.Kind == startRun:
			t.startRun(tx, record, d.Steps)
		case d.Kind == setSituation && mayBind:
			own := situation{Text: model.Clip(record.Text, 60), Audience: record.Audience, At: t.now}
			own.RestsOn, own.Expires = t.echo(tx, record.ID, own.Text), t.now.Add(situationLife)
			tx.Put(situationPrefix+string(record.Audience), own)
		case d.Kind == addRuling || d.Kind == addGoal:
			if record.Status = memory.Fresh; mayBind {
				record.Kind, record.Status = memory.Kind(d.Kind), memory.Durable
			}
			change.Remember = append(change.Remember, record)
		}
	}
}

func (t *turn) addFollowUp(tx *desk.Tx, c *Conversation, record memory.Record, when string, change *memory.Change) {
	task := t.newTask(FollowUp, record.ID, record.Text)
	task.With = record.From.Name
	if due, ok := parseWhen(when, t.now); ok && t.now.Sub(due) < time.Hour {
		task.Due = due
	} else {
		task.Expires = t.now.Add(undatedTaskLife)
	}
	if t.onlyCues() && (c.Unasked >= maxUnasked || task.Due.Sub(t.now) < unaskedGap) {
		return
	}
	here := t.tasksHere()
	if len(here) >= maxTasksHere || slices.ContainsFunc(here, func(other Task) bool {
		return other.Due.Equal(task.Due) && memory.SameWords(other.Text, task.Text)
	}) {
		return
	}
	record.Kind = memory.FollowUp
	change.Put = append(change.Put, record)
	tx.Put(taskPrefix+task.ID, task)
}

// closeItem takes an item's number, or its words. Only its own audience can close it.
func (t *turn) closeItem(tx *desk.Tx, text string, change *memory.Change) {
	number, _ := strconv.Atoi(strings.Trim(text, " #."))
	for i, task := range t.scene.numbered {
		if (i+1 == number || memory.SameWords(task.Text, text)) && task.Audience == t.place.Audience && !task.byOperator() {
			change.Amend = append(change.Amend, closeTask(tx, task.ID, t.now))
		}
	}
}

const operatorName = "the operator"

func (task Task) byOperator() bool { return task.Kind != FollowUp && task.With == operatorName }

// closeTask takes an item off the desk, and returns the amendment that retires its record.
func closeTask(tx *desk.Tx, id string, now time.Time) memory.Amendment {
	tx.Delete(taskPrefix + id)
	return memory.Amendment{IDs: []string{id}, Status: new(memory.Retired), Ended: now.UTC()}
}
