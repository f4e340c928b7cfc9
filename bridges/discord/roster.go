package discord

import (
	"maps"
	"slices"
	"time"

	"minds/bridges"
)

const (
	// rosterAge spares the host from reading every persona several times for each event.
	rosterAge    = time.Second
	longestLabel = 32
)

// roster is the host's Minds at one moment. It is never changed once built.
type roster struct {
	read     time.Time
	profiles map[string]bridges.Profile
	// labels open Minds' messages from a shared bot. They are all that tells
	// the Minds apart there, so namesakes show their ids as well.
	labels map[string]string
	// own are this connection's Minds, sorted.
	own []string
}

func (c *connection) roster() *roster {
	if r := c.lastRoster.Load(); r != nil && time.Since(r.read) < rosterAge {
		return r
	}
	r := &roster{read: time.Now(), profiles: map[string]bridges.Profile{}, labels: map[string]string{}}
	bearers := map[string]int{}
	for _, p := range c.session.Profiles() {
		r.profiles[p.Mind] = p
		bearers[truncate(p.Name, longestLabel)]++
	}
	for mind, p := range r.profiles {
		name := truncate(p.Name, longestLabel)
		if bearers[name] > 1 {
			name += " (" + truncate(mind, longestLabel) + ")"
		}
		r.labels[mind] = "**" + escape(bridges.Defuse(name)) + ":**"
	}
	r.own = only(slices.Sorted(maps.Keys(r.profiles)), c.cfg.Minds)
	c.lastRoster.Store(r)
	return r
}

// only narrows minds to those that a setting lists, if it lists any.
func only(minds, listed []string) []string {
	return slices.DeleteFunc(slices.Clone(minds), func(mind string) bool { return len(listed) > 0 && !slices.Contains(listed, mind) })
}

func (c *connection) minds() []string { return c.roster().own }

func (c *connection) profile(mind string) bridges.Profile {
	if p, ok := c.roster().profiles[mind]; ok {
		return p
	}
	return bridges.Profile{Mind: mind, Name: mind}
}
