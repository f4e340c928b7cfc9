package maintenance

import (
	"context"
	"fmt"
	"slices"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/memory"
	"minds/minds"
	"minds/persona"
)

const (
	runPrefix     = "sleep/run/"
	receiptPrefix = "sleep/receipt/"
	passagePrefix = memory.DerivedPrefix + "sleep/"
	// journalRuns is how many entries the journal keeps, beyond those within Grace.
	journalRuns = 100
)

// receipt is what one commit of a run did. It holds ids and numbers only, so
// a diff shows a record's words for just as long as the store has them.
type receipt struct {
	Changes []Change                    `json:"changes,omitempty"`
	Created []string                    `json:"created,omitempty"`
	Amended []amended                   `json:"amended,omitempty"`
	Marks   map[audience.Audience]marks `json:"marks,omitempty"`
}

// passage keeps a crystal or a summary that a run added or removed. Each is a
// document of its own, which forgetting deletes.
type passage struct {
	minds.Perishable
	Crystal *persona.Crystal `json:"crystal,omitempty"`
	Summary *rolling         `json:"summary,omitempty"`
}

func (p passage) text() string {
	if p.Crystal != nil {
		return p.Crystal.Text
	}
	return p.Summary.New.Text
}

// Journal lists a Mind's runs, newest first. Dry runs and idle ones are not kept.
func (s *Sleep) Journal(ctx context.Context, mind string) ([]Run, error) {
	space := s.host.Space(mind)
	leases, err := space.Store.Leases(ctx, space.Name)
	if err != nil {
		return nil, err
	}
	docs, err := desk.List[Run](ctx, space, desk.Range{Prefix: runPrefix})
	runs := make([]Run, 0, len(docs))
	for _, doc := range slices.Backward(docs) {
		if doc.Value.Outcome == Running && (len(runs) > 0 || !slices.Contains(leases, leaseName)) {
			doc.Value.Outcome = Interrupted
		}
		runs = append(runs, doc.Value)
	}
	return runs, err
}

// Report returns one run of the journal with its changes.
func (s *Sleep) Report(ctx context.Context, mind, id string) (Report, error) {
	runs, err := s.runsSince(ctx, mind, id)
	if err != nil {
		return Report{}, err
	}
	if err := s.host.Indexer.Flush(ctx, mind); err != nil {
		return Report{}, err
	}
	receipts, err := desk.List[receipt](ctx, s.host.Space(mind), desk.Range{Prefix: receiptPrefix + id + "/"})
	if err != nil {
		return Report{}, err
	}
	var changes []Change
	for _, r := range receipts {
		changes = append(changes, r.Value.Changes...)
	}
	texts, err := s.texts(ctx, mind, id, changes)
	return Report{runs[len(runs)-1], withTexts(changes, func(id string) string { return texts[id] })}, err
}

// runsSince returns the journal, newest first, as far back as the run with that id.
func (s *Sleep) runsSince(ctx context.Context, mind, id string) ([]Run, error) {
	runs, err := s.Journal(ctx, mind)
	i := slices.IndexFunc(runs, func(r Run) bool { return r.ID == id })
	if err == nil && i < 0 {
		err = fmt.Errorf("%w: the journal of %s has no run %q", minds.ErrNotFound, mind, id)
	}
	return runs[:i+1], err
}

// texts finds the words of a run's items, where they are still held.
func (s *Sleep) texts(ctx context.Context, mind, run string, changes []Change) (map[string]string, error) {
	var ids []string
	for _, c := range changes {
		for _, item := range slices.Concat(c.Removed, c.Added, c.Touched) {
			ids = append(ids, item.ID)
		}
	}
	records, err := s.get(ctx, mind, ids)
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	for id, r := range records {
		texts[id] = r.Text
	}
	prefix := passagePrefix + run + "/"
	passages, err := desk.List[passage](ctx, s.host.Space(mind), desk.Range{Prefix: prefix})
	for _, doc := range passages {
		texts[doc.ID[len(prefix):]] = doc.Value.text()
	}
	return texts, err
}

// get returns, by id, those of any number of records that exist.
func (s *Sleep) get(ctx context.Context, mind string, ids []string) (map[string]memory.Record, error) {
	found := map[string]memory.Record{}
	for page := range slices.Chunk(distinct(ids), memory.MaxPage) {
		records, err := s.host.Memory.Store.Get(ctx, mind, page)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			found[r.ID] = r
		}
	}
	return found, nil
}

// trimJournal drops the receipts of runs that can no longer be undone, and the oldest entries.
func trimJournal(ctx context.Context, space desk.Space, now time.Time) error {
	expired := runID(now.Add(-Grace))
	var keys []string
	for prefix, spared := range map[string]int{runPrefix: journalRuns, receiptPrefix: 0} {
		docs, err := space.Store.List(ctx, space.Name, desk.Range{Prefix: prefix})
		if err != nil {
			return err
		}
		for _, doc := range docs[:max(0, len(docs)-spared)] {
			if doc.Key < prefix+expired {
				keys = append(keys, doc.Key)
			}
		}
	}
	return space.Update(ctx, func(tx *desk.Tx) error {
		for _, key := range keys {
			tx.Delete(key)
		}
		return nil
	})
}

func runID(started time.Time) string { return started.UTC().Format("20060102-150405.000") }

func distinct(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
