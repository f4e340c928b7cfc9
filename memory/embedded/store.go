// Package embedded is the memory store that needs no server: one SQLite file
// for each Mind, searched through an index in this process.
//
// Only one process may write to a Mind at a time.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"minds/memory"
)

const (
	// maxOpen is how many Minds' files stay open while not in use. Opening one
	// costs more than a whole turn, and an open one takes about half a megabyte.
	maxOpen = 1024
	// An unused file is closed after closeAfter, and an unsearched index dropped after idleAfter.
	closeAfter = time.Minute
	idleAfter  = 10 * time.Minute
	// A small partition loads in a millisecond or two, so each sweep leaves only smallBudget records in those.
	smallPartition = 500
	smallBudget    = 100_000
	sweepInterval  = time.Second
)

var errClosed = errors.New("the memory store is closed")

// Store implements memory.Store.
type Store struct {
	dir                  string
	maxOpen, smallBudget int
	calls                sync.WaitGroup

	mu     sync.Mutex
	minds  map[string]*shelf
	opened map[*shelf]bool
	sweep  *time.Timer
	closed bool
}

var _ memory.Store = (*Store)(nil)

// shelf is one Mind's file and index. Store.mu guards users and used.
// Locks are taken in the order opening, writing, db.mu, index.mu.
type shelf struct {
	path  string
	users int
	used  time.Time

	opening sync.Mutex
	db      *database
	// writing keeps the index in step with the file.
	writing sync.Mutex
	index   index
}

// Open uses dir, which it creates if need be, and makes readable by its owner only.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		err = os.Chmod(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("open the memory folder: %w", err)
	}
	s := &Store{dir: dir, maxOpen: maxOpen, smallBudget: smallBudget, minds: map[string]*shelf{}, opened: map[*shelf]bool{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweep = time.AfterFunc(sweepInterval, func() { s.unloadIdle(time.Now()) })
	return s, nil
}

// Close waits for calls in progress.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closed = true
	s.sweep.Stop()
	s.mu.Unlock()
	s.calls.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for _, sh := range s.minds {
		err = errors.Join(err, sh.closeFile())
		sh.index.unload(time.Now().Add(time.Hour), nil)
	}
	s.minds, s.opened = nil, nil
	return err
}

// fileName is safe on file systems that ignore case or reserve names.
func fileName(mind string) string {
	readable := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(mind))
	return fmt.Sprintf("%.32s_%.12s.db", readable, memory.NewID(mind))
}

// with runs do on a Mind's open shelf. If the Mind has no file and create is false, it does nothing.
func (s *Store) with(ctx context.Context, mind string, create bool, do func(*shelf) error) error {
	sh, err := s.acquire(mind)
	if err != nil {
		return err
	}
	defer s.release(sh)
	exists, err := sh.openFile(ctx, create)
	if exists {
		err = do(sh)
	}
	if err != nil {
		return fmt.Errorf("memory of %s: %w", mind, err)
	}
	return nil
}

func (s *Store) acquire(mind string) (*shelf, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errClosed
	}
	sh := s.minds[mind]
	if sh == nil {
		sh = &shelf{path: filepath.Join(s.dir, fileName(mind))}
		s.minds[mind] = sh
	}
	sh.users++
	s.opened[sh] = true
	s.calls.Add(1)
	return sh, nil
}

func (s *Store) release(sh *shelf) {
	defer s.calls.Done()
	s.mu.Lock()
	sh.users--
	sh.used = time.Now()
	var oldest *shelf
	if len(s.opened) > s.maxOpen {
		for other := range s.opened {
			if other.users == 0 && (oldest == nil || other.used.Before(oldest.used)) {
				oldest = other
			}
		}
	}
	if oldest == nil {
		s.mu.Unlock()
		return
	}
	s.evictAndUnlock(oldest)
}

// evictAndUnlock closes the file of a shelf that nobody is using. Closing
// writes to disk, so only that shelf's next user waits for it.
func (s *Store) evictAndUnlock(sh *shelf) {
	delete(s.opened, sh)
	sh.opening.Lock()
	defer sh.opening.Unlock()
	s.mu.Unlock()
	_ = sh.closeFile() // Every write is already durable, and the next open recovers the log.
}

// unloadIdle frees whatever has gone unused for too long.
func (s *Store) unloadIdle(now time.Time) {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return
	}
	s.calls.Add(1)
	defer s.calls.Done()
	s.sweep.Reset(sweepInterval)
	shelves := slices.Collect(maps.Values(s.minds))
	s.mu.Unlock()

	var small []resident
	for _, sh := range shelves {
		s.mu.Lock()
		if sh.users > 0 {
			s.mu.Unlock()
			continue
		}
		small = sh.index.unload(now.Add(-idleAfter), small)
		if s.opened[sh] && now.Sub(sh.used) > closeAfter {
			s.evictAndUnlock(sh)
		} else {
			s.mu.Unlock()
		}
	}
	keepWithin(s.smallBudget, small)
}

func (sh *shelf) openFile(ctx context.Context, create bool) (exists bool, err error) {
	sh.opening.Lock()
	defer sh.opening.Unlock()
	if sh.db != nil {
		return true, nil
	}
	if _, err := os.Stat(sh.path); !create && errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	sh.db, err = openDatabase(ctx, sh.path)
	return err == nil, err
}

func (sh *shelf) closeFile() error {
	db := sh.db
	if db == nil {
		return nil
	}
	sh.db = nil
	return db.close()
}
