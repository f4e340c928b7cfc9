package bridges

import (
	"strings"
	"time"

	"minds/audience"
)

// Person is anyone who can speak in a room, Minds and other bots included.
type Person struct {
	// ID starts with the network: "matrix:@ada:example.org", "discord:80351", "local:Ada".
	// For a Mind of this host it is MindID(Mind), on every network.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Mind is set for a Mind of this host.
	Mind string `json:"mind,omitempty"`
	// Bot is set for any other program.
	Bot bool `json:"bot,omitempty"`
}

// MindID is the Person.ID of a Mind of this host.
func MindID(mind string) string { return "mind:" + mind }

// IsMindID reports whether a Person.ID came from MindID.
func IsMindID(id string) bool { return strings.HasPrefix(id, MindID("")) }

// Human reports whether p is neither a Mind nor another bot.
func (p Person) Human() bool { return p.Mind == "" && !p.Bot }

// Room is a place to talk, as its permissions stand.
type Room struct {
	// ID starts with the network: "matrix:!abc:example.org", "discord:4411", "local:lobby".
	ID    string         `json:"id"`
	Name  string         `json:"name,omitempty"`
	Place audience.Place `json:"place"`
	// Minds are those of this host that sit in the room, sorted.
	Minds []string `json:"minds,omitempty"`
}

// Kind says what happened.
type Kind string

// The kinds of Delivery.
const (
	Message  Kind = ""
	Edit     Kind = "edit"     // Text replaces that of Target, if Sender wrote it
	Deletion Kind = "deletion" // Target is gone
	Reaction Kind = "reaction" // Text is an emoji that Sender put on Target
	// RoomChange reports Room as it now stands, and needs no Event. It is sent
	// when permissions change, and for each room once catching up is done.
	RoomChange Kind = "room"
)

// Delivery is one network event in the form that the rest of the host reads.
type Delivery struct {
	Kind Kind `json:"kind,omitempty"`
	// Event is unique within Room, and the same each time the event is seen.
	Event      string `json:"event"`
	Connection string `json:"connection"`
	Room       Room   `json:"room"`
	// Thread separates conversations within a room. It is empty for the main one.
	Thread string    `json:"thread,omitempty"`
	Sender Person    `json:"sender"`
	Time   time.Time `json:"time"`
	// Text is plain or Markdown, with mentions spelled as names.
	Text string `json:"text,omitempty"`
	// Mentions are those whom the network's own syntax tagged.
	Mentions    []Person     `json:"mentions,omitempty"`
	ReplyTo     *Quote       `json:"reply_to,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Target      string       `json:"target,omitempty"`

	// ContextOnly is never answered: backlog from before a Mind arrived, or a notice.
	ContextOnly bool `json:"context_only,omitempty"`
	// Late marks an event caught up on, when permissions may have changed since.
	Late bool `json:"late,omitempty"`
	// Whole says that no fragment follows, so the turn starts with no settling delay.
	Whole bool `json:"whole,omitempty"`
	// Handle is the bridge's own, and comes back in the Reply to this delivery.
	Handle string `json:"handle,omitempty"`
}

// Quote names the message that another one replies to. Sender is zero if unknown.
type Quote struct {
	Event  string `json:"event"`
	Sender Person `json:"sender"`
}

// Limits on what is fetched for a Mind to read. Larger files are only named.
const (
	MaxImageBytes    = 4 << 20
	MaxTextFileBytes = 32 << 10
	MaxFetchedFiles  = 4
)

// Attachment is a file sent with a message. Data is set only for PNG, JPEG,
// GIF or WebP images and text files within the limits.
type Attachment struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type,omitempty"`
	Data      []byte `json:"data,omitempty"`
}
