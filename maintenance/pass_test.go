package maintenance_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"minds/desk"
	"minds/maintenance"
	"minds/memory"
	"minds/memory/history"
	"minds/minds"
	"minds/model"
	"minds/test/fakemodel"
	"minds/test/rig"
)

// talk has Ada and Luna say enough for lines to leave the window.
func (b *bed) talk(messages int) {
	for i := range messages {
		b.DM("Ada", "luna", fmt.Sprintf("Chapter%d: %s", i, strings.Repeat("the tale goes on and on, ", 40)))
	}
	b.Settle()
}

func (b *bed) importLines(count int) {
	b.T.Helper()
	step := minds.ImportStep{Room: "archive"}
	for range count {
		b.planted++
		line := history.Line{ID: fmt.Sprint(b.planted), Time: rig.Start.Add(-day), Text: fmt.Sprintf("We moved launch %d to Friday.", b.planted)}
		line.From.Name = "Ben"
		step.Lines = append(step.Lines, line)
	}
	_, err := b.Host.Import(b.T.Context(), "luna", step)
	rig.Must(b.T, err)
}

// busy gives every step of a pass something to do.
func (b *bed) busy() {
	b.talk(10)
	b.importLines(3)
	stale := b.note("Ben", 2, "Ben yawned.")
	stale.Time = b.Now().Add(-40 * day)
	b.plant(trusted(append(b.notes("Ada", 8, 20), stale,
		b.note("Ada", 7, "Ada works at Acme."), b.note("Ada", 7, "Ada works at Birch."), b.note("Ada", 6, "Ada also owns a kite."))...)...)
}

var everyCall = []string{"distil", "score", "summarise", "ponder", "reflect", "profile", "crystallise"}

func TestADryRunShowsWhatARunDoes(t *testing.T) {
	b := newBed(t, rig.Embedded, "")
	b.busy()
	before := b.state(true)
	dry := b.run(maintenance.Options{DryRun: true}, maintenance.Done)
	has(t, dry.Diff(), "superseded in open:local\n- ", "Ada works at Acme.", "\n+ ")
	if runs, err := b.sleep().Journal(t.Context(), "luna"); b.state(true) != before || len(runs) > 0 || err != nil {
		t.Fatalf("the dry run left its mark: %v, %v", runs, err)
	}
	for _, kind := range everyCall {
		if b.calls(kind) == 0 {
			t.Errorf("it made no %s call", kind)
		}
	}
	run := b.pass(maintenance.Done)
	if run.Tally() != dry.Tally() {
		t.Errorf("the dry run showed %s, and the run did %s", dry.Tally(), run.Tally())
	}
	days, err := b.Host.Days(t.Context(), "luna", 1)
	if rig.Must(t, err); days[0].Kinds["maintenance"].Tokens() != dry.Usage.Tokens()+run.Usage.Tokens() {
		t.Errorf("the day's usage is %+v", days[0].Kinds)
	}
	b.pass(maintenance.Idle)
}

// dying is a desk whose process is dead from some commit on. That commit itself is applied or not.
type dying struct {
	desk.Store
	left    *atomic.Int64
	applied bool
}

var errDead = errors.New("killed")

func (d dying) Commit(ctx context.Context, space string, c desk.Commit) error {
	left := d.left.Add(-1)
	if left > 0 {
		return d.Store.Commit(ctx, space, c)
	} else if left == 0 && d.applied {
		return errors.Join(d.Store.Commit(ctx, space, c), errDead)
	}
	return errDead
}

