package minds

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"minds/audience"
	"minds/desk"
	"minds/memory"
)

// Search returns what the semantic slot finds for a message in a room.
func (h *Host) Search(ctx context.Context, mind, room, query string, k int) ([]memory.Hit, error) {
	found, err := h.FindRoom(ctx, mind, room)
	if err != nil {
		return nil, err
	}
	view, err := h.View(ctx, found.Place)
	if err != nil {
		return nil, err
	}
	if err := h.Indexer.Flush(ctx, mind); err != nil {
		return nil, err
	}
	cue := memory.Cue{View: view, Batch: []memory.Utterance{{Text: query}}, Now: h.Now().In(h.Config().Mind(mind).Location())}
	return h.Memory.Search(ctx, mind, cue, k)
}

// ChangeMemory commits an operator's change, and returns once it is in the store.
func (h *Host) ChangeMemory(ctx context.Context, mind string, change memory.Change) error {
	err := h.Space(mind).Update(ctx, func(tx *desk.Tx) error {
		memory.Write(tx, change)
		return nil
	})
	if err != nil {
		return err
	}
	return h.Indexer.Flush(ctx, mind)
}

// Selection says what an operator wants forgotten. A record must match every field that is set.
type Selection struct {
	// IDs are records' ids, in full or as listings shorten them, or imported lines' own.
	IDs   []string `json:"ids,omitempty"`
	Topic string   `json:"topic,omitempty"`
	// Person selects their DMs, and all that is from or about them.
	Person     string `json:"person,omitempty"`
	Everything bool   `json:"everything,omitempty"`
}

// matcher is given records oldest first.
func (s Selection) matcher() func(memory.Record) bool {
	onTopic := topicMatcher(s.Topic)
	return func(r memory.Record) bool {
		return (len(s.IDs) == 0 || slices.ContainsFunc(s.IDs, func(id string) bool { return hasShortID(r.ID, id) || id != "" && id == r.Origin })) &&
			(s.Person == "" || r.Audience == audience.Direct(s.Person) || slices.Contains(r.PersonIDs(), s.Person)) &&
			(s.Topic == "" || onTopic(r))
	}
}

// topicMatcher, given records oldest first, matches those that mention a topic and the notes made only from them.
func topicMatcher(topic string) func(memory.Record) bool {
	matched := map[string]bool{}
	return func(r memory.Record) bool {
		madeFromMatches := r.Kind != memory.Line && len(r.Sources) > 0 && !slices.ContainsFunc(r.Sources, func(id string) bool { return !matched[id] })
		if madeFromMatches || memory.Mentions(r.Text, topic) {
			matched[r.ID] = true
		}
		return matched[r.ID]
	}
}

// Select returns the records that forgetting a selection starts from, the lines behind its notes included.
func (h *Host) Select(ctx context.Context, mind string, s Selection) ([]memory.Record, error) {
	if len(s.IDs) == 0 && s.Topic == "" && s.Person == "" && !s.Everything {
		return nil, fmt.Errorf("%w: say what to forget: ids, a topic, a person or everything", ErrInvalid)
	}
	if err := h.Indexer.Flush(ctx, mind); err != nil {
		return nil, err
	}
	store, matches := h.Memory.Store, s.matcher()
	records, err := store.Get(ctx, mind, s.IDs)
	if err != nil {
		return nil, err
	}
	if len(s.IDs) == 0 || len(records) < len(s.IDs) {
		records = nil
		for r, err := range memory.Walk(ctx, store, mind, memory.Filter{Everything: true}) {
			if err != nil {
				return nil, err
			}
			if matches(r) {
				records = append(records, r)
			}
		}
	}
	ids, err := memory.WithOrigins(ctx, store, mind, slices.DeleteFunc(records, func(r memory.Record) bool { return !matches(r) }))
	if err != nil {
		return nil, err
	}
	return store.Get(ctx, mind, ids)
}

// Carry gives the memories of a closed room the audience of another room, or of
// the same one now that it is open, and returns how many there were.
func (h *Host) Carry(ctx context.Context, mind, from, to string) (int, error) {
	source, err := h.FindRoom(ctx, mind, from)
	if err != nil {
		return 0, err
	}
	target, err := h.FindRoom(ctx, mind, cmp.Or(to, from))
	if err != nil {
		return 0, err
	}
	closed := audience.Room(source.ID)
	if to != "" && source.Place.Audience.Kind() == audience.Closed {
		closed = source.Place.Audience
	}
	switch {
	case source.Place.Audience.Kind() == audience.DM:
		return 0, fmt.Errorf("%w: %s is a DM, whose memories only its person can share", ErrInvalid, from)
	case target.Place.Audience == closed:
		return 0, fmt.Errorf("%w: %s is still closed, so name another room to carry its memories to", ErrInvalid, from)
	}
	if err := h.Indexer.Flush(ctx, mind); err != nil {
		return 0, err
	}
	records, err := memory.Collect(ctx, h.Memory.Store, mind, memory.Filter{View: audience.View{closed}})
	for ids := range slices.Chunk(memory.IDs(records), memory.MaxPage) {
		if err == nil {
			err = h.ChangeMemory(ctx, mind, memory.Change{Amend: []memory.Amendment{{IDs: ids, Within: closed, Audience: &target.Place.Audience}}})
		}
	}
	return len(records), err
}
