// Package sqlite is the embedded desk. One process has it open at a time, which
// the caller ensures, so leases, signals and a cache live in memory, and a
// restart never waits for a lease to lapse.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	_ "modernc.org/sqlite" // registers the driver

	"minds/desk"
	"minds/desk/internal/fanout"
)

// Names are blobs, so that they may hold anything and sort by their bytes.
// Versions and entry ids are ticks of one clock, so neither ever repeats.
const schema = `
CREATE TABLE clock (tick INTEGER NOT NULL);
INSERT INTO clock VALUES (0);
CREATE TABLE spaces (name BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE docs (space BLOB NOT NULL, key BLOB NOT NULL, version INTEGER NOT NULL, value BLOB, UNIQUE (space, key));
CREATE TABLE entries (id INTEGER PRIMARY KEY, space BLOB NOT NULL, log BLOB NOT NULL, value BLOB);
CREATE INDEX entries_by_log ON entries (space, log, id);
`

const (
	writerOptions = "_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=fullfsync(ON)&_pragma=secure_delete(FAST)&_pragma=journal_size_limit(8388608)&_txlock=immediate"
	readerOptions     = "_pragma=busy_timeout(30000)&_pragma=query_only(ON)&_pragma=cache_size(-256)"
	readerConnections = 4
)

// Store is a desk in one SQLite file.
type Store struct {
	// In WAL mode the readers never wait for the writer's fsync.
	writers, readers *sql.DB
	// writer is the one connection of writers.
	writer *sql.Conn
	cache  cache
	reads  reads
	writes writes

	// pen is held by whoever is using the writer. It guards tick and provisional.
	pen         chan struct{}
	tick        int64
	provisional bool

	mu      sync.Mutex
	waiting []*request

	leases leases
	closed atomic.Bool
	hub    fanout.Hub
}

var _ desk.Store = (*Store)(nil)

// Open opens the desk at path, creating it and its folder for the owner only.
func Open(path string) (*Store, error) {
	s := &Store{pen: make(chan struct{}, 1)}
	if err := s.open(context.Background(), path); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("open the desk %s: %w", path, err)
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, path string) error {
	uri, err := create(path)
	if err != nil {
		return err
	}
	if s.writers, err = connect(uri+"?"+writerOptions, 1); err != nil {
		return err
	}
	if s.readers, err = connect(uri+"?"+readerOptions, readerConnections); err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	if s.writer, err = s.writers.Conn(ctx); err != nil {
		return err
	}
	if err := s.writer.QueryRowContext(ctx, "SELECT tick FROM clock").Scan(&s.tick); err != nil {
		return err
	}
	return errors.Join(prepare(ctx, s.readers.PrepareContext, s.reads.queries()), prepare(ctx, s.writer.PrepareContext, s.writes.queries()))
}

// create makes the file before SQLite can, because the WAL takes its permissions from it.
func create(path string) (uri string, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	} else if errors.Is(err, os.ErrExist) {
		err = nil
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String(), err
}

func connect(uri string, connections int) (*sql.DB, error) {
	db, err := sql.Open("sqlite", uri)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

func (s *Store) migrate(ctx context.Context) error {
	return transact(ctx, s.writers, func(tx *sql.Tx) error {
		var version int
		if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if version != 0 {
			return desk.CheckFormat(version)
		}
		_, err := tx.ExecContext(ctx, schema+"PRAGMA user_version = "+strconv.Itoa(desk.FormatVersion))
		return err
	})
}

func prepare(ctx context.Context, on func(context.Context, string) (*sql.Stmt, error), queries map[**sql.Stmt]string) (err error) {
	for stmt, query := range queries {
		if *stmt, err = on(ctx, query); err != nil {
			return err
		}
	}
	return nil
}

func transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Signal implements desk.Store.
func (s *Store) Signal(_ context.Context, signal desk.Signal) error {
	s.hub.Send(signal)
	return nil
}

// Signals implements desk.Store.
func (s *Store) Signals(ctx context.Context) <-chan desk.Signal { return s.hub.Listen(ctx) }

// Scrub rewrites the file and empties the WAL, while commits wait. Overwriting
// on delete is not enough: splitting and merging pages leaves copies of rows behind.
func (s *Store) Scrub(ctx context.Context) error {
	s.takePen()
	defer s.dropPen()
	// An interrupted connection would be closed for good.
	ctx = context.WithoutCancel(ctx)
	if _, err := s.writer.ExecContext(ctx, "VACUUM"); err != nil {
		return fmt.Errorf("scrub the desk: %w", err)
	}
	var busy, pages, moved int
	if err := s.writer.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved); err != nil {
		return fmt.Errorf("scrub the desk: %w", err)
	}
	if busy != 0 {
		return errors.New("scrub the desk: another program is reading its file")
	}
	return nil
}

// Close waits for the commits that are being written.
func (s *Store) Close() error {
	s.takePen()
	defer s.dropPen()
	s.hub.Close()
	s.closed.Store(true)
	if s.writer != nil {
		_ = s.writer.Close() // That only hands it back to its pool.
	}
	var err error
	for _, db := range []*sql.DB{s.readers, s.writers} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}

func (s *Store) takePen() { s.pen <- struct{}{} }
func (s *Store) dropPen() { <-s.pen }
