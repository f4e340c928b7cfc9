// Package matrix connects Minds to a Matrix homeserver, each through an account of its own.
package matrix

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.mau.fi/util/retryafter"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"minds/bridges"
	"minds/config"
)

// network starts the ids of Matrix people, rooms and communities.
const network = "matrix:"

// typingShownFor outlasts the pause between the host's calls to Typing.
const typingShownFor = 15 * time.Second

// Bridge is one connection to a homeserver.
type Bridge struct {
	config  config.Matrix
	running atomic.Pointer[connection]
}

var _ interface {
	bridges.Bridge
	bridges.Typist
	bridges.Checker
} = (*Bridge)(nil)

// New returns a bridge for settings that have been checked. It makes no request.
func New(c config.Matrix) *Bridge { return &Bridge{config: c} }

// Run implements bridges.Bridge. It fails only when no account can go on.
func (b *Bridge) Run(ctx context.Context, s bridges.Session) error {
	c := newConnection(b.config, s)
	b.running.Store(c)
	defer b.running.CompareAndSwap(c, nil)
	return c.run(ctx)
}

// Room implements bridges.Bridge. For a room that was upgraded, it reports the
// permissions of the one that replaced it, which is where Send would post.
func (b *Bridge) Room(_ context.Context, mind, room string) (bridges.Room, error) {
	a, r, err := b.seat(mind, room)
	if err != nil {
		return bridges.Room{}, err
	}
	a.mu.RLock()
	defer a.mu.RUnlock()
	described := a.describe(r, r.state)
	described.ID = room
	return described, nil
}

// Typing implements bridges.Typist.
func (b *Bridge) Typing(ctx context.Context, mind, room, _ string, typing bool) error {
	a, r, err := b.seat(mind, room)
	if err == nil {
		_, err = a.client.UserTyping(ctx, r.id, typing, typingShownFor)
	}
	return err
}

func (b *Bridge) account(mind string) (*account, error) {
	c := b.running.Load()
	if c == nil {
		return nil, errors.New("matrix: not connected")
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	if a := c.connected[mind]; a != nil {
		return a, nil
	}
	if _, ok := userOf(b.config, mind); !ok {
		return nil, fmt.Errorf("%w: %s has no account on this connection", bridges.ErrUndeliverable, mind)
	}
	return nil, fmt.Errorf("matrix: %s is not connected", mind)
}

// seat finds a Mind's account and its view of a room, following upgrades.
func (b *Bridge) seat(mind, name string) (*account, *room, error) {
	a, err := b.account(mind)
	if err != nil {
		return nil, nil, err
	}
	a.mu.RLock()
	defer a.mu.RUnlock()
	wanted := id.RoomID(strings.TrimPrefix(name, network))
	r := a.successor(wanted)
	if r == nil {
		r = a.rooms[wanted]
	}
	if r == nil {
		return nil, nil, fmt.Errorf("%w: %s is not in %s", bridges.ErrUndeliverable, mind, name)
	}
	return a, r, nil
}

// refused reports whether the homeserver turned a request down for good. The
// same statuses from a proxy in front of it may only mean that it is down.
func refused(err error) bool {
	var failure mautrix.HTTPError
	return errors.As(err, &failure) && failure.RespError != nil && finalStatus(err)
}

func finalStatus(err error) bool {
	var failure mautrix.HTTPError
	return errors.As(err, &failure) && slices.ContainsFunc(finalStatuses, failure.IsStatus)
}

var finalStatuses = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusRequestEntityTooLarge}

// askedDelay is how long the homeserver said to wait, if it did.
func askedDelay(err error) time.Duration {
	var failure mautrix.HTTPError
	if !errors.As(err, &failure) || failure.Response == nil {
		return 0
	}
	return retryafter.Parse(failure.Response.Header.Get("Retry-After"), 0)
}
