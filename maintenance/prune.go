package maintenance

import (
	"context"
	"slices"

	"minds/desk"
	"minds/memory"
)

const (
	// pruneBatch is how many records are looked up at once.
	pruneBatch = 200
	// pruneRotation is the days between looks at a record that could not be pruned when its time came.
	pruneRotation = 7
)

// prune deletes records retired for longer than Grace, except those that
// forgetting would need in order to find something else.
func (p *pass) prune(ctx context.Context, formative []string) error {
	due := p.dueForPruning()
	if len(due) == 0 {
		return nil
	}
	needed := map[string]bool{}
	docs, err := desk.List[memory.Derived](ctx, p.space, desk.Range{Prefix: memory.DerivedPrefix})
	if err != nil {
		return err
	}
	for _, doc := range append(docs, desk.Item[memory.Derived]{Value: memory.Derived{RestsOn: formative}}) {
		for _, id := range doc.Value.RestsOn {
			needed[id] = true
		}
	}
	for batch := range slices.Chunk(due, pruneBatch) {
		if err := p.findNeeded(ctx, batch, needed); err != nil {
			return err
		}
	}
	for _, r := range due {
		if !needed[r.ID] {
			p.watch(r)
			p.pruned = append(p.pruned, r.ID)
			p.report(Change{Action: Pruned, Audience: r.Audience, Removed: items(r)})
		}
	}
	return nil
}

func (p *pass) dueForPruning() []*memory.Record {
	now := p.now()
	overdue := p.where(func(r *memory.Record) bool {
		return r.Status == memory.Retired && !r.Pinned && !r.Ended.IsZero() && now.Sub(r.Ended) > Grace
	})
	slices.SortStableFunc(overdue, func(a, b *memory.Record) int { return b.Ended.Compare(a.Ended) })
	var due []*memory.Record
	for i, r := range overdue {
		if i < pruneBatch || (int(r.ID[len(r.ID)-1])+int(r.ID[0])+now.YearDay())%pruneRotation == 0 {
			due = append(due, r)
		}
	}
	return due
}

func (p *pass) findNeeded(ctx context.Context, batch []*memory.Record, needed map[string]bool) error {
	ids := idsOf(batch)
	for citing, err := range memory.Walk(ctx, p.host.Memory.Store, p.mind, memory.Filter{Everything: true, RestsOn: ids}) {
		if err != nil {
			return err
		}
		for _, id := range slices.Concat(citing.Sources, citing.Context) {
			if r := p.records[id]; r != nil && r.Status == memory.Retired && !needed[id] {
				needed[id] = leadsTo(r, &citing)
			}
		}
	}
	return nil
}

// leadsTo reports whether r is the only way from what it rests on to a record that cites it.
func leadsTo(r, citing *memory.Record) bool {
	if slices.Contains(citing.Sources, r.ID) {
		carriesSources := !slices.ContainsFunc(r.Sources, func(id string) bool { return !slices.Contains(citing.Sources, id) })
		return citing.Kind != memory.Note || !carriesSources || citing.SharedBy != "" && inForce(citing)
	}
	// Forgetting looks for restatements all through the conversation where the words were said.
	if r.Conversation != "" && citing.Conversation == r.Conversation {
		return false
	}
	names := r.From.Name
	for _, who := range r.About {
		names += " " + who.Name
	}
	return memory.Overlap(citing.Text, r.Text+" "+names) > memory.Overlap(citing.Text, names)
}
