package minds

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"minds/bridges"
	"minds/bridges/local"
	"minds/desk"
	"minds/internal/nap"
)

const healthKey = "host/health"

// connection is a bridge that this process runs.
type connection struct {
	*tenure
	host    *Host
	name    string
	bridge  bridges.Bridge
	sending trouble

	reporting sync.Mutex
	health    trouble
	published bool
}

// ConnectionHealth is how a connection last reported itself. Problem is empty while it works.
type ConnectionHealth struct {
	Name    string    `json:"name"`
	Problem string    `json:"problem"`
	Since   time.Time `json:"since,omitzero"`
}

func (h *Host) connectionSpaces() []string {
	var spaces []string
	for name := range h.Bridges {
		if h.joins(name) {
			spaces = append(spaces, desk.ConnectionSpace(name))
		}
	}
	return spaces
}

// joins reports whether this host runs a connection and answers there. A passing host joins no network.
func (h *Host) joins(connection string) bool {
	return h.Bridges[connection] != nil && (!h.Passing || connection == local.Connection)
}

func (h *Host) runConnection(t *tenure) {
	name := strings.TrimPrefix(t.space.Name, desk.ConnectionSpace(""))
	c := &connection{tenure: t, host: h, name: name, bridge: h.Bridges[name]}
	h.connections.put(name, c)
	defer h.connections.remove(name)

	// The bridge outlives the tenure's sends, which need it.
	running, stop := context.WithCancel(t.finishing)
	var bridge sync.WaitGroup
	bridge.Go(func() { c.stayConnected(running) })
	c.dispatchAll()
	<-t.open.Done()
	c.jobs.close()
	stop()
	bridge.Wait()
}

func (c *connection) stayConnected(ctx context.Context) {
	session := bridges.Session{Desk: c.space, Deliver: c.host.Deliver, Profiles: c.host.profiles, Report: c.report}
	c.publish(errors.New("connecting"))
	for wait := time.Second; ; wait = min(2*wait, time.Minute) {
		err := errors.New("the bridge failed through a fault in minds itself")
		survive(func() { err = c.bridge.Run(ctx, session) })
		if ctx.Err() != nil {
			return
		}
		c.report(err)
		if errors.Is(err, bridges.ErrFatal) || !nap.For(ctx, wait) {
			return
		}
	}
}

func (c *connection) report(err error) {
	c.reporting.Lock()
	defer c.reporting.Unlock()
	if c.health.note(c.open, err, "connection down", "connection", c.name) || !c.published {
		c.published = c.publish(err)
	}
}

// publish puts the connection's health where every process can read it.
func (c *connection) publish(err error) bool {
	health := ConnectionHealth{Name: c.name, Since: c.host.Now()}
	if err != nil {
		health.Problem = err.Error()
	}
	return c.host.Passing || c.space.Save(c.finishing, healthKey, health) == nil
}

// stillOwned asks a shared desk whether the lease holds, as this process may have been paused.
func (c *connection) stillOwned(ctx context.Context) error {
	if !c.host.Shared {
		return nil
	}
	return c.space.Save(ctx, "host/sending", true)
}

// dispatchAll finds the replies that no signal announced.
func (c *connection) dispatchAll() {
	c.jobs.kick("", func(<-chan struct{}) {
		for _, mind := range c.host.IDs() {
			if parcels, _ := c.parcels(mind); len(parcels) > 0 {
				c.dispatch(mind)
			}
		}
	})
}

// showTyping takes a signal's data, which is a conversation's name after "+" or "-".
func (c *connection) showTyping(mind, data string) {
	typist, ok := c.bridge.(bridges.Typist)
	if !ok || data == "" {
		return
	}
	room, thread, _ := strings.Cut(data[1:], " ")
	c.jobs.kick("typing\x00"+mind+data, func(<-chan struct{}) {
		ctx, cancel := context.WithTimeout(c.open, typingInterval)
		defer cancel()
		_ = typist.Typing(ctx, mind, room, thread, data[0] == '+')
	})
}

func (h *Host) profiles() []bridges.Profile {
	var profiles []bridges.Profile
	for _, id := range h.IDs() {
		if p, err := h.Personas.Get(id); err == nil {
			profiles = append(profiles, bridges.Profile{Mind: id, Name: p.Name, Avatar: h.Personas.Avatar(id)})
		}
	}
	return profiles
}