func TestKilledAtAnyCommitAPassLosesNothing(t *testing.T) {
	outcome := func(b *bed) string {
		return fmt.Sprint(len(b.texts(memory.Note, memory.Fresh)), len(b.texts(memory.Note, memory.Durable)), b.texts(memory.Note, memory.Superseded),
			len(b.texts(memory.Note, memory.Retired)), len(b.texts(memory.Insight, memory.Durable)), len(b.texts(memory.Profile, memory.Durable)), len(b.crystals(hall)))
	}
	prepare := func() *bed {
		b := newBed(t, rig.Embedded, "")
		b.importLines(2)
		b.plant(trusted(append(b.notes("Ada", 10, 15), b.note("Ada", 7, "Ada works at Acme."), b.note("Ada", 7, "Ada works at Birch."), b.note("Ada", 6, "Ada also owns a kite."))...)...)
		return b
	}
	whole := prepare()
	whole.pass(maintenance.Done)
	for commits := int64(1); ; commits++ {
		b, left := prepare(), new(atomic.Int64)
		left.Store(commits)
		doomed := b.Host.Options
		doomed.Desk = dying{b.Host.Desk, left, commits%2 == 0}
		_, _ = maintenance.New(minds.New(doomed)).Run(t.Context(), "luna", maintenance.Options{})
		if left.Load() > 0 {
			if commits < 10 {
				t.Fatalf("a pass made only %d commits", commits)
			}
			return
		}
		b.Restart()
		runs, err := b.sleep().Journal(t.Context(), "luna")
		if rig.Must(t, err); len(runs) > 0 && runs[0].Outcome == maintenance.Running {
			t.Errorf("after commit %d the dead run is still running", commits)
		}
		_, err = b.sleep().Run(t.Context(), "luna", maintenance.Options{})
		if rig.Must(t, err); outcome(b) != outcome(whole) {
			t.Fatalf("killed at commit %d, it ends with %s and not %s", commits, outcome(b), outcome(whole))
		}
		b.Stop()
	}
}

func TestAPassKeepsToItsBudgetAndResumes(t *testing.T) {
	b := newBed(t, rig.Embedded, "tokens: 6000\nmodels: {default: {url: $MODEL, model: scripted, context: 4096}}")
	notes := b.notes("Ada", 4, 80)
	notes[0].Text, notes[1].Text = strings.Repeat("Ada rambles on. ", 500), strings.Repeat("很长的故事\n", 300)
	b.plant(notes...)
	b.importLines(300)
	for passes := 1; ; passes++ {
		report, err := b.sleep().Run(t.Context(), "luna", maintenance.Options{})
		if rig.Must(t, err); report.Usage.Tokens() > 6000 || len(report.Problems) > 0 || passes > 30 {
			t.Fatalf("pass %d: %+v", passes, report.Run)
		} else if report.Outcome != maintenance.Unfinished {
			if passes < 3 {
				t.Errorf("it took only %d passes", passes)
			}
			break
		}
	}
	b.expect(memory.Fresh)
	for _, line := range b.Records("luna", memory.Line) {
		if !line.Scored {
			t.Fatalf("%s has no score", line.Origin)
		}
	}
	for _, req := range b.Model.Requests() {
		if size := model.EstimateTokens(req.Prompt + string(req.Schema)); size > 4096-1024 {
			t.Errorf("a %s call of %d tokens leaves no room for its answer", req.SchemaName, size)
		}
	}
}

func TestOverheardTalkCostsNoCallAndLaterImportsAreScored(t *testing.T) {
	b := newBed(t, rig.Embedded, "\nrooms: {\"local:hall\": {mode: addressed}}")
	for i := range 5 {
		b.Say("Ada", "hall", fmt.Sprintf("Ben, my sister Mia moves to Leeds on %d May", i+1))
	}
	b.Advance(day)
	if b.pass(maintenance.Idle); b.Calls() != 0 {
		t.Fatalf("%d calls were made", b.Calls())
	}
	b.importLines(2)
	if report := b.pass(maintenance.Done); report.Counts[maintenance.Scored] != 2 {
		t.Errorf("it %s", report.Tally())
	}
}

func TestOneBadNoteHoldsUpNoOther(t *testing.T) {
	b := newBed(t, rig.Embedded, "")
	b.plant(append([]memory.Record{b.note("Ada", 5, "Unspeakable.")}, b.notes("Ada", 4, 19)...)...)
	b.Model.SetScript(func(req fakemodel.Request) fakemodel.Reply {
		if req.SchemaName == "distil" && strings.Contains(req.Prompt, "Unspeakable") {
			return fakemodel.Reply{Text: "I cannot help with that."}
		}
		return rig.Sleeper{}.Script(sayOK)(req)
	})
	if report := b.pass(maintenance.Partial); report.Refused == 0 || len(b.texts(memory.Note, memory.Durable)) != 20 {
		t.Errorf("%+v", report.Run)
	}
}

