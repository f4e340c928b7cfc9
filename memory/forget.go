package memory

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"minds/bridges"
	"minds/desk"
)

// DerivedPrefix starts the key of each document on a Mind's desk that holds
// text drawn from records. Its value embeds Derived, and the whole document is
// deleted when any of those records is forgotten.
const DerivedPrefix = "derived/"

// Derived is embedded in the value of each document under DerivedPrefix.
type Derived struct {
	// RestsOn holds record ids. A conversation's name stands for all of its lines.
	RestsOn []string `json:"rests_on,omitempty"`
}

// Gone holds what one forgetting removes, by id. A record that was never stored is zero but for its ID.
type Gone map[string]Record

// Any reports whether one of the ids is gone.
func (g Gone) Any(ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool {
		_, gone := g[id]
		return gone
	})
}

// Forget removes records, and returns once the stores' files are clear of them.
// If it fails after the commit, the indexer finishes the work later.
func (x *Indexer) Forget(ctx context.Context, mind string, ids []string) error {
	space := desk.Space{Store: x.Desk, Name: desk.MindSpace(mind)}
	err := space.Update(ctx, func(tx *desk.Tx) error {
		Write(tx, Change{Forget: ids, Scrub: true})
		return nil
	})
	if err != nil {
		return err
	}
	return x.Flush(ctx, mind)
}

// forget turns a Forget entry into tombstones and a Purge entry, in one commit.
func (x *Indexer) forget(ctx context.Context, mind string, space desk.Space, entry desk.Item[Change]) error {
	spaces, err := x.Desk.Spaces(ctx)
	if err != nil {
		return err
	}
	var minds []string
	for _, name := range spaces {
		if id, ok := desk.MindOf(name); ok {
			minds = append(minds, bridges.MindID(id))
		}
	}
	trail, err := followTrail(ctx, x.Memory.Store, mind, entry.Value, minds)
	if err != nil {
		return err
	}
	return space.Update(ctx, func(tx *desk.Tx) error {
		tx.Get(writtenKey, nil)
		waiting, err := desk.Read[Change](ctx, space, ChangeLog, entry.ID, 0)
		if err != nil {
			return err
		}
		for _, change := range waiting {
			if err := trail.follow(ctx, slices.Concat(change.Value.Put, change.Value.Remember)); err != nil {
				return err
			}
		}
		ids := slices.Sorted(maps.Keys(trail.gone))
		for _, id := range ids {
			tx.Put(tombstonePrefix+id, true)
		}
		tx.Put(forgettingsKey, CurrentEpoch(tx)+1)
		tx.Remove(ChangeLog, entry.ID)
		tx.Append(ChangeLog, Change{Purge: ids, Scrub: entry.Value.Scrub})
		if err := eraseDerived(ctx, space, tx, trail.gone); err != nil || x.Erase == nil {
			return err
		}
		return x.Erase(ctx, space, tx, trail.gone)
	})
}

func eraseDerived(ctx context.Context, space desk.Space, tx *desk.Tx, gone Gone) error {
	conversations := map[string]bool{}
	for _, r := range gone {
		if r.Kind == Line {
			conversations[r.Conversation] = true
		}
	}
	docs, err := desk.List[Derived](ctx, space, desk.Range{Prefix: DerivedPrefix})
	for _, doc := range docs {
		if gone.Any(doc.Value.RestsOn...) || slices.ContainsFunc(doc.Value.RestsOn, func(name string) bool { return conversations[name] }) {
			tx.Delete(doc.ID)
		}
	}
	return err
}

// purge leaves its entry on the log until both stores are scrubbed, so that a crash repeats it.
func (x *Indexer) purge(ctx context.Context, mind string, space desk.Space, entry desk.Item[Change]) error {
	if err := x.Memory.Store.Delete(ctx, mind, entry.Value.Purge); err != nil {
		return err
	}
	if entry.Value.Scrub {
		if err := errors.Join(x.Memory.Store.Scrub(ctx, mind), x.Desk.Scrub(ctx)); err != nil {
			return err
		}
	}
	return consume(ctx, space, entry.ID)
}

// Tombstones lists the ids of everything that a Mind has forgotten. A restore
// reads them before it replaces a desk, and passes them to Indexer.Forget after.
func Tombstones(ctx context.Context, space desk.Space) ([]string, error) {
	docs, err := space.Store.List(ctx, space.Name, desk.Range{Prefix: tombstonePrefix})
	ids := make([]string, len(docs))
	for i, doc := range docs {
		ids[i] = strings.TrimPrefix(doc.Key, tombstonePrefix)
	}
	return ids, err
}

// WithOrigins returns the ids of records, and of the lines and earlier notes
// that each note among them was made from. Forgetting a note alone would leave
// the same words to be recalled from those.
func WithOrigins(ctx context.Context, store Store, mind string, records []Record) ([]string, error) {
	seen := map[string]bool{}
	for len(records) > 0 {
		var sources []string
		for _, r := range records {
			if !seen[r.ID] && r.Kind != Line && r.Kind != Insight && r.Kind != Profile {
				sources = append(sources, r.Sources...)
			}
			seen[r.ID] = true
		}
		if len(sources) == 0 {
			break
		}
		var err error
		if records, err = store.Get(ctx, mind, sources); err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(seen)), nil
}
