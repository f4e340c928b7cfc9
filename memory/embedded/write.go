package embedded

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"minds/memory"
)

// Put implements memory.Store. It writes all of the records or none.
func (s *Store) Put(ctx context.Context, mind string, records []memory.Record) error {
	for i := range records {
		if err := records[i].Storable(); err != nil {
			return err
		}
	}
	return s.with(ctx, mind, len(records) > 0, func(sh *shelf) error {
		return write(ctx, sh, records, (*writer).put)
	})
}

// Delete implements memory.Store.
func (s *Store) Delete(ctx context.Context, mind string, ids []string) error {
	return s.with(ctx, mind, false, func(sh *shelf) error {
		return write(ctx, sh, ids, (*writer).delete)
	})
}

// Scrub implements memory.Store by rewriting the Mind's file, since SQLite's
// secure_delete misses the copies that it leaves when it moves a row.
// Reads go on meanwhile.
func (s *Store) Scrub(ctx context.Context, mind string) error {
	return s.with(ctx, mind, false, func(sh *shelf) error {
		sh.writing.Lock()
		defer sh.writing.Unlock()
		if _, err := sh.db.pool.ExecContext(ctx, "VACUUM"); err != nil {
			return fmt.Errorf("scrub: %w", err)
		}
		var busy, logged, moved int
		if err := sh.db.pool.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &logged, &moved); err != nil {
			return fmt.Errorf("scrub: %w", err)
		}
		if busy != 0 {
			return errors.New("scrub: another program is reading the file")
		}
		return nil
	})
}

// write applies step to each item in one transaction, and then updates the index.
func write[T any](ctx context.Context, sh *shelf, items []T, step func(*writer, T)) error {
	sh.writing.Lock()
	defer sh.writing.Unlock()
	sh.db.mu.Lock()
	defer sh.db.mu.Unlock()
	w := &writer{ctx: context.WithoutCancel(ctx), db: sh.db}
	// After a failure, or a panic, the next user of the connection must not find half a write.
	committed := false
	defer func() {
		if !committed {
			_, _ = sh.db.conn.ExecContext(w.ctx, "ROLLBACK")
		}
	}()
	w.exec("BEGIN IMMEDIATE")
	for _, item := range items {
		step(w, item)
		if err := errors.Join(w.err, ctx.Err()); err != nil {
			return err
		}
	}
	if w.exec("COMMIT"); w.err != nil {
		return w.err
	}
	committed = true
	sh.index.apply(w.changes)
	return nil
}

// writer is a transaction that does nothing more after its first error.
type writer struct {
	ctx     context.Context
	db      *database
	changes []change
	err     error
}

func (w *writer) statement(query string) (stmt *sql.Stmt) {
	if w.err == nil {
		stmt, w.err = w.db.prepared(w.ctx, query)
	}
	return stmt
}

// exec returns the rowid of an insert.
func (w *writer) exec(query string, args ...any) (rowid int64) {
	stmt := w.statement(query)
	if w.err != nil {
		return 0
	}
	var result sql.Result
	if result, w.err = stmt.ExecContext(w.ctx, args...); w.err == nil {
		rowid, w.err = result.LastInsertId()
	}
	return rowid
}

// row reports whether the query found one.
func (w *writer) row(query string, arg any, dest ...any) bool {
	stmt := w.statement(query)
	if w.err != nil {
		return false
	}
	err := stmt.QueryRowContext(w.ctx, arg).Scan(dest...)
	if !errors.Is(err, sql.ErrNoRows) {
		w.err = err
	}
	return err == nil
}

// stored returns the record of an id without its vector, or a seq of 0.
func (w *writer) stored(id string) (seq int64, r memory.Record) {
	var body []byte
	if w.row("SELECT seq, body FROM records WHERE id = ?", id, &seq, &body) {
		w.err = decode(body, &r)
	}
	return seq, r
}

// encode uses the standard library, which leaves out zero times that every read would parse.
func (w *writer) encode(r memory.Record) (body []byte) {
	r.Vector = nil
	if w.err == nil {
		body, w.err = json.Marshal(&r)
	}
	return body
}

