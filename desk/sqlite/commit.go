package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"

	"minds/desk"
)

type writes struct {
	version, hasEntry, addSpace, put, delete, append, remove, setClock *sql.Stmt
}

func (w *writes) queries() map[**sql.Stmt]string {
	return map[**sql.Stmt]string{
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
	err := transact(ctx, s.writer, func(tx *sql.Tx) error { return s.write(ctx, tx, requests) })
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
func (s *Store) write(ctx context.Context, tx *sql.Tx, requests []*request) error {
	b := &batch{writes: &s.writes, ctx: ctx, tx: tx, bound: map[*sql.Stmt]*sql.Stmt{}, tick: s.tick}
	for _, r := range requests {
		switch {
		case !s.leases.admit(r.space, r.commit.Fence):
			r.err = desk.ErrFenced
		case b.conflicts([]byte(r.space), r.commit):
			r.err = desk.ErrConflict
		default:
			b.apply([]byte(r.space), r.commit)
		}
	}
	if b.tick != s.tick {
		s.tick = b.tick
		b.exec(b.setClock, b.tick)
	}
	return b.err
}

// batch is one transaction. After its first failure it does nothing more.
type batch struct {
	*writes
	ctx   context.Context
	tx    *sql.Tx
	bound map[*sql.Stmt]*sql.Stmt
	tick  int64
	err   error
}

func (b *batch) conflicts(space []byte, c desk.Commit) bool {
	for key, version := range c.Expect {
		if b.number(b.version, space, []byte(key)) != version {
			return true
		}
	}
	for log, ids := range c.Remove {
		for _, id := range ids {
			if b.number(b.hasEntry, rowID(id), space, []byte(log)) == 0 {
				return true
			}
		}
	}
	return false
}

func (b *batch) apply(space []byte, c desk.Commit) {
	b.exec(b.addSpace, space)
	for key, value := range c.Put {
		if value == nil {
			b.exec(b.delete, space, []byte(key))
			continue
		}
		b.tick++
		b.exec(b.put, space, []byte(key), b.tick, value)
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
		_, b.err = b.bind(stmt).ExecContext(b.ctx, args...)
	}
}

// number returns the query's one value, or 0 if it finds no row.
func (b *batch) number(stmt *sql.Stmt, args ...any) (n int64) {
	if b.err != nil {
		return 0
	}
	if err := b.bind(stmt).QueryRowContext(b.ctx, args...).Scan(&n); !errors.Is(err, sql.ErrNoRows) {
		b.err = err
	}
	return n
}

func (b *batch) bind(stmt *sql.Stmt) *sql.Stmt {
	if b.bound[stmt] == nil {
		b.bound[stmt] = b.tx.StmtContext(b.ctx, stmt)
	}
	return b.bound[stmt]
}
