package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"strconv"

	"minds/desk"
)

type reads struct {
	doc, docs, entries, logs, spaces *sql.Stmt
}

// A bound LIMIT would make SQLite plan the query again on each run, so rows are counted in collect.
func (r *reads) queries() map[**sql.Stmt]string {
	return map[**sql.Stmt]string{
		&r.doc:     "SELECT key, version, value FROM docs WHERE space = ? AND key = ?",
		&r.docs:    "SELECT key, version, value FROM docs WHERE space = ? AND key >= ? AND key < ? ORDER BY key",
		&r.entries: "SELECT id, value FROM entries WHERE space = ? AND log = ? AND id > ? ORDER BY id",
		&r.logs:    "SELECT log, count(*) FROM entries WHERE space = ? GROUP BY log",
		&r.spaces:  "SELECT name FROM spaces ORDER BY name",
	}
}

// Get implements desk.Store.
func (s *Store) Get(ctx context.Context, space string, keys ...string) ([]desk.Doc, error) {
	if err := s.ready(ctx); err != nil {
		return nil, err
	}
	docs, unknown, at := s.cache.docs(space, keys...)
	if len(unknown) == 0 {
		return docs, nil
	}
	missing := make([]string, len(unknown))
	for i, place := range unknown {
		missing[i] = keys[place]
	}
	read, err := getDocs(ctx, s.reads.doc, space, missing)
	if err != nil {
		return nil, err
	}
	if s.cache.learnDocs(space, at, read) || len(keys) == 1 {
		for i, place := range unknown {
			docs[place] = read[i]
		}
		return docs, nil
	}
	// A commit may have come between two of the reads.
	err = transact(context.WithoutCancel(ctx), s.readers, func(tx *sql.Tx) (err error) {
		docs, err = getDocs(ctx, tx.StmtContext(ctx, s.reads.doc), space, keys)
		return err
	})
	return docs, err
}

// ready fails where a read of the file would, though the cache could answer.
func (s *Store) ready(ctx context.Context) error {
	if s.closed.Load() {
		return errors.New("read the desk: it is closed")
	}
	return ctx.Err()
}

func getDocs(ctx context.Context, stmt *sql.Stmt, space string, keys []string) ([]desk.Doc, error) {
	docs := make([]desk.Doc, len(keys))
	for i, key := range keys {
		found, err := collect(ctx, stmt, 1, docFields, []byte(space), []byte(key))
		if err != nil {
			return nil, err
		}
		docs[i].Key = key
		copy(docs[i:], found)
	}
	return docs, nil
}

// List implements desk.Store.
func (s *Store) List(ctx context.Context, space string, r desk.Range) ([]desk.Doc, error) {
	return listDocs(ctx, s.reads.docs, space, r)
}

func listDocs(ctx context.Context, stmt *sql.Stmt, space string, r desk.Range) ([]desk.Doc, error) {
	from, before := r.Bounds()
	return collect(ctx, stmt, r.Limit, docFields, []byte(space), []byte(from), []byte(before))
}

// Read implements desk.Store.
func (s *Store) Read(ctx context.Context, space, log, after string, limit int) ([]desk.Entry, error) {
	id, err := strconv.ParseInt(after, 10, 64)
	if err != nil && after != "" {
		return nil, fmt.Errorf("desk: %q is not an entry id", after)
	}
	if logs, _ := s.cache.logs(space); logs != nil && logs[log] == 0 {
		return nil, s.ready(ctx)
	}
	return collect(ctx, s.reads.entries, limit, entryFields, []byte(space), []byte(log), id)
}

// Logs implements desk.Store.
func (s *Store) Logs(ctx context.Context, space string) (map[string]int, error) {
	logs, at := s.cache.logs(space)
	if logs != nil {
		return maps.Clone(logs), s.ready(ctx)
	}
	logs, err := logLengths(ctx, s.reads.logs, space)
	if err == nil {
		s.cache.learnLogs(at, maps.Clone(logs))
	}
	return logs, err
}

func logLengths(ctx context.Context, stmt *sql.Stmt, space string) (map[string]int, error) {
	logs, err := collect(ctx, stmt, 0, func(log *desk.Item[int]) []any { return []any{&log.ID, &log.Value} }, []byte(space))
	lengths := make(map[string]int, len(logs))
	for _, log := range logs {
		lengths[log.ID] = log.Value
	}
	return lengths, err
}

// Snapshot implements desk.Store.
func (s *Store) Snapshot(ctx context.Context, space string) (desk.Snapshot, error) {
	snapshot := desk.Snapshot{Logs: map[string][]desk.Entry{}}
	err := transact(context.WithoutCancel(ctx), s.readers, func(tx *sql.Tx) error {
		logs, err := logLengths(ctx, tx.StmtContext(ctx, s.reads.logs), space)
		if err != nil {
			return err
		}
		entries := tx.StmtContext(ctx, s.reads.entries)
		for log := range logs {
			if snapshot.Logs[log], err = collect(ctx, entries, 0, entryFields, []byte(space), []byte(log), 0); err != nil {
				return err
			}
		}
		snapshot.Docs, err = listDocs(ctx, tx.StmtContext(ctx, s.reads.docs), space, desk.Range{})
		return err
	})
	return snapshot, err
}

// Spaces implements desk.Store.
func (s *Store) Spaces(ctx context.Context) ([]string, error) {
	return collect(ctx, s.reads.spaces, 0, func(name *string) []any { return []any{name} })
}

func docFields(doc *desk.Doc) []any       { return []any{&doc.Key, &doc.Version, &doc.Value} }
func entryFields(entry *desk.Entry) []any { return []any{&entry.ID, &entry.Value} }

// collect scans up to limit rows, or all for 0. It looks at ctx only on entry,
// because watching it would cost more than most of these queries.
func collect[T any](ctx context.Context, stmt *sql.Stmt, limit int, fields func(*T) []any, args ...any) ([]T, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rows, err := stmt.QueryContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return nil, fmt.Errorf("read the desk: %w", err)
	}
	defer func() { _ = rows.Close() }()
	var items []T
	for (limit <= 0 || len(items) < limit) && rows.Next() {
		var item T
		if err := rows.Scan(fields(&item)...); err != nil {
			return nil, fmt.Errorf("read the desk: %w", err)
		}
		items = append(items, item)
	}
	return items, rows.Err()
}
