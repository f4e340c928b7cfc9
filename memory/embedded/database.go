package embedded

import (
	"context"
	"database/sql"
	_ "embed" // For the schema.
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/segmentio/encoding/json"
	_ "modernc.org/sqlite" // The driver.
)

const formatVersion = 1

//go:embed schema.sql
var schema string

// The page cache and the log are small, as a thousand Minds may have their files open.
const pragmas = "_pragma=busy_timeout(30000)&_pragma=synchronous(FULL)" +
	"&_pragma=cache_size(-128)&_pragma=cache_spill(1000)&_pragma=wal_autocheckpoint(400)&_pragma=journal_size_limit(4194304)"

// database is one Mind's file. Reads and writes take turns at one connection,
// since a second would double its memory and void its page cache at each write.
type database struct {
	// pool lends a further connection to work that takes long.
	pool *sql.DB

	mu         sync.Mutex
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

func openDatabase(ctx context.Context, path string) (*database, error) {
	// SQLite gives its log files the mode of this one. An existing file is not opened
	// here, since closing it would drop the locks that this process holds on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: pragmas}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxIdleConns(0)
	ctx = context.WithoutCancel(ctx)
	db := &database{pool: pool, statements: map[string]*sql.Stmt{}}
	if db.conn, err = pool.Conn(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), pool.Close())
	}
	if err := db.ensureSchema(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.close())
	}
	return db, nil
}

func (db *database) close() error { return errors.Join(db.conn.Close(), db.pool.Close()) }

func (db *database) ensureSchema(ctx context.Context) error {
	var version int
	if err := db.conn.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > formatVersion {
		return fmt.Errorf("its format is version %d, and this program reads up to %d: upgrade minds", version, formatVersion)
	}
	if version == formatVersion {
		return nil
	}
	_, err := db.conn.ExecContext(ctx, fmt.Sprintf("PRAGMA journal_mode=WAL; BEGIN IMMEDIATE; %s; PRAGMA user_version=%d; COMMIT", schema, formatVersion))
	return err
}

// prepared is called with mu held.
func (db *database) prepared(ctx context.Context, query string) (stmt *sql.Stmt, err error) {
	if stmt = db.statements[query]; stmt == nil {
		stmt, err = db.conn.PrepareContext(ctx, query)
		db.statements[query] = stmt
	}
	return stmt, err
}

// each runs a query, and calls visit after scanning each row into dest.
func (db *database) each(ctx context.Context, query string, args, dest []any, visit func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Watching a context costs two goroutines a query, which is more than most queries.
	ctx = context.WithoutCancel(ctx)
	db.mu.Lock()
	defer db.mu.Unlock()
	stmt, err := db.prepared(ctx, query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// anyOf is the SQL that tests for a member of a list, which jsonList binds as one argument.
const anyOf = " IN (SELECT value FROM json_each(?))"

func jsonList[T ~string | ~int64](values []T) string {
	encoded, _ := json.Marshal(values) // Strings and integers always encode.
	return string(encoded)
}

// instant orders times as integers. Those beyond the years 1678 to 2262 tie.
func instant(t time.Time) int64 {
	switch {
	case t.Before(time.Unix(0, math.MinInt64)):
		return math.MinInt64
	case t.After(time.Unix(0, math.MaxInt64)):
		return math.MaxInt64
	}
	return t.UnixNano()
}
