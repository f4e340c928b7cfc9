package minds

import (
	"context"
	"errors"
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
	pendingPrefix = memory.DerivedPrefix + "pending/"
	// confirmWithin is how long a request to forget waits for its confirmation.
	confirmWithin = 10 * time.Minute
	notesPerPage  = 15
	shortID       = 6
)

// theirs returns, newest first, the records of some kinds, or all, that the sender has
// a say over: all of their DMs, and elsewhere what is from or about them.
// Unless anywhere is set, that stops at what this room may see. What others
// said about them in private is never included, so its existence is not given away.
func (c *command) theirs(ctx context.Context, kinds []memory.Kind, anywhere bool) ([]memory.Record, error) {
	if err := c.host.Indexer.Flush(ctx, c.id); err != nil {
		return nil, err
	}
	view, err := c.host.View(ctx, c.place)
	if err != nil {
		return nil, err
	}
	store, dms := c.host.Memory.Store, c.dms()
	records, err := memory.Collect(ctx, store, c.id, memory.Filter{View: dms, Kinds: kinds})
	if err != nil {
		return nil, err
	}
	for r, err := range memory.Walk(ctx, store, c.id, memory.Filter{Everything: true, Kinds: kinds, People: c.identities}) {
		if err != nil {
			return nil, err
		}
		if !dms.Sees(r.Audience) && (view.Sees(r.Audience) || anywhere && slices.Contains(c.identities, r.From.ID)) {
			records = append(records, r)
		}
	}
	slices.SortStableFunc(records, func(a, b memory.Record) int { return b.Time.Compare(a.Time) })
	return records, nil
}

func (c *command) dms() audience.View {
	var dms audience.View
	for _, id := range c.identities {
		dms = append(dms, audience.Direct(id))
	}
	return dms
}

// countLines counts the lines that theirs would return for this room.
func (c *command) countLines(ctx context.Context) (int, error) {
	view, err := c.host.View(ctx, c.place)
	if err != nil {
		return 0, err
	}
	store, lines := c.host.Memory.Store, []memory.Kind{memory.Line}
	private, err := store.Count(ctx, c.id, memory.Filter{View: c.dms(), Kinds: lines})
	elsewhere, also := store.Count(ctx, c.id, memory.Filter{View: slices.DeleteFunc(view, c.dms().Sees), Kinds: lines, People: c.identities})
	return private + elsewhere, errors.Join(err, also)
}

func (c *command) memories(ctx context.Context) (answer, error) {
	notes, err := c.theirs(ctx, []memory.Kind{memory.Note, memory.Insight, memory.Profile, memory.FollowUp, memory.Ruling, memory.Goal}, false)
	if err != nil {
		return answer{}, err
	}
	lines, err := c.countLines(ctx)
	if err != nil {
		return answer{}, err
	}
	// What is still recalled comes before what is only kept for a time.
	slices.SortStableFunc(notes, func(a, b memory.Record) int { return retiredLast(a) - retiredLast(b) })
	if len(notes) == 0 {
		return answer{text: fmt.Sprintf("I have no notes about you, and %s of our talk.", count(lines, "line"))}, nil
	}
	pages := (len(notes) + notesPerPage - 1) / notesPerPage
	page, _ := strconv.Atoi(c.argument)
	page = min(max(page, 1), pages)
	shown := notes[(page-1)*notesPerPage : min(len(notes), page*notesPerPage)]
	text := fmt.Sprintf("I have %s about you, and %s of our talk.\n%s", count(len(notes), "note"), count(lines, "line"), c.list(shown))
	if page < pages {
		text += fmt.Sprintf("\n`!memories %d` shows more.", page+1)
	}
	return answer{text: text + "\n`!forget <id>` deletes one.", quotes: memory.IDs(shown)}, nil
}

func retiredLast(r memory.Record) int {
	if r.Status == memory.Retired {
		return 1
	}
	return 0
}

