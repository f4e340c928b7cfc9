package discord

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"minds/bridges"
	"minds/desk"
	"minds/internal/nap"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 30 * time.Second
	// longestLane bounds memory. Past it the connection restarts, and catches up from its cursors.
	longestLane = 10_000
)

// Lanes for work that belongs to no room.
const (
	commandsLane snowflake = iota
	sweepLane
)

// job is repeated until it succeeds or Discord refuses it.
type job func(context.Context) error

// lanes runs each room's jobs in order, and different rooms side by side. An idle room has no goroutine.
type lanes struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	report  func(error)
	failing atomic.Int32

	mu      sync.Mutex
	queued  map[snowflake][]job
	running sync.WaitGroup
}

func newLanes(ctx context.Context, stop context.CancelCauseFunc, report func(error)) *lanes {
	return &lanes{ctx: ctx, stop: stop, report: report, queued: map[snowflake][]job{}}
}

func (l *lanes) add(room snowflake, j job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue, busy := l.queued[room]
	if len(queue) >= longestLane {
		l.stop(fmt.Errorf("more than %d events are waiting in %s", longestLane, room.hostID()))
	}
	if l.ctx.Err() != nil {
		return
	}
	l.queued[room] = append(queue, j)
	if !busy {
		l.running.Go(func() {
			for j := l.next(room); j != nil; j = l.next(room) {
				l.persist(j)
			}
		})
	}
}

func (l *lanes) next(room snowflake) job {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := l.queued[room]
	if len(queue) == 0 || l.ctx.Err() != nil {
		delete(l.queued, room)
		return nil
	}
	j := queue[0]
	queue[0], l.queued[room] = nil, queue[1:]
	return j
}

// wait returns when the last job has ended. It is called once the context has.
func (l *lanes) wait() {
	l.mu.Lock()
	clear(l.queued)
	l.mu.Unlock()
	l.running.Wait()
}

// persist runs j to its end, and reports whether the connection goes on.
func (l *lanes) persist(j job) bool {
	for pause := firstPause; l.ctx.Err() == nil; pause = min(2*pause, longestPause) {
		switch err := l.attempt(j); {
		case err == nil || l.ctx.Err() != nil:
			return l.ctx.Err() == nil
		case refused(err):
			slog.Warn("a Discord event was passed over", "cause", err)
			return true
		case errors.Is(err, bridges.ErrFatal), errors.Is(err, desk.ErrFenced):
			l.stop(err)
		case errors.Is(err, errNotReady):
			nap.For(l.ctx, min(pause, time.Second))
		default:
			l.failing.Add(1)
			l.report(err)
			nap.For(l.ctx, pause)
			l.failing.Add(-1)
		}
	}
	return false
}

func (l *lanes) attempt(j job) error {
	defer survive()
	return j(l.ctx)
}

// survive keeps one bad event from ending the host.
func survive() {
	if cause := recover(); cause != nil {
		slog.Error("a Discord event caused a panic", "cause", cause, "stack", string(debug.Stack()))
	}
}
