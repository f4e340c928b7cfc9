package matrix

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"maunium.net/go/mautrix/id"

	"minds/bridges"
	"minds/config"
	"minds/desk"
	"minds/internal/nap"
)

const (
	// rosterInterval is how soon a new or changed persona shows on Matrix.
	rosterInterval = 3 * time.Second
	firstRetry     = 250 * time.Millisecond
	longestRetry   = 15 * time.Second
)

// connection is one Run of a Bridge. Each Mind has a goroutine that owns its account.
type connection struct {
	config  config.Matrix
	session bridges.Session

	// mu guards what follows, and every account's rooms. It is never held across I/O.
	mu        sync.RWMutex
	profiles  map[id.UserID]bridges.Profile
	connected map[string]*account
	// community has, for each open room, how many accounts see each member there.
	community map[id.RoomID]map[id.UserID]int
	// health has each Mind's last outcome, and no entry before the first.
	health map[string]error

	// reporting keeps reports in the order of the changes that they describe.
	reporting sync.Mutex
}

func newConnection(c config.Matrix, s bridges.Session) *connection {
	return &connection{
		config: c, session: s, connected: map[string]*account{},
		community: map[id.RoomID]map[id.UserID]int{}, health: map[string]error{},
	}
}

// run keeps one goroutine going for each Mind that has an account.
func (c *connection) run(ctx context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	started := map[string]context.CancelFunc{}
	for {
		minds := c.readRoster()
		for _, mind := range minds {
			if started[mind] == nil {
				mindCtx, cancel := context.WithCancel(ctx)
				started[mind] = cancel
				workers.Go(func() { c.keepConnected(mindCtx, mind, stop) })
			}
		}
		for mind, cancel := range started {
			if !slices.Contains(minds, mind) {
				cancel()
				delete(started, mind)
			}
		}
		if err := c.hopeless(minds); err != nil {
			return err
		}
		if len(minds) == 0 {
			c.session.Report(errors.New("no Mind has an account here: name each entry under accounts after a persona folder"))
		}
		if !nap.For(ctx, rosterInterval) {
			return context.Cause(ctx)
		}
	}
}

// readRoster takes in the host's present Minds, and lists those with an account.
func (c *connection) readRoster() (minds []string) {
	profiles := map[id.UserID]bridges.Profile{}
	for _, profile := range c.session.Profiles() {
		if user, ok := userOf(c.config, profile.Mind); ok {
			profiles[user] = profile
			minds = append(minds, profile.Mind)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !maps.Equal(c.profiles, profiles) {
		c.profiles = profiles
		maps.DeleteFunc(c.health, func(mind string, _ error) bool { return !slices.Contains(minds, mind) })
		c.stirAll(anyRoom)
	}
	return minds
}

// hopeless returns the causes if every account needs the operator.
func (c *connection) hopeless(minds []string) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var causes []error
	for _, mind := range minds {
		if !errors.Is(c.health[mind], bridges.ErrFatal) {
			return nil
		}
		causes = append(causes, c.health[mind])
	}
	return errors.Join(causes...)
}

// keepConnected treats every failure like a restart: a new account reads the
// desk and the homeserver afresh, so nothing half done stays in memory.
func (c *connection) keepConnected(ctx context.Context, mind string, stopAll context.CancelCauseFunc) {
	for delay := firstRetry; ; delay = min(2*delay, longestRetry) {
		a := newAccount(c, mind)
		err := a.run(ctx)
		if errors.Is(err, desk.ErrFenced) {
			stopAll(err)
		}
		if ctx.Err() != nil {
			return
		}
		c.report(mind, err)
		if a.caughtUp {
			delay = firstRetry
		}
		if errors.Is(err, bridges.ErrFatal) || !nap.For(ctx, max(delay, askedDelay(err))) {
			return
		}
	}
}

// report records one Mind's health. The connection is well once every account is.
func (c *connection) report(mind string, err error) {
	if err != nil {
		err = fmt.Errorf("%s: %w", mind, err)
	}
	c.reporting.Lock()
	defer c.reporting.Unlock()
	c.mu.Lock()
	c.health[mind] = err
	var problems []error
	for _, mind := range slices.Sorted(maps.Keys(c.health)) {
		problems = append(problems, c.health[mind])
	}
	complete := len(c.health) >= len(c.profiles)
	c.mu.Unlock()
	if problem := errors.Join(problems...); problem != nil || complete {
		c.session.Report(problem)
	}
}

// everyoneTried reports whether each account has its rooms or has failed. The caller holds mu.
func (c *connection) everyoneTried() bool {
	for _, profile := range c.profiles {
		if _, tried := c.health[profile.Mind]; !tried && c.connected[profile.Mind] == nil {
			return false
		}
	}
	return true
}

// await reports whether ready, which runs under mu, held within the time given.
func (c *connection) await(ctx context.Context, limit time.Duration, ready func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		c.mu.RLock()
		done := ready()
		c.mu.RUnlock()
		if done || !nap.For(ctx, 20*time.Millisecond) {
			return done
		}
	}
}
