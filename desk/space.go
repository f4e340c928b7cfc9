package desk

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
)

// HostSpace holds what belongs to no single Mind or connection.
const HostSpace = "host"

const mindPrefix = "mind/"

// MindSpace names the space of one Mind.
func MindSpace(mind string) string { return mindPrefix + mind }

// MindOf is the inverse of MindSpace.
func MindOf(space string) (mind string, ok bool) { return strings.CutPrefix(space, mindPrefix) }

// ConnectionSpace names the space for one bridge connection's cursors and keys.
func ConnectionSpace(connection string) string { return "connection/" + connection }

// Space is a handle on one space of a store, holding JSON values. Its commits
// are fenced by Lease, if that is set.
type Space struct {
	Store Store
	Name  string
	Lease Lease
}

// Load decodes a document into v, and reports whether it exists.
func (s Space) Load(ctx context.Context, key string, v any) (bool, error) {
	docs, err := s.Store.Get(ctx, s.Name, key)
	if err != nil || docs[0].Version == 0 {
		return false, err
	}
	return true, decode(key, docs[0].Value, v)
}

// Save writes one document whatever its version.
func (s Space) Save(ctx context.Context, key string, v any) error {
	return s.Update(ctx, func(tx *Tx) error {
		tx.Put(key, v)
		return nil
	})
}

// conflictAttempts bounds Update, so that a change which can never apply is reported.
const conflictAttempts = 40

// Update runs change and commits what it staged. If a document that it read
// has changed meanwhile, change runs again, so it must have no other effects.
func (s Space) Update(ctx context.Context, change func(*Tx) error) error {
	for attempt := 1; ; attempt++ {
		tx := newTx(ctx, s)
		if err := errors.Join(change(tx), tx.err); err != nil {
			return err
		}
		err := tx.commit()
		if !errors.Is(err, ErrConflict) || attempt == conflictAttempts {
			return err
		}
		time.Sleep(rand.N(time.Duration(attempt) * 500 * time.Microsecond))
	}
}

// Item is a decoded document or log entry. ID is its key or entry id.
type Item[T any] struct {
	ID    string
	Value T
}

// List decodes the documents in a range.
func List[T any](ctx context.Context, s Space, r Range) ([]Item[T], error) {
	docs, err := s.Store.List(ctx, s.Name, r)
	if err != nil {
		return nil, err
	}
	items := make([]Item[T], len(docs))
	for i, doc := range docs {
		items[i].ID = doc.Key
		if err := decode(doc.Key, doc.Value, &items[i].Value); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// Read decodes the entries that Store.Read returns.
func Read[T any](ctx context.Context, s Space, log, after string, limit int) ([]Item[T], error) {
	entries, err := s.Store.Read(ctx, s.Name, log, after, limit)
	if err != nil {
		return nil, err
	}
	items := make([]Item[T], len(entries))
	for i, entry := range entries {
		items[i].ID = entry.ID
		if err := decode(log, entry.Value, &items[i].Value); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func decode(name string, value []byte, v any) error {
	if err := json.Unmarshal(value, v); err != nil {
		return fmt.Errorf("desk: decode %s: %w", name, err)
	}
	return nil
}
