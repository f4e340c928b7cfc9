package memory

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/internal/nap"
)

const (
	indexLease = "index"
	// indexLeaseTerm bounds how long a dead process holds up a Mind's index.
	indexLeaseTerm = 9 * time.Second
	changesPerStep = 64
)

// Indexer carries changes from Minds' desks to the Store, in order. Any process
// may run it: a lease lets one at a time write a Mind's records.
type Indexer struct {
	Memory *Memory
	Desk   desk.Store
	// Erase, if set, takes forgotten text out of the desk's other documents,
	// in the commit that records the tombstones.
	Erase func(ctx context.Context, space desk.Space, tx *desk.Tx, gone Gone) error

	writing, embedding queues
	// backlogs holds, by Mind, the ids of records that are next to be embedded.
	backlogs sync.Map
}

// queues lets this process's callers take turns at each Mind.
type queues struct{ slots sync.Map }

func (q *queues) enter(ctx context.Context, mind string) (leave func(), err error) {
	stored, _ := q.slots.LoadOrStore(mind, make(chan struct{}, 1))
	slot := stored.(chan struct{})
	select {
	case slot <- struct{}{}:
		return func() { <-slot }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Hold runs work while nothing else writes the Mind's records. The space given
// to it is fenced by that right, and its context ends if the right is lost.
func (x *Indexer) Hold(ctx context.Context, mind string, work func(context.Context, desk.Space) error) error {
	leave, err := x.writing.enter(ctx, mind)
	if err != nil {
		return err
	}
	defer leave()
	space := desk.Space{Store: x.Desk, Name: desk.MindSpace(mind)}
	for {
		err := space.Hold(ctx, indexLease, rand.Text(), indexLeaseTerm, work)
		if !errors.Is(err, desk.ErrHeld) {
			return err
		}
		if !nap.For(ctx, 20*time.Millisecond) {
			return ctx.Err()
		}
	}
}

// maxWaitingNotes is how many notes a recall can take from the log, all in its recent slot.
const maxWaitingNotes = recentRecords

// Waiting returns the notes that are not yet in the Store, for Cue.Waiting, or
// reports that a recall would miss something unless Flush came first. It need not search
// what is out of view, the lines that its prompt shows anyway, nor a few notes made from those.
func (x *Indexer) Waiting(ctx context.Context, mind string, view audience.View, shown []string) (notes []Record, behind bool) {
	waiting, err := x.waiting(ctx, mind)
	unshown := func(id string) bool { return !slices.Contains(shown, id) }
	for _, entry := range waiting {
		c := entry.Value
		behind = behind || len(c.Prune)+len(c.Forget)+len(c.Purge) > 0 ||
			slices.ContainsFunc(c.Amend, func(a Amendment) bool { return a.Recalled.IsZero() }) ||
			// Any other kind may be replacing a record that the view can see.
			slices.ContainsFunc(c.Put, func(r Record) bool { return unshown(r.ID) && (r.Kind != Line || view.Sees(r.Audience)) })
		for _, note := range c.Remember {
			if view.Sees(note.Audience) {
				notes, behind = append(notes, note), behind || len(note.Sources) == 0 || slices.ContainsFunc(note.Sources, unshown)
			}
		}
	}
	if behind || err != nil || len(waiting) == changesPerStep || len(notes) > maxWaitingNotes {
		return nil, true
	}
	return notes, false
}

func (x *Indexer) waiting(ctx context.Context, mind string) ([]desk.Item[Change], error) {
	return desk.Read[Change](ctx, desk.Space{Store: x.Desk, Name: desk.MindSpace(mind)}, ChangeLog, "", changesPerStep)
}

// Flush returns once every change committed before the call is in the Store.
func (x *Indexer) Flush(ctx context.Context, mind string) error {
	waiting, err := x.Desk.Read(ctx, desk.MindSpace(mind), ChangeLog, "", 1)
	if err != nil || len(waiting) == 0 {
		return err
	}
	return x.Hold(ctx, mind, func(ctx context.Context, space desk.Space) error { return x.drain(ctx, mind, space, nil) })
}

// drain empties the log, under Hold.
func (x *Indexer) drain(ctx context.Context, mind string, space desk.Space, ready *embeddings) error {
	for more := true; more; {
		changes, err := x.waiting(ctx, mind)
		if err != nil {
			return err
		}
		if more, err = x.step(ctx, mind, space, changes, ready); err != nil {
			return fmt.Errorf("index memories: %w", err)
		}
	}
	return nil
}

// step applies changes in one write, as far as the first that forgets, and
// takes them off the log. It reports whether more may be waiting.
func (x *Indexer) step(ctx context.Context, mind string, space desk.Space, changes []desk.Item[Change], ready *embeddings) (more bool, err error) {
	draft := newDraft(x.Memory.Store, mind)
	var done []string
	var last desk.Item[Change]
	for _, change := range changes {
		if err := draft.apply(ctx, change.Value); err != nil {
			return false, err
		}
		if len(change.Value.Forget)+len(change.Value.Purge) > 0 {
			last = change
			break
		}
		done = append(done, change.ID)
	}
	if err := draft.save(ctx, space, ready); err != nil {
		return false, err
	}
	if err := consume(ctx, space, done...); err != nil {
		return false, err
	}
	switch {
	case len(last.Value.Forget) > 0:
		return true, x.forget(ctx, mind, space, last)
	case len(last.Value.Purge) > 0:
		return true, x.purge(ctx, mind, space, last)
	}
	return len(changes) == changesPerStep, nil
}

func consume(ctx context.Context, space desk.Space, entries ...string) error {
	return space.Update(ctx, func(tx *desk.Tx) error {
		tx.Remove(ChangeLog, entries...)
		tx.Provisional() // If it is undone, they are applied again.
		return nil
	})
}
