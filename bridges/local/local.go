// Package local is the network made of the terminal, the console and the HTTP API.
package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"minds/audience"
	"minds/bridges"
)

const (
	// Connection is the name of the one local connection, and of its community.
	Connection = "local"

	roomPrefix = "local:"
	// dmPrefix cannot be reached through a room's name.
	dmPrefix = "local-dm:"

	maxName = 100
)

// CheckName says why a person's or room's name cannot be used, if it cannot.
func CheckName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("is empty")
	case utf8.RuneCountInString(name) > maxName:
		return fmt.Errorf("is longer than %d characters", maxName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("holds a control character")
	}
	return nil
}

// Person is the local person of that name.
func Person(name string) bridges.Person {
	name = strings.TrimSpace(name)
	return bridges.Person{ID: roomPrefix + name, Name: name}
}

// RoomID is the id of the local room of that name.
func RoomID(name string) string { return roomPrefix + strings.TrimSpace(name) }

// Room is an open room in which the given Minds sit.
func Room(name string, minds []string) bridges.Room {
	return bridges.Room{
		ID:    RoomID(name),
		Name:  strings.TrimSpace(name),
		Place: audience.Place{Audience: audience.Community(Connection)},
		Minds: slices.Sorted(slices.Values(minds)),
	}
}

// DM is a local person's DM with a Mind.
func DM(name, mind string) bridges.Room {
	person := Person(name)
	return bridges.Room{
		ID:    dmPrefix + mind + "/" + person.Name,
		Place: audience.Place{Audience: audience.Direct(person.ID), Communities: []string{Connection}},
		Minds: []string{mind},
	}
}

// Bridge passes what a Mind says in a local room to the other Minds. People
// read it from the desk, where it is already committed.
type Bridge struct {
	session atomic.Pointer[bridges.Session]
}

var errStopped = errors.New("the local connection is not running")

// Run implements bridges.Bridge.
func (b *Bridge) Run(ctx context.Context, s bridges.Session) error {
	b.session.Store(&s)
	s.Report(nil)
	<-ctx.Done()
	return nil
}

// Room implements bridges.Bridge.
func (b *Bridge) Room(_ context.Context, mind, room string) (bridges.Room, error) {
	if name, ok := strings.CutPrefix(room, dmPrefix+mind+"/"); ok {
		return DM(name, mind), nil
	}
	s := b.session.Load()
	if s == nil {
		return bridges.Room{}, errStopped
	}
	var minds []string
	for _, p := range s.Profiles() {
		minds = append(minds, p.Mind)
	}
	return Room(strings.TrimPrefix(room, roomPrefix), minds), nil
}

// Split implements bridges.Bridge. Local messages have no length limit.
func (*Bridge) Split(r bridges.Reply) []string { return []string{r.Text} }

// Send implements bridges.Bridge. A reply's id is its event id.
func (b *Bridge) Send(ctx context.Context, p bridges.Part) (string, error) {
	r := p.Reply
	if r.Notice || r.Reaction != "" {
		return r.ID, nil
	}
	s := b.session.Load()
	if s == nil {
		return "", errStopped
	}
	room, err := b.Room(ctx, r.Mind, r.Room)
	if err != nil {
		return "", err
	}
	sender := bridges.Person{ID: bridges.MindID(r.Mind), Name: r.Mind, Mind: r.Mind}
	for _, profile := range s.Profiles() {
		if profile.Mind == r.Mind {
			sender.Name = profile.Name
		}
	}
	return r.ID, s.Deliver(ctx, bridges.Delivery{
		Event: r.ID, Connection: Connection, Room: room, Sender: sender, Time: r.Time, Text: r.Text, Whole: true,
	}, room.Minds...)
}

// Find implements bridges.Bridge. Sending again is harmless, as deliveries are stored once.
func (*Bridge) Find(context.Context, bridges.Part) (string, error) { return "", nil }
