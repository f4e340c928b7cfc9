package weaviate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weaviate/weaviate/entities/models"

	"minds/internal/nap"
	"minds/memory"
)

// batchSize is the most objects that one request writes, deletes or asks for by id.
const batchSize = 200

// Put implements memory.Store. If the server fails midway, some of the records may have been written.
func (s *Store) Put(ctx context.Context, mind string, records []memory.Record) error {
	for i := range records {
		if err := records[i].Storable(); err != nil {
			return err
		}
	}
	for some := range slices.Chunk(records, batchSize) {
		if err := s.write(ctx, func() error { return s.put(ctx, mind, some) }); err != nil {
			return err
		}
	}
	return nil
}

// write outlasts the moment for which the server is read-only while any process adds an embedder's index.
func (s *Store) write(ctx context.Context, work func() error) error {
	for wait := 20 * time.Millisecond; ; wait *= 2 {
		err := s.call(ctx, work)
		if err == nil || wait > 2*time.Second || !strings.Contains(err.Error(), "read-only due to: UpdateVectorIndexConfig") {
			return err
		}
		if !nap.For(ctx, wait) {
			return err
		}
	}
}

func (s *Store) put(ctx context.Context, mind string, records []memory.Record) error {
	// Read afresh: a write to a collection that has gone would make the server invent one.
	c, err := s.current(ctx)
	if err != nil {
		return err
	}
	if records, err = s.resolve(ctx, mind, records); err != nil {
		return err
	}
	objects := make([]*models.Object, len(records))
	for i, r := range records {
		if objects[i], err = s.object(mind, r); err != nil {
			return err
		}
		for name := range objects[i].Vectors {
			if !c.has(name) {
				if c, err = s.addVector(ctx, name); err != nil {
					return err
				}
			}
		}
	}
	results, err := s.batch.ObjectsBatcher().WithObjects(objects...).Do(ctx)
	if err != nil {
		return err
	}
	if len(results) != len(objects) {
		return fmt.Errorf("it answered for %d of %d records", len(results), len(objects))
	}
	for i, result := range results {
		if result.Result != nil && result.Result.Errors != nil && len(result.Result.Errors.Error) > 0 {
			return fmt.Errorf("write record %s: %.300s", records[i].ID, result.Result.Errors.Error[0].Message)
		}
	}
	return nil
}

// resolve returns the last record of each id, with the vector that it is to have.
func (s *Store) resolve(ctx context.Context, mind string, records []memory.Record) ([]memory.Record, error) {
	keepsVector := func(r memory.Record) bool { return r.Embedder != "" && len(r.Vector) == 0 }
	var keeping []string
	for _, r := range records {
		if keepsVector(r) {
			keeping = append(keeping, r.ID)
		}
	}
	latest, err := s.byID(ctx, mind, keeping, true)
	if err != nil {
		return nil, err
	}
	for _, r := range records {
		if keepsVector(r) {
			r.Vector, r.Embedder = latest[r.ID].Vector, latest[r.ID].Embedder
		}
		latest[r.ID] = r
	}
	resolved := make([]memory.Record, 0, len(latest))
	for _, r := range records {
		if last, ok := latest[r.ID]; ok {
			resolved = append(resolved, last)
			delete(latest, r.ID)
		}
	}
	return resolved, nil
}

// Delete implements memory.Store.
func (s *Store) Delete(ctx context.Context, mind string, ids []string) error {
	for some := range slices.Chunk(ids, batchSize) {
		if err := s.write(ctx, func() error { return s.delete(ctx, mind, some) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) delete(ctx context.Context, mind string, ids []string) error {
	if _, err := s.current(ctx); err != nil {
		return err
	}
	reply, err := s.batch.ObjectsBatchDeleter().WithClassName(s.class).WithTenant(tenant(mind)).WithWhere(withRecordIDs(ids)).Do(ctx)
	if err != nil {
		return unlessNoTenant(err)
	}
	if done := reply.Results; done == nil || done.Successful < done.Matches {
		return fmt.Errorf("it did not delete all of %d records", len(ids))
	}
	return nil
}
