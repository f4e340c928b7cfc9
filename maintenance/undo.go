package maintenance

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"minds/desk"
	"minds/memory"
	"minds/minds"
)

// Undo takes a run back: what it changed is as it was, and what it made is
// retired. What has been pruned or forgotten stays gone. Later runs must be
// undone first, and undoing a run again does nothing.
func (s *Sleep) Undo(ctx context.Context, mind, id string) (run Run, err error) {
	err = s.alone(ctx, mind, func(ctx context.Context, space desk.Space) error {
		runs, err := s.runsSince(ctx, mind, id)
		if err != nil {
			return err
		}
		if run = runs[len(runs)-1]; !run.Undone.IsZero() {
			return nil
		}
		now := s.host.Now().UTC()
		switch latest := slices.IndexFunc(runs, Run.stands); {
		case !run.stands():
			return fmt.Errorf("%w: run %s changed nothing", minds.ErrInvalid, id)
		case now.Sub(run.Started) > Grace:
			return fmt.Errorf("%w: run %s is more than %d days old", minds.ErrInvalid, id, Grace/day)
		case runs[latest].ID != id:
			return fmt.Errorf("%w: run %s came later and may rest on it, so undo that first", minds.ErrInvalid, runs[latest].ID)
		}
		if run.Undone = now; run.Outcome == Running {
			run.Outcome = Interrupted
		}
		return s.takeBack(ctx, mind, space, run)
	})
	return run, err
}

// stands reports whether a run made changes that have not been undone.
func (r Run) stands() bool { return len(r.Counts) > 0 && r.Undone.IsZero() }

func (s *Sleep) takeBack(ctx context.Context, mind string, space desk.Space, run Run) error {
	if err := s.host.Indexer.Flush(ctx, mind); err != nil {
		return err
	}
	receipts, err := desk.List[receipt](ctx, space, desk.Range{Prefix: receiptPrefix + run.ID + "/"})
	if err != nil {
		return err
	}
	slices.Reverse(receipts)
	change, err := s.reversal(ctx, mind, receipts, run.Undone)
	if err != nil {
		return err
	}
	err = space.Update(ctx, func(tx *desk.Tx) error {
		memory.Write(tx, change)
		for _, r := range receipts {
			changeMarks(tx, func(all allMarks) { maps.Copy(all, r.Value.Marks) })
			for _, c := range slices.Backward(r.Value.Changes) {
				takeBackPassage(tx, run.ID, c)
			}
		}
		tx.Put(runPrefix+run.ID, run)
		return nil
	})
	if err != nil {
		return err
	}
	return s.host.Indexer.Flush(ctx, mind)
}

// reversal takes receipts newest first. It leaves alone a record whose status someone has changed since.
func (s *Sleep) reversal(ctx context.Context, mind string, receipts []desk.Item[receipt], now time.Time) (memory.Change, error) {
	var amendments []amended
	var created []string
	for _, r := range receipts {
		amendments, created = append(amendments, r.Value.Amended...), append(created, r.Value.Created...)
	}
	ids := make([]string, len(amendments))
	for i, a := range amendments {
		ids[i] = a.ID
	}
	current, err := s.get(ctx, mind, ids)
	var change memory.Change
	for _, a := range amendments {
		if r, ok := current[a.ID]; ok && r.Status == a.Now.Status {
			r.Status = a.Was.Status
			current[a.ID] = r
			change.Amend = append(change.Amend, a.Now.towards(a.Was, a.ID))
		}
	}
	if len(created) > 0 {
		// They are not deleted, since forgetting may have to follow a trail through them.
		change.Amend = append(change.Amend, memory.Amendment{IDs: created, Status: new(memory.Retired), Ended: now, Links: &[]string{}})
	}
	return change, err
}

// takeBackPassage reverses a change to the crystals or a summary, unless forgetting has taken its words.
func takeBackPassage(tx *desk.Tx, run string, c Change) {
	var p passage
	switch c.Action {
	case Crystallised:
		changeCrystals(tx, c.Audience, c.Added[0].ID)
	case Shed:
		if tx.Get(passagePrefix+run+"/"+c.Removed[0].ID, &p) {
			changeCrystals(tx, c.Audience, p.Crystal.ID, *p.Crystal)
		}
	case Summarised:
		if tx.Get(passagePrefix+run+"/"+c.Added[0].ID, &p) {
			minds.ReplaceSummary(tx, p.Summary.Conversation, p.Summary.New, p.Summary.Old)
		}
	}
}

// Retired lists the records that can still be restored, the latest retired first.
func (s *Sleep) Retired(ctx context.Context, mind string) ([]memory.Record, error) {
	if err := s.host.Indexer.Flush(ctx, mind); err != nil {
		return nil, err
	}
	records, err := memory.Collect(ctx, s.host.Memory.Store, mind, memory.Filter{
		Everything: true, Kinds: []memory.Kind{memory.Note, memory.Insight}, Statuses: []memory.Status{memory.Retired},
	})
	slices.SortStableFunc(records, func(a, b memory.Record) int { return b.Ended.Compare(a.Ended) })
	return append([]memory.Record{}, records...), err
}

// Restore puts a retired note or insight back in force, as if it had just been
// recalled. The id may be shortened as listings show it.
func (s *Sleep) Restore(ctx context.Context, mind, id string) (memory.Record, error) {
	retired, err := s.Retired(ctx, mind)
	if err != nil {
		return memory.Record{}, err
	}
	const shortest = 6
	i := slices.IndexFunc(retired, func(r memory.Record) bool { return len(id) >= shortest && strings.HasPrefix(r.ID, id) })
	if i < 0 {
		return memory.Record{}, fmt.Errorf("%w: %s has no retired note or insight with the id %q", minds.ErrNotFound, mind, id)
	}
	if err := s.host.MarkRecord(ctx, mind, retired[i], minds.Mark{Retired: new(false)}); err != nil {
		return memory.Record{}, err
	}
	return s.host.Record(ctx, mind, retired[i].ID)
}