func TestRubbishInADreamSparesTheRest(t *testing.T) {
	for _, kind := range everyCall[1:] {
		b := newBed(t, rig.Embedded, "")
		b.busy()
		b.answer(kind, func(rig.Sheet) string { return fakemodel.Say("ok", "Rubbish.").Text })
		has(t, b.pass(maintenance.Partial).Problems[0], kind)
		b.expect(memory.Fresh)
		lacks(t, b.Everything("luna"), "Rubbish")
		b.pass(maintenance.Failed)
		b.script(rig.Sleeper{}, nil)
		b.pass(maintenance.Done)
		b.Stop()
	}
}

func TestAFullWindowIsSummarisedOffTheReplysPath(t *testing.T) {
	b := &bed{Rig: rig.New(t, rig.Options{Wire: func(h *minds.Host) { h.Sleep = maintenance.New(h) }})}
	b.script(rig.Sleeper{}, nil)
	if b.talk(4); b.calls("summarise") != 0 {
		t.Fatal("it summarised talk that is still in the window")
	}
	b.talk(6)
	b.DM("Ada", "luna", "go on")
	has(t, b.LastPrompt(), "# Earlier in this conversation\n> The talk went from Chapter0")
	days, err := b.Host.Days(t.Context(), "luna", 1)
	if rig.Must(t, err); days[0].Kinds["summary"].Calls != 1 {
		t.Errorf("the day's usage is %+v", days[0].Kinds)
	}
	b.forget(minds.Selection{Topic: "Chapter0"})
	lacks(t, b.Everything("luna"), "Chapter0")
}

func TestUndoTakesBackASummary(t *testing.T) {
	b := newBed(t, rig.Embedded, "")
	b.talk(10)
	report := b.pass(maintenance.Done)
	_, err := b.sleep().Undo(t.Context(), "luna", report.ID)
	rig.Must(t, err)
	b.DM("Ada", "luna", "go on")
	has(t, report.Diff(), "The talk went from")
	lacks(t, b.LastPrompt(), "The talk went from")
}

func TestWordsEditedOutDuringASummaryStayOut(t *testing.T) {
	for _, inPass := range []bool{true, false} {
		b := newBed(t, rig.Embedded, "")
		b.talk(10)
		line, unsaid := b.find(memory.Line, "Chapter0"), memory.NewID("edit")
		edit := sync.OnceFunc(func() {
			rig.Must(t, b.Host.ChangeMemory(t.Context(), "luna", memory.Change{
				Amend:  []memory.Amendment{{IDs: []string{line.ID}, Text: new(strings.TrimPrefix(line.Text, "Chapter0")), Unsaid: unsaid}},
				Forget: []string{unsaid},
			}))
		})
		b.answer("summarise", func(s rig.Sheet) string {
			edit()
			return fmt.Sprintf(`{"summary":"It began: %.20s"}`, s.Quoted[0])
		})
		if inPass {
			b.pass(maintenance.Done)
		} else {
			b.sleep().Summarise(t.Context(), b.Host.Space("luna"), line.Conversation, func() {})
		}
		c, err := minds.LoadConversation(t.Context(), b.Host.Space("luna"), line.Conversation)
		if rig.Must(t, err); b.calls("summarise") == 0 || strings.Contains(c.Summary.Text, "Chapter0") {
			t.Errorf("after %d calls the summary is %q", b.calls("summarise"), c.Summary.Text)
		}
		b.Stop()
	}
}

func TestADryRunThatStartsOverReportsOnce(t *testing.T) {
	b := newBed(t, rig.Embedded, "")
	b.plant(trusted(b.notes("Ada", 9, 12)...)...)
	b.meanwhile(sayOK, func() { b.forget(minds.Selection{Topic: "thing7"}) })
	dry := b.run(maintenance.Options{DryRun: true}, maintenance.Done)
	if lacks(t, dry.Diff(), "thing7"); dry.Notes != 11 || dry.Counts[maintenance.Kept] != 11 {
		t.Errorf("of 11 notes it dealt with %d: %s", dry.Notes, dry.Tally())
	}
}