func (w *writer) put(r memory.Record) {
	seq, old := w.stored(r.ID)
	if len(r.Vector) == 0 && r.Embedder != "" {
		r.Embedder = old.Embedder
	}
	if seq != 0 && sameText(&old, &r) && sameKeys(&old, &r) {
		if len(r.Vector) > 0 {
			w.setVector(seq, &r)
			return
		}
		if r.Embedder == old.Embedder {
			w.exec("UPDATE records SET body = ? WHERE seq = ?", w.encode(r), seq)
			return
		}
	}
	if len(r.Vector) == 0 && r.Embedder != "" {
		var vector []byte
		w.row("SELECT vector FROM vectors WHERE seq = ?", seq, &vector)
		r.Vector = decodeVector(vector)
	}
	if seq != 0 {
		w.remove(seq, &old)
	}
	if !sameText(&old, &r) {
		seq = 0
	}
	w.insert(seq, &r)
}

// setVector leaves alone the rows and indexes that a vector has no part in.
func (w *writer) setVector(seq int64, r *memory.Record) {
	e := newEntry(seq, r)
	w.exec("UPDATE records SET embedder = ?, body = ? WHERE seq = ?", r.Embedder, w.encode(*r), seq)
	w.exec("INSERT OR REPLACE INTO vectors VALUES (?, ?)", seq, encodeVector(r.Vector))
	w.exec("UPDATE entries SET entry = ? WHERE audience = ? AND seq = ?", []byte(e), string(r.Audience), seq)
	w.changes = append(w.changes, change{audience: r.Audience, seq: seq}, change{audience: r.Audience, seq: seq, entry: e})
}

// sameText reports whether two versions of a record can share a place in the index.
func sameText(a, b *memory.Record) bool {
	return a.Audience == b.Audience && a.Text == b.Text && a.From == b.From && slices.Equal(a.About, b.About)
}

// sameKeys reports whether every other field that is filtered on, except Embedder, is unchanged.
func sameKeys(a, b *memory.Record) bool {
	return a.Kind == b.Kind && a.Status == b.Status && a.Conversation == b.Conversation && a.Previous == b.Previous &&
		a.Time.Equal(b.Time) && a.Scored == b.Scored && slices.Equal(restsOn(a), restsOn(b))
}

func restsOn(r *memory.Record) []string { return slices.Concat(r.Sources, r.Context, r.Links) }

// insert gives r a new seq if seq is 0.
func (w *writer) insert(seq int64, r *memory.Record) {
	audience, kind, status, at := string(r.Audience), string(r.Kind), string(r.Status), instant(r.Time)
	seq = w.exec("INSERT INTO records VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		seq, r.ID, audience, kind, status, r.Conversation, r.Previous, at, r.Scored, r.Embedder, w.encode(*r))
	for _, person := range r.PersonIDs() {
		w.exec("INSERT INTO people VALUES (?, ?, ?, ?, ?, ?, ?)", person, kind, at, r.ID, audience, status, seq)
	}
	if targets := restsOn(r); len(targets) > 0 {
		w.exec("INSERT OR IGNORE INTO rests SELECT value, ? FROM json_each(?)", seq, jsonList(targets))
	}
	if len(r.Vector) > 0 {
		w.exec("INSERT INTO vectors VALUES (?, ?)", seq, encodeVector(r.Vector))
	}
	e := newEntry(seq, r)
	w.exec("INSERT INTO entries VALUES (?, ?, ?)", audience, seq, []byte(e))
	w.changes = append(w.changes, change{audience: r.Audience, seq: seq, entry: e})
}

func (w *writer) delete(id string) {
	if seq, old := w.stored(id); seq != 0 {
		w.remove(seq, &old)
	}
}

func (w *writer) remove(seq int64, r *memory.Record) {
	w.exec("DELETE FROM records WHERE seq = ?", seq)
	for _, person := range r.PersonIDs() {
		w.exec("DELETE FROM people WHERE person = ? AND kind = ? AND time = ? AND id = ?", person, string(r.Kind), instant(r.Time), r.ID)
	}
	if targets := restsOn(r); len(targets) > 0 {
		w.exec("DELETE FROM rests WHERE seq = ? AND target"+anyOf, seq, jsonList(targets))
	}
	w.exec("DELETE FROM vectors WHERE seq = ?", seq)
	w.exec("DELETE FROM entries WHERE audience = ? AND seq = ?", string(r.Audience), seq)
	w.changes = append(w.changes, change{audience: r.Audience, seq: seq})
}
