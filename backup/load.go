package backup

import (
	"context"
	"errors"
	"strings"

	"minds/desk"
	"minds/memory"
)

// One write to a store holds at most this much.
const (
	batchItems = 2000
	batchBytes = 4 << 20
)

// clear empties both stores, but for the restore's own documents.
func (r *restorer) clear(ctx context.Context) error {
	if !r.replacing {
		return nil
	}
	for _, space := range r.spaces {
		if err := r.clearSpace(ctx, space); err != nil {
			return err
		}
	}
	for _, mind := range mindsOf(r.spaces) {
		if err := r.clearRecords(ctx, mind); err != nil {
			return err
		}
	}
	return nil
}

func (r *restorer) clearSpace(ctx context.Context, space string) error {
	snapshot, err := r.Indexer.Desk.Snapshot(ctx, space)
	if err != nil {
		return err
	}
	return r.space(space).Update(ctx, func(tx *desk.Tx) error {
		for _, doc := range snapshot.Docs {
			if space != desk.HostSpace || !strings.HasPrefix(doc.Key, restorePrefix) {
				tx.Delete(doc.Key)
			}
		}
		for log, entries := range snapshot.Logs {
			for _, entry := range entries {
				tx.Remove(log, entry.ID)
			}
		}
		return nil
	})
}

// clearRecords scrubs a Mind's file while it is empty, and so quick to rewrite.
func (r *restorer) clearRecords(ctx context.Context, mind string) error {
	store := r.Indexer.Memory.Store
	for {
		records, err := store.List(ctx, mind, everything, memory.Page{Limit: memory.MaxPage})
		if err != nil {
			return err
		}
		if len(records) == 0 {
			return store.Scrub(ctx, mind)
		}
		if err := store.Delete(ctx, mind, memory.IDs(records)); err != nil {
			return err
		}
	}
}

// load writes the file's items into the stores.
func (r *restorer) load(ctx context.Context) error {
	var b batch
	loaded, err := r.read("restoring", func(space string, it item) error {
		if it.File != "" {
			return r.loadFile(it)
		}
		if space != b.space || len(b.items) == batchItems || b.bytes > batchBytes {
			if err := r.loadBatch(ctx, b); err != nil {
				return err
			}
			b = batch{space: space}
		}
		b.items, b.bytes = append(b.items, it), b.bytes+len(it.Value)
		if it.Record != nil {
			b.bytes += len(it.Record.Text)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if loaded.checksum != r.summary.checksum {
		return errors.New("the backup changed while it was being read")
	}
	return r.loadBatch(ctx, b)
}

type batch struct {
	space string
	items []item
	bytes int
}

func (r *restorer) loadFile(it item) error {
	if r.Dir == "" {
		return nil
	}
	written, err := addHomeFile(r.Dir, it.File, it.Value)
	if written != "" {
		r.summary.Written = append(r.summary.Written, written)
	}
	return err
}

func (r *restorer) loadBatch(ctx context.Context, b batch) error {
	commit := desk.Commit{Put: map[string][]byte{}, Append: map[string][][]byte{}}
	var records []memory.Record
	for _, it := range b.items {
		switch {
		case it.Doc != "":
			commit.Put[it.Doc] = append([]byte{}, it.Value...) // nil would delete it
		case it.Log != "":
			commit.Append[it.Log] = append(commit.Append[it.Log], it.Value)
		case it.Record != nil:
			records = append(records, it.record())
		}
	}
	// The item that names a space is enough for a commit, since a Mind is found by its space.
	if len(records) < len(b.items) {
		if err := r.Indexer.Desk.Commit(ctx, b.space, commit); err != nil {
			return err
		}
	}
	if len(records) == 0 {
		return nil
	}
	mind, _ := desk.MindOf(b.space)
	return r.Indexer.Memory.Store.Put(ctx, mind, records)
}
