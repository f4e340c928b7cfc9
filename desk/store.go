// Package desk is the durable working state of Minds and connections: queues,
// cursors and documents, changed only through one atomic commit.
package desk

import (
	"context"
	"errors"
	"fmt"
	"time"
)

var (
	// ErrConflict means a document changed since it was read. Read again and retry.
	ErrConflict = errors.New("desk: a document changed since it was read")
	// ErrFenced means the lease has lapsed or moved. Stop working in that space.
	ErrFenced = errors.New("desk: the lease has moved to another process")
	// ErrUnstorable means a value cannot be encoded. Trying again will not help.
	ErrUnstorable = errors.New("desk: a value cannot be stored")
	// ErrHeld means another holder has the lease. Try again later.
	ErrHeld = errors.New("desk: the lease is held by another process")
)

// FormatVersion is the layout that the stores write. They refuse a newer one.
const FormatVersion = 1

// CheckFormat is a store's verdict on the format version that it finds.
func CheckFormat(found int) error {
	if found > FormatVersion {
		return fmt.Errorf("it has format version %d, and this build reads up to %d: upgrade minds", found, FormatVersion)
	}
	return nil
}

// Store keeps any number of independent spaces, each with versioned documents,
// ordered logs and leases. Names and keys are non-empty UTF-8 of any content.
// All methods are safe for concurrent use. A store may keep the values that it is
// given or returns, so nobody changes their bytes.
type Store interface {
	// Get returns one Doc per key, in order. An absent one has Version 0.
	Get(ctx context.Context, space string, keys ...string) ([]Doc, error)
	// List returns documents in byte order of their keys.
	List(ctx context.Context, space string, r Range) ([]Doc, error)
	// Read returns up to limit entries of a log, oldest first, that follow the
	// entry id after ("" for the start). A limit of 0 means all.
	Read(ctx context.Context, space, log, after string, limit int) ([]Entry, error)
	// Logs returns the length of each of the space's logs that holds entries.
	Logs(ctx context.Context, space string) (map[string]int, error)
	// Snapshot returns everything in a space as it was at one moment.
	Snapshot(ctx context.Context, space string) (Snapshot, error)
	// Commit applies all of c durably or none of it. After an error other than
	// ErrConflict or ErrFenced it may be either, as a reply can be lost.
	Commit(ctx context.Context, space string, c Commit) error
	// Spaces lists, sorted, every space that has been committed to.
	Spaces(ctx context.Context) ([]string, error)

	// Acquire takes a free lease, or renews holder's own. Renewal keeps the
	// token, and every other acquisition raises it. It fails with ErrHeld.
	Acquire(ctx context.Context, space, name, holder string, ttl time.Duration) (Lease, error)
	// Release frees a lease, and does nothing if it has already moved on.
	Release(ctx context.Context, space string, lease Lease) error
	// Leases lists, sorted, the names of the space's leases that are held now.
	Leases(ctx context.Context, space string) ([]string, error)

	// Signal tells the listeners of every process, this one included. Signals
	// are hints: they are not stored, and may be dropped.
	Signal(ctx context.Context, s Signal) error
	// Signals delivers each Signal, and one with the log's name as its Topic
	// for each log that a commit appended to, until ctx ends or the store closes.
	Signals(ctx context.Context) <-chan Signal

	// Scrub removes from the store's files whatever is left of deleted values.
	Scrub(ctx context.Context) error
	Close() error
}

// Doc is a versioned document. A key never returns to a version it had before,
// even after it is deleted and written again.
type Doc struct {
	Key     string
	Value   []byte
	Version int64
}

// Range selects documents whose key has Prefix and sorts after After. A Limit of 0 means all.
type Range struct {
	Prefix, After string
	Limit         int
}

// Bounds returns the range as keys: from the first, and before the second.
func (r Range) Bounds() (from, before string) {
	return max(r.Prefix, r.After+"\x00"), r.Prefix + "\xff" // UTF-8 has no byte 0xff
}

// Entry is one item of a log. Its ID is opaque, and never reused in that log.
type Entry struct {
	ID    string
	Value []byte
}

// Snapshot is a whole space: its documents in key order, and each log that holds entries.
type Snapshot struct {
	Docs []Doc
	Logs map[string][]Entry
}

// Lease is the right to commit as one named role of a space. The zero Lease
// fences nothing.
type Lease struct {
	Name  string
	Token int64
}

// Commit is a set of changes to one space.
type Commit struct {
	// Fence fails the commit with ErrFenced unless that lease is still held.
	Fence Lease
	// Expect fails the commit with ErrConflict unless each key has that
	// version, where 0 means absent.
	Expect map[string]int64
	// Put writes documents. A nil value deletes one.
	Put map[string][]byte
	// Append adds values to the end of each named log, in order.
	Append map[string][][]byte
	// Remove takes entry ids out of each named log. It fails the commit with
	// ErrConflict if one is already gone, so an entry is consumed once.
	Remove map[string][]string
	// Provisional lets a store return before the disk has the commit. It outlasts the
	// process, but a power cut may undo it until a later commit that is not provisional.
	Provisional bool
}

// Signal says that something happened in a space. It never carries message text.
type Signal struct {
	Space string `json:"space"`
	Topic string `json:"topic"`
	Data  string `json:"data,omitempty"`
}
