package minds

import (
	"context"
	"fmt"

	"minds/desk"
	"minds/memory"
)

// Record returns one of a Mind's memories.
func (h *Host) Record(ctx context.Context, mind, id string) (memory.Record, error) {
	if err := h.Indexer.Flush(ctx, mind); err != nil {
		return memory.Record{}, err
	}
	found, err := h.Memory.Store.Get(ctx, mind, []string{id})
	if err != nil {
		return memory.Record{}, err
	}
	if len(found) == 0 {
		return memory.Record{}, fmt.Errorf("%w: %s has no memory %q", ErrNotFound, mind, id)
	}
	return found[0], nil
}

// Correct replaces a record with one in the operator's words, of the same
// audience and date. The old one is forgotten in the same commit, with the
// lines that it was made from, so that its words cannot be recalled from those.
func (h *Host) Correct(ctx context.Context, mind string, old memory.Record, text string) (memory.Record, error) {
	text, err := operatorText(text)
	switch {
	case err != nil:
		return old, err
	case text == old.Text:
		return old, nil
	case old.Kind == memory.FollowUp:
		return old, fmt.Errorf("%w: a follow-up cannot be corrected: cancel it on the desk, and add another", ErrInvalid)
	}
	wrong, err := memory.WithOrigins(ctx, h.Memory.Store, mind, []memory.Record{old})
	if err != nil {
		return old, err
	}
	// It names no source or conversation, or the forgetting would follow its trail here too.
	corrected := memory.Record{
		ID: memory.NewID("correction", old.ID), Origin: old.Origin, Kind: old.Kind, Status: old.Status, Ended: old.Ended,
		Audience: old.Audience, SharedBy: old.SharedBy, Time: old.Time, From: old.From, About: old.About, Text: text,
		Salience: old.Salience, Scored: true, Trust: 1, Pinned: old.Pinned,
	}
	return corrected, h.ChangeMemory(ctx, mind, memory.Change{Put: []memory.Record{corrected}, Forget: wrong, Scrub: true})
}

// Mark changes how a record is kept. Fields that are absent stay as they are.
type Mark struct {
	Pinned  *bool `json:"pinned,omitempty" jsonschema:"Sleep leaves a pinned record alone."`
	Retired *bool `json:"retired,omitempty" jsonschema:"A retired record is never recalled, and can be restored for a time."`
}

// MarkRecord pins, unpins, retires or restores a record.
func (h *Host) MarkRecord(ctx context.Context, mind string, r memory.Record, mark Mark) error {
	err := h.Space(mind).Update(ctx, func(tx *desk.Tx) error {
		amendment := memory.Amendment{IDs: []string{r.ID}}
		switch {
		case mark.Retired == nil || *mark.Retired == (r.Status == memory.Retired):
		case *mark.Retired:
			amendment = closeTask(tx, r.ID, h.Now())
		default:
			amendment.Status, amendment.Recalled = new(memory.Durable), h.Now().UTC()
		}
		amendment.Pinned = mark.Pinned
		memory.Write(tx, memory.Change{Amend: []memory.Amendment{amendment}})
		return nil
	})
	if err != nil {
		return err
	}
	return h.Indexer.Flush(ctx, mind)
}
