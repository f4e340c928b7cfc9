package maintenance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"minds/desk"
	"minds/memory"
	"minds/minds"
)

// errStale means that a turn or an operator has changed what the pending work rests on.
var errStale = errors.New("memory changed under the pass")

// commit applies all that is pending, with its receipt and the run's entry, or none of it.
func (p *pass) commit(ctx context.Context) error {
	if len(p.changes)+len(p.oldMarks) == 0 {
		return nil
	}
	run := p.run
	run.Notes, run.Counts = run.Notes+p.notes, map[Action]int{}
	maps.Copy(run.Counts, p.run.Counts)
	for _, c := range p.changes {
		run.Counts[c.Action] += c.size()
	}
	if !p.run.DryRun {
		stored, err := p.checkStillTrue(ctx)
		if err != nil {
			return err
		}
		p.inheritContext(stored)
		if err := p.space.Update(ctx, func(tx *desk.Tx) error { return p.stage(tx, run) }); err != nil {
			return err
		}
	}
	p.run, p.applied, p.pending = run, append(p.applied, p.changes...), nothingPending()
	p.commits++
	return p.host.Indexer.Flush(ctx, p.mind)
}

// size is what a change counts for in a tally.
func (c Change) size() int {
	if c.Action == Scored {
		return len(c.Touched)
	}
	return max(1, len(c.Removed))
}

// checkStillTrue returns the watched records as they are stored now.
func (p *pass) checkStillTrue(ctx context.Context) (map[string]memory.Record, error) {
	if err := p.host.Indexer.Flush(ctx, p.mind); err != nil {
		return nil, err
	}
	stored, err := p.get(ctx, p.mind, slices.Collect(maps.Keys(p.was)))
	if err != nil {
		return nil, err
	}
	for id, was := range p.was {
		is, exists := stored[id]
		edited := is.Text != was.Text || is.Status != was.Status || is.Audience != was.Audience || is.Pinned != was.Pinned
		repeated := p.records[id].Status == memory.Retired && (len(is.Sources) != len(was.Sources) || is.Salience != was.Salience)
		recalled := !is.Recalled.Equal(was.Recalled) && slices.Contains(p.faded, id)
		if !exists || edited || repeated || recalled {
			return nil, errStale
		}
	}
	return stored, nil
}

// inheritContext lets forgetting reach a merged note through whatever its parts may have restated.
func (p *pass) inheritContext(stored map[string]memory.Record) {
	for _, r := range p.held(p.created) {
		if r.Kind == memory.Note {
			for _, part := range r.Sources {
				r.Context = distinct(r.Context, stored[part].Context)
			}
		}
	}
}

func (p *pass) stage(tx *desk.Tx, run Run) error {
	if err := p.guard(tx); err != nil {
		return err
	}
	change := memory.Change{Prune: p.pruned}
	done := receipt{Changes: withTexts(p.changes, func(string) string { return "" }), Created: p.created, Marks: p.oldMarks}
	for _, id := range p.created {
		change.Put = append(change.Put, *p.records[id])
	}
	for _, id := range slices.Sorted(maps.Keys(p.was)) {
		a := amended{id, standingOf(new(p.was[id])), standingOf(p.records[id])}
		if amendment := a.Was.towards(a.Now, id); amendment.IDs != nil {
			change.Amend, done.Amended = append(change.Amend, amendment), append(done.Amended, a)
		}
	}
	memory.Write(tx, change)
	if len(p.oldMarks) > 0 {
		tx.Put(marksKey, p.marks)
	}
	for _, c := range p.changes {
		if err := p.stagePassage(tx, c); err != nil {
			return err
		}
	}
	for id, kept := range p.passages {
		kept.Expires = run.Started.Add(Grace)
		tx.Put(passagePrefix+run.ID+"/"+id, kept)
	}
	tx.Put(fmt.Sprintf("%s%s/%06d", receiptPrefix, run.ID, p.commits), done)
	tx.Put(runPrefix+run.ID, run)
	return nil
}

// stagePassage applies a change to the crystals or a summary.
func (p *pass) stagePassage(tx *desk.Tx, c Change) error {
	switch c.Action {
	case Crystallised:
		changeCrystals(tx, c.Audience, c.Added[0].ID, *p.passages[c.Added[0].ID].Crystal)
	case Shed:
		changeCrystals(tx, c.Audience, c.Removed[0].ID)
	case Summarised:
		if s := p.passages[c.Added[0].ID].Summary; !minds.ReplaceSummary(tx, s.Conversation, s.Old, s.New) {
			return errStale
		}
	}
	return nil
}
