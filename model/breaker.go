package model

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"minds/internal/nap"
)

const (
	firstPause = 250 * time.Millisecond
	// longestPause bounds both how late a recovery is noticed and how long a call waits its turn.
	longestPause = 4 * time.Second
	// longestRetryAfter bounds what a server may ask for.
	longestRetryAfter = 15 * time.Minute
)

// Health is a model's state as its latest calls showed it.
type Health struct {
	Down  bool      `json:"down"`
	Since time.Time `json:"since,omitzero"`
	Cause string    `json:"cause,omitempty"`
	Cure  string    `json:"cure,omitempty"`
}

// breaker is the back-off that all of a model's callers share. While closed it
// makes them wait out a pause. While open it fails them at once, except for
// one trial after each pause. A trial that hangs does not hold up the next.
type breaker struct {
	name string

	mu     sync.Mutex
	health Health
	fault  Fault
	pause  time.Duration
	until  time.Time
	// round counts the pauses. Calls that began in an earlier round are old
	// news: they neither lengthen the present pause nor end it.
	round int
}

// ticket is leave to make one attempt.
type ticket struct {
	round int
	trial bool
}

func (b *breaker) admit(ctx context.Context) (ticket, error) {
	for {
		b.mu.Lock()
		wait, pass := time.Until(b.until), ticket{b.round, b.health.Down}
		if wait <= 0 && pass.trial {
			b.until = time.Now().Add(longestPause)
		}
		b.mu.Unlock()
		if wait <= 0 {
			return pass, ctx.Err()
		}
		if pass.trial {
			return pass, b.refusal()
		}
		if !nap.For(ctx, wait+rand.N(firstPause)) {
			return pass, ctx.Err()
		}
	}
}

// failed starts a pause, and opens the breaker if it is a long one.
func (b *breaker) failed(pass ticket, failure *Failure) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	if pass.round == b.round {
		b.round++
		b.pause = min(max(2*b.pause, firstPause), longestPause)
		b.until = now.Add(b.pause/2 + rand.N(b.pause/2))
	}
	if asked := now.Add(min(failure.RetryAfter, longestRetryAfter)); asked.After(b.until) {
		b.until = asked
	}
	if failure.RetryAfter > longestPause || b.pause == longestPause {
		b.openLocked(failure)
	}
}

// open marks the model as down, and returns the error for the caller.
func (b *breaker) open(failure *Failure) error {
	b.mu.Lock()
	b.openLocked(failure)
	b.mu.Unlock()
	return b.refusal()
}

func (b *breaker) openLocked(failure *Failure) {
	if !b.health.Down {
		b.health.Down, b.health.Since = true, time.Now()
		slog.Warn("model is down", "model", b.name, "cause", failure.Cause, "cure", failure.Cure)
	}
	b.fault, b.health.Cause, b.health.Cure = failure.Fault, failure.Cause, failure.Cure
}

func (b *breaker) refusal() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return &Failure{Fault: b.fault, Cause: b.health.Cause, Cure: b.health.Cure, RetryAfter: max(time.Until(b.until), firstPause)}
}

// answered closes the breaker.
func (b *breaker) answered(pass ticket) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if pass.round != b.round {
		return
	}
	if b.health.Down {
		slog.Info("model is back", "model", b.name)
	}
	b.health, b.pause, b.until = Health{}, 0, time.Time{}
}

func (b *breaker) present() (Health, ticket) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.health, ticket{b.round, b.health.Down}
}
