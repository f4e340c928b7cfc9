package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"minds/desk"
)

type writes struct {
	begin, commit, rollback *sql.Stmt

	version, hasEntry, addSpace, put, delete, append, remove, setClock *sql.Stmt
}

func (w *writes) queries() map[**sql.Stmt]string {
	return map[**sql.Stmt]string{
		&w.begin:    "BEGIN IMMEDIATE",
		&w.commit:   "COMMIT",
		&w.rollback: "ROLLBACK",
		&w.version:  "SELECT version FROM docs WHERE space = ? AND key = ?",
		&w.hasEntry: "SELECT 1 FROM entries WHERE id = ? AND space = ? AND log = ?",
		&w.addSpace: "INSERT OR IGNORE INTO spaces VALUES (?)",
		&w.put:      "INSERT INTO docs VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET version = excluded.version, value = excluded.value",
		&w.delete:   "DELETE FROM docs WHERE space = ? AND key = ?",
		&w.append:   "INSERT INTO entries VALUES (?, ?, ?, ?)",
		&w.remove:   "DELETE FROM entries WHERE id = ?",
		&w.setClock: "UPDATE clock SET tick = ?",
	}
}

// request is a commit that waits for its batch. err is set before done is closed.
type request struct {
	space  string
	commit desk.Commit
	err    error
	done   chan struct{}
}

// Commit implements desk.Store. Whichever caller gets the pen writes all the
// commits that are waiting, so that they share one fsync. Once it has begun, a
// commit ignores ctx, so its result always says whether it was applied.
func (s *Store) Commit(ctx context.Context, space string, c desk.Commit) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r := &request{space: space, commit: c, done: make(chan struct{})}
	s.mu.Lock()
	s.waiting = append(s.waiting, r)
	s.mu.Unlock()
	select {
	case <-r.done:
	case s.pen <- struct{}{}:
		s.flush(context.WithoutCancel(ctx))
		s.dropPen()
	}
	return r.err
}

func (s *Store) flush(ctx context.Context) {
	s.mu.Lock()
	requests := s.waiting
	s.waiting = nil
	s.mu.Unlock()
	if len(requests) == 0 {
		return
	}
	b := &batch{writes: &s.writes, cache: &s.cache, ctx: ctx, written: map[address]desk.Doc{}}
	err := s.write(b, requests)
	if err != nil {
		b.written = nil
	}
	s.cache.publish(b.spaces, b.written)
	for _, r := range requests {
		if err != nil {
			r.err = fmt.Errorf("write the desk: %w", err)
		}
		for log, values := range r.commit.Append {
			if r.err == nil && len(values) > 0 {
				s.hub.Send(desk.Signal{Space: r.space, Topic: log})
			}
		}
		close(r.done)
	}
}

// write checks each commit before applying it, so a refusal has nothing to undo.
func (s *Store) write(b *batch, requests []*request) error {
	b.tick = s.tick
	if err := s.pace(b.ctx, !slices.ContainsFunc(requests, func(r *request) bool { return !r.commit.Provisional })); err != nil {
		return err
	}
	b.exec(b.begin)
	for _, r := range requests {
		switch {
		case !s.leases.admit(r.space, r.commit.Fence):
			r.err = desk.ErrFenced
		case b.conflicts(r.space, r.commit):
			r.err = desk.ErrConflict
		default:
			b.apply(r.space, r.commit)
		}
	}
	if b.tick != s.tick {
		s.tick = b.tick
		b.exec(b.setClock, b.tick)
	}
	if b.exec(b.commit); b.err != nil {
		// SQLite may have rolled back already.
		_, _ = b.rollback.ExecContext(b.ctx)
	}
	return b.err
}

// pace sets whether transactions wait for the disk. One that does takes the whole WAL with it.
func (s *Store) pace(ctx context.Context, provisional bool) error {
	if provisional == s.provisional {
		return nil
	}
	pragma := "PRAGMA synchronous=FULL"
	if provisional {
		pragma = "PRAGMA synchronous=NORMAL"
	}
	_, err := s.writer.ExecContext(ctx, pragma)
	if err == nil {
		s.provisional = provisional
	}
	return err
}

// batch is one transaction. After its first failure it does nothing more.
type batch struct {
	*writes
	cache *cache
	ctx   context.Context
	tick  int64
	err   error

	// spaces has one entry for each commit that was applied.
	spaces []string
	// written holds the documents that were read before they were written, and so are likely to be read again.
	written map[address]desk.Doc
}

func (b *batch) conflicts(space string, c desk.Commit) bool {
	keys := slices.Collect(maps.Keys(c.Expect))
	docs, unknown, _ := b.cache.docs(space, keys...)
	for _, i := range unknown {
		docs[i].Version = b.number(b.version, []byte(space), []byte(keys[i]))
	}
	for i, key := range keys {
		if docs[i].Version != c.Expect[key] {
			return true
		}
	}
	for log, ids := range c.Remove {
		for _, id := range ids {
			if b.number(b.hasEntry, rowID(id), []byte(space), []byte(log)) == 0 {
				return true
			}
		}
	}
	return false
}

func (b *batch) apply(name string, c desk.Commit) {
	b.cache.withdraw(name, c)
	b.spaces = append(b.spaces, name)
	space := []byte(name)
	b.exec(b.addSpace, space)
	for key, value := range c.Put {
		doc := desk.Doc{Key: key, Value: value}
		if value == nil {
			b.exec(b.delete, space, []byte(key))
		} else {
			b.tick++
			doc.Version = b.tick
			b.exec(b.put, space, []byte(key), b.tick, value)
		}
		if _, read := c.Expect[key]; read {
			b.written[address{name, key}] = doc
		} else {
			delete(b.written, address{name, key})
		}
	}
	for _, ids := range c.Remove {
		for _, id := range ids {
			b.exec(b.remove, rowID(id))
		}
	}
	for log, values := range c.Append {
		for _, value := range values {
			b.tick++
			b.exec(b.append, b.tick, space, []byte(log), value)
		}
	}
}

// rowID gives 0, which no entry has, for an id that this store did not make.
func rowID(id string) int64 {
	n, _ := strconv.ParseInt(id, 10, 64)
	return n
}

func (b *batch) exec(stmt *sql.Stmt, args ...any) {
	if b.err == nil {
		_, b.err = stmt.ExecContext(b.ctx, args...)
	}
}

// number returns the query's one value, or 0 if it finds no row.
func (b *batch) number(stmt *sql.Stmt, args ...any) (n int64) {
	if b.err != nil {
		return 0
	}
	if err := stmt.QueryRowContext(b.ctx, args...).Scan(&n); !errors.Is(err, sql.ErrNoRows) {
		b.err = err
	}
	return n
}
