package memory

import (
	"context"
	"fmt"

	"minds/desk"
	"minds/model"
)

const embedPage = 64

// Embed gives vectors to the newest page of records that have none from the
// present embedder, and returns how many it took on. Callers repeat it until that is 0.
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
	records, err := store.List(ctx, mind, x.unembedded(), Page{Limit: embedPage, NewestFirst: true})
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
	embedded := make(map[string]Record, len(records))
	for i, r := range records {
		r.Vector = vectors[i]
		embedded[r.ID] = r
	}
	// The records are read again, since they may have changed or gone while the embedder ran.
	return len(records), x.Hold(ctx, mind, func(ctx context.Context, _ desk.Space) error {
		current, err := store.Get(ctx, mind, IDs(records))
		if err != nil {
			return err
		}
		var ready []Record
		for _, r := range current {
			if was := embedded[r.ID]; was.Text == r.Text {
				r.Vector, r.Embedder = was.Vector, embedder.Name()
				ready = append(ready, r)
			}
		}
		return store.Put(ctx, mind, ready)
	})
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
