// Package bridges is the contract between chat networks and the host. Nothing
// past a Bridge knows which network a message came from.
package bridges

import (
	"context"
	"errors"
	"time"

	"minds/audience"
	"minds/desk"
)

var (
	// ErrUndeliverable means a send can never succeed, as when the Mind has left
	// the room. The reply is set aside. Any other error is retried.
	ErrUndeliverable = errors.New("the network refuses this message")
	// ErrFatal means that reconnecting cannot help until the operator acts. The
	// wrapping error says what to change.
	ErrFatal = errors.New("the connection needs the operator")
)

// Bridge is one configured connection to a network, for any number of Minds.
// The host calls the other methods only while Run is running, from many
// goroutines. Until the bridge is connected they fail, and are retried.
type Bridge interface {
	// Run connects and delivers events until ctx ends, reconnecting as needed.
	// Unless it fails with ErrFatal it is called again, here or in another
	// process, so all that must last is kept in Session.Desk.
	Run(ctx context.Context, s Session) error
	// Room reports a room's present permissions, as that Mind sees them.
	Room(ctx context.Context, mind, room string) (Room, error)
	// Split cuts a reply's text into parts that each fit one message. The same
	// reply always gives the same parts. It is not called for a reaction.
	Split(r Reply) []string
	// Send posts one part and returns its event id.
	Send(ctx context.Context, p Part) (event string, err error)
	// Find looks in the room's history for a part whose Send had no known
	// outcome. It returns "" if the part is not there.
	Find(ctx context.Context, p Part) (event string, err error)
}

// Typist is a Bridge that can show that a Mind is writing. The host repeats
// the call every few seconds while typing is true.
type Typist interface {
	Typing(ctx context.Context, mind, room, thread string, typing bool) error
}

// Checker is a Bridge that can try its settings without running, and without
// changing anything stored.
type Checker interface {
	Check(ctx context.Context) []Finding
}

// Finding is one line of `minds check`: a fact, or a problem with its cure.
type Finding struct {
	Text    string
	Problem bool
}

// Session is what the host lends to a running bridge.
type Session struct {
	// Desk is the connection's own space, fenced by its lease.
	Desk desk.Space
	// Deliver stores d for each of the given Minds, once per event id. A cursor
	// moves only after it returns nil. Minds' own posts are delivered too.
	Deliver func(ctx context.Context, d Delivery, to ...string) error
	// Profiles returns every Mind of the host, as it is now.
	Profiles func() []Profile
	// Report sets the connection's health: nil after each good sync or
	// heartbeat, else the cause and the cure.
	Report func(err error)
}

// Profile is how a Mind appears on a network.
type Profile struct {
	Mind, Name string
	// Avatar is the path of a picture file, or empty.
	Avatar string
}

// Reply is something that a Mind has committed to posting.
type Reply struct {
	// ID is unique, and at most 20 characters of [a-z0-9].
	ID         string `json:"id"`
	Mind       string `json:"mind"`
	Connection string `json:"connection"`
	Room       string `json:"room"`
	Thread     string `json:"thread,omitempty"`
	// Audience is the one that the text was written for.
	Audience audience.Audience `json:"audience"`
	Time     time.Time         `json:"time"`
	// Text is Markdown.
	Text string `json:"text,omitempty"`
	// Reaction makes this an emoji on the event Answers, in one part with no text.
	Reaction string `json:"reaction,omitempty"`
	// Answers is the event that the reply follows from, if any.
	Answers string `json:"answers,omitempty"`
	// Quote asks for Answers to be shown as replied to, since other talk came between.
	Quote bool `json:"quote,omitempty"`
	// People are those present. "@Name" of one of them becomes a real mention.
	People []Person `json:"people,omitempty"`
	// Notice marks the host's own words, such as the answer to a command.
	// Bridges never deliver their own notices back.
	Notice bool `json:"notice,omitempty"`
	// OnlyFor, a Person.ID, means that nobody else may see the reply. Outside
	// that person's DM it goes to a DM with them, or is ephemeral.
	OnlyFor string `json:"only_for,omitempty"`
	Handle  string `json:"handle,omitempty"`
}

// Part is one message of a reply.
type Part struct {
	Reply Reply
	Index int
	Text  string
	// Attempted is when Send was first called for this part.
	Attempted time.Time
	// Previous is the event id of this Mind's last known post in the room, or
	// empty. An identical text at or before it is not this part.
	Previous string
}
