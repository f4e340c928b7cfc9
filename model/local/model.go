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

// Model is what an Embedder and a Reranker share: files that may have to be
// downloaded, and weights that are in memory only while in use.
type Model struct {
	source source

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

func newModel(name string, embeds bool) *Model {
	return &Model{source: source{name: name, embeds: embeds}}
}

// Prepare downloads the model unless it is there, and waits for that. Progress
// may be nil. If a download has lately kept any command waiting and then
// failed, Prepare returns that failure at once.
func (m *Model) Prepare(ctx context.Context, progress io.Writer) error {
	err := m.source.download(ctx, progress)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failure, m.failed = err, time.Now()
	return m.unavailable(err)
}

// Status is nil if calls can be expected to work, and otherwise says why not.
// It neither loads nor downloads anything.
func (m *Model) Status() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, missing := m.source.locate()
	switch {
	case m.stopDownload != nil:
		return m.unavailable(errDownloading)
	case m.failure != nil:
		return m.unavailable(m.failure)
	}
	return m.unavailable(missing)
}

// Close stops any download and frees the model. Calls under way finish.
func (m *Model) Close() error {
	m.mu.Lock()
	m.closed = true
	if m.stopDownload != nil {
		m.stopDownload()
	}
	m.mu.Unlock()
	m.background.Wait()
	m.unload()
	return nil
}

func (m *Model) unavailable(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %s: %w", model.ErrUnavailable, m.source.name, cause)
}

// acquire returns the loaded network, which stays so until release.
func (m *Model) acquire() (*network, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, errClosed
	}
	if m.network == nil {
		if err := m.load(); err != nil {
			return nil, err
		}
	}
	m.users++
	return m.network, nil
}

func (m *Model) load() error {
	if m.failure != nil && time.Since(m.failed) < retryPause {
		return m.failure
	}
	dir, err := m.source.locate()
	if errors.Is(err, errNotDownloaded) {
		m.downloadInBackground()
		return errDownloading
	}
	if err == nil {
		if m.network, err = loadNetwork(dir, m.source.embeds); err != nil {
			err = fmt.Errorf("load %s: %w", dir, err)
		}
	}
	m.failure, m.failed = err, time.Now()
	return err
}

func (m *Model) downloadInBackground() {
	if m.stopDownload != nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	m.stopDownload = stop
	m.background.Go(func() {
		defer stop()
		if err := m.Prepare(ctx, nil); err != nil && ctx.Err() == nil {
			slog.Warn("a model could not be downloaded", "error", err)
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.stopDownload = nil
	})
}

func (m *Model) release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.users--
	if m.idle != nil {
		m.idle.Stop()
	}
	m.idle = time.AfterFunc(idleLimit, func() {
		if m.unload() {
			// An idle process would not collect for minutes. The first pass empties the pools.
			debug.FreeOSMemory()
			debug.FreeOSMemory()
		}
	})
}

// unload reports whether there was an unused network to drop.
func (m *Model) unload() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.network == nil || m.users > 0 {
		return false
	}
	m.idle.Stop()
	_ = m.network.weights.Close()
	m.network = nil
	return true
}
