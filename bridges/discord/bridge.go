// Package discord connects Minds to Discord through one bot token.
//
// The gateway's reader keeps the picture of guilds and permissions current, and
// never waits. Whatever needs the desk or the network is queued on the lane of
// its room, with the permissions as they stood, so rooms keep their order and
// do not hold each other up.
package discord

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"minds/bridges"
	"minds/config"
	"minds/internal/nap"
)

// tendEvery is how often a connection reports its health and notices new Minds.
const tendEvery = 20 * time.Second

var (
	// errNotReady passes by itself, once Discord has described its guilds.
	errNotReady = errors.New("not connected to Discord yet")
	errNoSeat   = fmt.Errorf("%w: the Mind does not sit in that channel", bridges.ErrUndeliverable)
)

// Bridge is one bot token with its Minds.
type Bridge struct {
	cfg     config.Discord
	api     *rest
	running atomic.Pointer[connection]
}

var _ interface {
	bridges.Bridge
	bridges.Typist
	bridges.Checker
} = (*Bridge)(nil)

// New returns a bridge for settings that have passed their Check.
func New(cfg config.Discord) *Bridge { return &Bridge{cfg: cfg, api: newREST(cfg)} }

// connection is the state of one call to Run.
type connection struct {
	*Bridge
	session bridges.Session
	self    identity
	stop    context.CancelCauseFunc
	online  atomic.Bool
	// hearing is held while discordgo's goroutine hands over an event. Run cannot wait for that goroutine itself.
	hearing sync.Mutex

	lanes        *lanes
	lastRoster   atomic.Pointer[roster]
	peers        peerCache
	webhooks     webhookCache
	interactions sync.Map // *interaction by its id

	mu               sync.Mutex // guards what follows, and is never held across a wait
	guilds           map[snowflake]*guild
	dms              *epoch
	dialled, readyAt time.Time
}

// Run implements bridges.Bridge.
func (b *Bridge) Run(parent context.Context, s bridges.Session) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	c := &connection{Bridge: b, session: s, stop: stop, guilds: map[snowflake]*guild{}, dms: new(epoch)}
	c.lanes = newLanes(ctx, stop, s.Report)
	if c.lanes.persist(c.introduce) {
		b.running.Store(c)
		c.lanes.add(commandsLane, c.registerCommands)
		var tending sync.WaitGroup
		tending.Go(func() { c.tend(ctx) })
		stop(c.stayConnected(ctx))
		b.running.Store(nil)
		tending.Wait()
	}
	c.hearing.Lock()
	defer c.hearing.Unlock()
	c.lanes.wait()
	if parent.Err() != nil {
		return nil
	}
	s.Report(context.Cause(ctx))
	return context.Cause(ctx)
}

func (c *connection) tend(ctx context.Context) {
	for nap.For(ctx, tendEvery) {
		if !c.online.Load() {
			continue
		}
		c.mu.Lock()
		for _, g := range c.guilds {
			c.reconcile(g, time.Now())
		}
		c.mu.Unlock()
		if err := c.publish(ctx); err != nil {
			c.session.Report(err)
		} else if c.lanes.failing.Load() == 0 {
			c.session.Report(nil)
		}
	}
}

// connected fails while the gateway is down, since permissions may have changed unseen.
func (b *Bridge) connected() (*connection, error) {
	if c := b.running.Load(); c != nil && c.online.Load() {
		return c, nil
	}
	return nil, errNotReady
}

// Room implements bridges.Bridge.
func (b *Bridge) Room(ctx context.Context, mind, room string) (bridges.Room, error) {
	c, at, err := b.seat(ctx, mind, room, "")
	if err != nil {
		return bridges.Room{}, err
	}
	if at.guild != 0 {
		return c.withPeers(ctx, at)
	}
	v, err := c.open(ctx, at)
	if err != nil {
		return bridges.Room{}, err
	}
	standing, err := v.standing(ctx)
	if err == nil && !standing.offers(mind) {
		err = errNoSeat
	}
	return v.dmRoom(standing, mind), err
}
