package rig

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"minds/audience"
	"minds/bridges"
)

const (
	connection = "network"
	// partRunes is the network's limit on one message.
	partRunes = 2000
)

// Network is a chat network in memory, for what local rooms cannot show: closed
// rooms, changing permissions, edits, deletions and sends that fail.
type Network struct {
	rig *Rig

	mu    sync.Mutex
	rooms map[string]bridges.Room
	posts []Post
	// onSend may fail a send, before or after it has been posted.
	onSend func(p bridges.Part, post func()) error
}

// Post is something that a Mind has posted.
type Post struct {
	bridges.Part
	Event string
}

func newNetwork(r *Rig) *Network { return &Network{rig: r, rooms: map[string]bridges.Room{}} }

// Person is someone on the network.
func Person(name string) bridges.Person { return bridges.Person{ID: "discord:" + name, Name: name} }

// RoomID is the id of the network's room of that name.
func RoomID(name string) string { return "discord:" + name }

// Open is the place of a community's open rooms.
func Open(community string) audience.Place {
	return audience.Place{Audience: audience.Community("discord:" + community)}
}

// Closed is the place of a closed room, in some communities.
func Closed(room string, communities ...string) audience.Place {
	return audience.Place{Audience: audience.Room(RoomID(room)), Communities: ids(communities)}
}

// Direct is the place of a person's DM, and they are in some communities.
func Direct(person string, communities ...string) audience.Place {
	return audience.Place{Audience: audience.Direct(Person(person).ID), Communities: ids(communities)}
}

func ids(names []string) []string {
	var all []string
	for _, name := range names {
		all = append(all, "discord:"+name)
	}
	return all
}

// SetQuietly makes or changes a room without telling the host, as when it is not running. With no Minds named, all sit there.
func (n *Network) SetQuietly(name string, place audience.Place, minds ...string) {
	if len(minds) == 0 {
		minds = n.rig.Host.IDs()
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.rooms[RoomID(name)] = bridges.Room{ID: RoomID(name), Name: name, Place: place, Minds: minds}
}

// Set makes or changes a room, and tells the host.
func (n *Network) Set(name string, place audience.Place, minds ...string) {
	n.rig.T.Helper()
	n.SetQuietly(name, place, minds...)
	n.Deliver(name, bridges.Delivery{Kind: bridges.RoomChange})
}

// Deliver fills in a delivery's room, time and event id, hands it to the room's Minds, and returns that id.
func (n *Network) Deliver(room string, d bridges.Delivery) string {
	n.rig.T.Helper()
	d.Room, _ = n.Room(n.rig.T.Context(), "", RoomID(room))
	if d.Connection, d.Time = connection, n.rig.Now(); d.Event == "" {
		d.Event = n.rig.nextEvent()
	}
	Must(n.rig.T, n.rig.Host.Deliver(n.rig.T.Context(), d, d.Room.Minds...))
	return d.Event
}

// Say delivers a whole message, waits for the host to settle, and returns the message's event id.
func (n *Network) Say(from, room, text string) string {
	n.rig.T.Helper()
	event := n.Deliver(room, bridges.Delivery{Sender: Person(from), Text: text, Whole: true})
	n.rig.Settle()
	return event
}

// Posts returns all that Minds have posted, oldest first.
func (n *Network) Posts() []Post {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.posts)
}

// LastPost is the text of the latest post, or empty.
func (n *Network) LastPost() string {
	posts := n.Posts()
	if len(posts) == 0 {
		return ""
	}
	return posts[len(posts)-1].Text
}

// OnSend puts a function in the way of each send. It calls post to let the part reach the room.
func (n *Network) OnSend(intercept func(p bridges.Part, post func()) error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.onSend = intercept
}

// Run implements bridges.Bridge.
func (n *Network) Run(ctx context.Context, s bridges.Session) error {
	s.Report(nil)
	<-ctx.Done()
	return nil
}

// Room implements bridges.Bridge.
func (n *Network) Room(_ context.Context, _, room string) (bridges.Room, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.rooms[room], nil
}

// Split implements bridges.Bridge.
func (*Network) Split(r bridges.Reply) []string {
	var parts []string
	for part := range slices.Chunk([]rune(r.Text), partRunes) {
		parts = append(parts, string(part))
	}
	return parts
}

// Send implements bridges.Bridge. Like a webhook, it posts a part as often as it is asked to.
func (n *Network) Send(ctx context.Context, p bridges.Part) (event string, err error) {
	post := func() {
		n.mu.Lock()
		event = fmt.Sprintf("p%d", len(n.posts))
		n.posts = append(n.posts, Post{p, event})
		room := n.rooms[p.Reply.Room]
		n.mu.Unlock()
		if r := p.Reply; !r.Notice && r.Reaction == "" {
			sender := bridges.Person{ID: bridges.MindID(r.Mind), Mind: r.Mind, Name: strings.ToUpper(r.Mind[:1]) + r.Mind[1:]}
			err = n.rig.Host.Deliver(ctx, bridges.Delivery{
				Event: event, Connection: connection, Room: room, Thread: r.Thread, Sender: sender, Time: r.Time, Text: p.Text, Whole: true,
			}, room.Minds...)
		}
	}
	n.mu.Lock()
	intercept := n.onSend
	n.mu.Unlock()
	if intercept == nil {
		post()
	} else if failure := intercept(p, post); failure != nil {
		return "", failure
	}
	return event, err
}

// Find implements bridges.Bridge.
func (n *Network) Find(_ context.Context, p bridges.Part) (string, error) {
	for _, post := range n.Posts() {
		if post.Reply.ID == p.Reply.ID && post.Index == p.Index {
			return post.Event, nil
		}
	}
	return "", nil
}
