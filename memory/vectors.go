package memory

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"minds/desk"
	"minds/model"
)

// EmbedPage is the most records that one Embed takes on.
const EmbedPage = 64

// embeddings holds the vectors that were made for some records, by id, until each is given out.
type embeddings struct {
	embedder string
	made     map[string]Record
}

// give reports whether it had a vector for r, whose text may have changed while the embedder ran.
func (e *embeddings) give(r *Record) bool {
	if e == nil {
		return false
	}
	was, ok := e.made[r.ID]
	if !ok || was.Text != r.Text {
		return false
	}
	delete(e.made, r.ID)
	r.Vector, r.Embedder = was.Vector, e.embedder
	return true
}

// Embed gives vectors to a page of the records that have none from the present
// embedder, newest first, and returns how many it took on. Callers repeat it while that is EmbedPage.
// It includes those that are still on the log, which it then flushes, so that they are written only once.
func (x *Indexer) Embed(ctx context.Context, mind string) (int, error) {
	store, embedder := x.Memory.Store, x.Memory.Embedder
	if embedder == nil {
		return 0, nil
	}
	leave, err := x.embedding.enter(ctx, mind)
	if err != nil {
		return 0, err
	}
	defer leave()
	records, err := x.nextToEmbed(ctx, mind)
	if err != nil || len(records) == 0 {
		return 0, err
	}
	texts := make([]string, len(records))
	for i, r := range records {
		texts[i] = x.Memory.Passage(r)
	}
	vectors, err := embedder.Embed(ctx, model.Passage, texts)
	if err != nil {
		return 0, fmt.Errorf("embed memories: %w", err)
	}
	ready := &embeddings{embedder: embedder.Name(), made: make(map[string]Record, len(records))}
	for i, r := range records {
		r.Vector = vectors[i]
		ready.made[r.ID] = r
	}
	return len(records), x.Hold(ctx, mind, func(ctx context.Context, space desk.Space) error {
		if err := x.drain(ctx, mind, space, ready); err != nil || len(ready.made) == 0 {
			return err
		}
		stored, err := store.Get(ctx, mind, slices.Sorted(maps.Keys(ready.made)))
		if err != nil {
			return err
		}
		var given []Record
		for _, r := range stored {
			if ready.give(&r) {
				given = append(given, r)
			}
		}
		return store.Put(ctx, mind, given)
	})
}

func (x *Indexer) nextToEmbed(ctx context.Context, mind string) ([]Record, error) {
	waiting, err := x.waiting(ctx, mind)
	if err != nil {
		return nil, err
	}
	// What is being forgotten goes to no embedder, and a long log may hold a forgetting further on.
	forgets := func(entry desk.Item[Change]) bool { return len(entry.Value.Forget)+len(entry.Value.Purge) > 0 }
	if len(waiting) == changesPerStep || slices.ContainsFunc(waiting, forgets) {
		if err := x.Flush(ctx, mind); err != nil {
			return nil, err
		}
		waiting = nil
	}
	var records []Record
	for _, entry := range waiting {
		records = slices.Concat(entry.Value.Remember, entry.Value.Put, records)
	}
	if records = slices.DeleteFunc(records, func(r Record) bool { return r.Embedder != "" }); len(records) >= EmbedPage {
		return records[:EmbedPage], nil
	}
	stored, err := x.fromBacklog(ctx, mind, EmbedPage-len(records))
	return append(records, stored...), err
}

// fromBacklog returns up to n stored records that need a vector. It lists many pages
// at once, as a store may sort every match to do so, and keeps the ids of the rest.
func (x *Indexer) fromBacklog(ctx context.Context, mind string, n int) ([]Record, error) {
	kept, _ := x.backlogs.LoadAndDelete(mind)
	ids, _ := kept.([]string)
	var records []Record
	var err error
	if len(ids) >= n {
		// Any of them may have changed or gone since.
		records, err = x.Memory.Store.Get(ctx, mind, ids[:n])
		records = slices.DeleteFunc(records, func(r Record) bool { return r.Embedder == x.Memory.Embedder.Name() })
	}
	if err == nil && len(records) < n {
		records, err = x.Memory.Store.List(ctx, mind, x.unembedded(), Page{Limit: MaxPage, NewestFirst: true})
		ids = IDs(records)
	}
	if err == nil && len(ids) > n {
		x.backlogs.Store(mind, ids[n:])
	}
	return records[:min(n, len(records))], err
}

// Unembedded counts the records that Embed has still to reach.
func (x *Indexer) Unembedded(ctx context.Context, mind string) (int, error) {
	if x.Memory.Embedder == nil {
		return 0, nil
	}
	return x.Memory.Store.Count(ctx, mind, x.unembedded())
}

func (x *Indexer) unembedded() Filter {
	return Filter{Everything: true, NotEmbeddedBy: x.Memory.Embedder.Name()}
}