func (c *command) list(records []memory.Record) string {
	var lines []string
	for _, r := range records {
		marks := r.Time.In(c.settings().Location()).Format("2 Jan 2006")
		if r.SharedBy != "" {
			marks += ", shared"
		} else if r.Audience.Kind() == audience.DM {
			marks += ", private"
		}
		if r.Status == memory.Superseded || r.Status == memory.Retired {
			marks += ", " + string(r.Status)
		}
		lines = append(lines, fmt.Sprintf("- `%s` (%s) %s", r.ID[:shortID], marks, model.Clip(model.Inline(r.Text), 80)))
	}
	return strings.Join(lines, "\n")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// withShortID returns the records whose id starts as a listing shows it.
func withShortID(records []memory.Record, id string) []memory.Record {
	return slices.DeleteFunc(slices.Clone(records), func(r memory.Record) bool { return !hasShortID(r.ID, id) })
}

func hasShortID(id, typed string) bool {
	typed = strings.ToLower(strings.Trim(typed, "`"))
	return len(typed) >= shortID && strings.HasPrefix(id, typed)
}

// pending is a request to forget that waits for its confirmation.
type pending struct {
	Perishable
	IDs []string `json:"ids"`
}

func (c *command) forget(ctx context.Context) (answer, error) {
	key := pendingPrefix + c.Sender.ID + " " + c.Room.ID
	drop := func(tx *desk.Tx) { tx.Delete(key) }
	switch strings.ToLower(c.argument) {
	case "":
		return c.ifFirst("Say `!forget <id>` with an id from `!memories`, `!forget <topic>`, or `!forget everything`."), nil
	case "no", "cancel":
		a := c.ifFirst("Nothing was forgotten.")
		a.stage = drop
		return a, nil
	case "yes", "confirm":
		var p pending
		if _, err := c.space.Load(ctx, key, &p); err != nil || p.Expires.Before(c.host.Now()) {
			return c.ifAlone("There is nothing to confirm. Start with `!forget <id, topic or everything>`."), err
		}
		return answer{text: "It's gone, with everything that I made from it.", stage: drop}, c.host.Indexer.Forget(ctx, c.id, p.IDs)
	}
	records, err := c.theirs(ctx, nil, true)
	if err != nil {
		return answer{}, err
	}
	own := records
	if records = selectToForget(own, c.argument); len(records) == 0 {
		return answer{text: "I have nothing like that from or about you.", stage: drop}, nil
	}
	ids, err := memory.WithOrigins(ctx, c.host.Memory.Store, c.id, records)
	ids = onlyOf(ids, own)
	shown := records[:min(len(records), 5)]
	text := fmt.Sprintf("This deletes %s for good, and whatever I made from that, starting with:\n%s\nSay `!forget yes` to go ahead, or `!forget no`.",
		count(len(ids), "record"), c.list(shown))
	return answer{text: text, quotes: memory.IDs(shown), stage: func(tx *desk.Tx) {
		tx.Put(key, pending{Perishable{Expires: c.host.Now().Add(confirmWithin)}, ids})
	}}, err
}

// onlyOf keeps a person from forgetting what others said, by way of a note that cites it.
func onlyOf(ids []string, own []memory.Record) []string {
	allowed := make(map[string]bool, len(own))
	for _, r := range own {
		allowed[r.ID] = true
	}
	return slices.DeleteFunc(ids, func(id string) bool { return !allowed[id] })
}

// selectToForget picks records by "everything", an id or a topic.
func selectToForget(records []memory.Record, what string) []memory.Record {
	if strings.EqualFold(what, "everything") || strings.EqualFold(what, "all") {
		return records
	}
	if one := withShortID(records, what); len(one) > 0 {
		return one
	}
	var selected []memory.Record
	onTopic := topicMatcher(what)
	for _, r := range slices.Backward(records) {
		if onTopic(r) {
			selected = append(selected, r)
		}
	}
	slices.Reverse(selected)
	return selected
}

func (c *command) ifFirst(text string) answer {
	if c.speaksForRoom(c.Delivery) {
		return answer{text: text}
	}
	return answer{}
}

func (c *command) ifAlone(text string) answer {
	if len(c.Room.Minds) <= 1 || c.Handle != "" && c.speaksForRoom(c.Delivery) {
		return answer{text: text}
	}
	return answer{}
}
