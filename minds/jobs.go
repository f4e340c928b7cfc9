package minds

import (
	"context"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// jobs runs at most one goroutine per key, and none while there is nothing to do.
type jobs struct {
	mu      sync.Mutex
	running map[string]chan struct{}
	closed  bool
	group   sync.WaitGroup
}

// kick runs work, or if it is running has it run once more. Work that takes a
// value from kicked has answered that kick itself.
func (j *jobs) kick(key string, work func(kicked <-chan struct{})) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return
	}
	if kicked, ok := j.running[key]; ok {
		nudge(kicked)
		return
	}
	if j.running == nil {
		j.running = map[string]chan struct{}{}
	}
	kicked := make(chan struct{}, 1)
	j.running[key] = kicked
	j.group.Go(func() {
		for again := true; again; again = j.finish(key, kicked) {
			survive(func() { work(kicked) })
		}
	})
}

func (j *jobs) finish(key string, kicked chan struct{}) (again bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	select {
	case <-kicked:
		if !j.closed {
			return true
		}
	default:
	}
	delete(j.running, key)
	return false
}

// any reports whether a job is running whose key has one of the prefixes.
func (j *jobs) any(prefixes ...string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	for key := range j.running {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			return true
		}
	}
	return false
}

// close refuses further kicks and waits for what is running.
func (j *jobs) close() {
	j.mu.Lock()
	j.closed = true
	j.mu.Unlock()
	j.group.Wait()
}

// survive keeps one bad message from taking every Mind down with it.
func survive(work func()) (panicked bool) {
	defer func() {
		if r := recover(); r != nil {
			panicked = true
			slog.Error("recovered from a fault in minds itself", "panic", r, "stack", string(debug.Stack()))
		}
	}()
	work()
	return false
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// absorb answers a kick that has come, for work that is about to begin.
func absorb(kicked <-chan struct{}) {
	select {
	case <-kicked:
	default:
	}
}

// gate lets in as many at once as it has room for, in the order that they come.
type gate chan struct{}

// enter fails if ctx ends first. Leave may be called more than once.
func (g gate) enter(ctx context.Context) (leave func(), ok bool) {
	select {
	case g <- struct{}{}:
		return sync.OnceFunc(func() { <-g }), true
	case <-ctx.Done():
		return nil, false
	}
}
