package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"minds/model"
)

const (
	idleLimit = time.Minute
	// After a failure, calls repeat its error for this long before trying again.
	retryPause = time.Minute
)

var (
	errDownloading = errors.New("it is being downloaded")
	errClosed      = errors.New("it has been closed")
)

// Embedder is a sentence-transformers model: files that may have to be
// downloaded, and weights that are in memory only while in use.
type Embedder struct {
	source   source
	space    string
	prefixes map[model.Purpose]string

	mu      sync.Mutex
	network *network
	users   int
	idle    *time.Timer
	failure error
	failed  time.Time
	closed  bool
	// stopDownload is set while one runs in the background.
	stopDownload context.CancelFunc
	background   sync.WaitGroup
}

var _ model.Embedder = (*Embedder)(nil)

// NewEmbedder returns at once. Close it to stop any download.
func NewEmbedder(name string) *Embedder {
	return &Embedder{source: source{name: name}, space: spaceOf(name), prefixes: prefixesOf(name)}
}

// Prepare downloads the model unless it is there, and waits for that. Progress
// may be nil. If a download has lately kept any command waiting and then
// failed, Prepare returns that failure at once.
func (e *Embedder) Prepare(ctx context.Context, progress io.Writer) error {
	err := e.source.download(ctx, progress)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failure, e.failed = err, time.Now()
	return e.unavailable(err)
}

// Status is nil if calls can be expected to work, and otherwise says why not.
// It neither loads nor downloads anything.
func (e *Embedder) Status() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	_, missing := e.source.locate()
	switch {
	case e.stopDownload != nil:
		return e.unavailable(errDownloading)
	case e.failure != nil:
		return e.unavailable(e.failure)
	}
	return e.unavailable(missing)
}

// Close stops any download and frees the model. Calls under way finish.
func (e *Embedder) Close() error {
	e.mu.Lock()
	e.closed = true
	if e.stopDownload != nil {
		e.stopDownload()
	}
	e.mu.Unlock()
	e.background.Wait()
	e.unload()
	return nil
}

func (e *Embedder) unavailable(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %s: %w", model.ErrUnavailable, e.source.name, cause)
}

// acquire returns the loaded network, which stays so until release.
func (e *Embedder) acquire() (*network, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errClosed
	}
	if e.network == nil {
		if err := e.load(); err != nil {
			return nil, err
		}
	}
	e.users++
	return e.network, nil
}

func (e *Embedder) load() error {
	if e.failure != nil && time.Since(e.failed) < retryPause {
		return e.failure
	}
	dir, err := e.source.locate()
	if errors.Is(err, errNotDownloaded) {
		e.downloadInBackground()
		return errDownloading
	}
	if err == nil {
		if e.network, err = loadNetwork(dir); err != nil {
			err = fmt.Errorf("load %s: %w", dir, err)
		}
	}
	e.failure, e.failed = err, time.Now()
	return err
}

func (e *Embedder) downloadInBackground() {
	if e.stopDownload != nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	e.stopDownload = stop
	e.background.Go(func() {
		defer stop()
		if err := e.Prepare(ctx, nil); err != nil && ctx.Err() == nil {
			slog.Warn("a model could not be downloaded", "error", err)
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		e.stopDownload = nil
	})
}

func (e *Embedder) release() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.users--
	if e.idle != nil {
		e.idle.Stop()
	}
	e.idle = time.AfterFunc(idleLimit, func() {
		if e.unload() {
			// An idle process would not collect for minutes. The first pass empties the pools.
			debug.FreeOSMemory()
			debug.FreeOSMemory()
		}
	})
}

// unload reports whether there was an unused network to drop.
func (e *Embedder) unload() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.network == nil || e.users > 0 {
		return false
	}
	e.idle.Stop()
	_ = e.network.weights.Close()
	e.network = nil
	return true
}
