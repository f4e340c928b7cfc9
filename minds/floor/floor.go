// Package floor decides, without a model, which Minds a message is for.
//
// It keeps no state and reads no clock, so Minds that hold the same
// conversation reach the same decision, in whichever process they run.
package floor

import (
	"time"

	"minds/bridges"
)

// Window is how many earlier lines the floor reads. More are ignored.
const Window = 100

// Mode is how readily Minds speak in a room. The zero value is Conversational.
type Mode string

// The modes of a room.
const (
	Addressed      Mode = "addressed"      // only when tagged, replied to or called by name
	Conversational Mode = "conversational" // also when an exchange goes on
	Lively         Mode = "lively"         // also when open talk suits a Mind
	Listen         Mode = "listen"         // never
)

// Room is the setting of one conversation.
type Room struct {
	Mode Mode
	// DM and Thread say what kind of conversation it is.
	DM, Thread bool
	// Minds are those present, in any order.
	Minds []Mind
}

// Mind is what the floor knows of a persona.
type Mind struct {
	ID, Name string
	Aliases  []string
	// Interests is free text, whose words are matched against open talk.
	Interests string
	// Extraversion and Agreeableness are from 0 to 1, where 0.5 is neutral.
	Extraversion, Agreeableness float64
}

// Message is something said in the conversation, by anyone.
type Message struct {
	ID       string
	Sender   bridges.Person
	Time     time.Time
	Text     string
	Mentions []bridges.Person
	ReplyTo  *bridges.Quote
}

// Line is an earlier message with the verdict that Decide gave it.
type Line struct {
	Message
	Verdict Verdict
}

// Verdict is what later decisions need to know of this one. It holds no
// message text, and is stored with the line.
type Verdict struct {
	// To holds the Person.ID of everyone spoken to, whether or not a Mind.
	To []string `json:"to,omitempty"`
}

// Decision says who should answer a message.
type Decision struct {
	// For holds Mind ids, in the order in which they should answer.
	For []string
	// Why is a short reason for people to read. It quotes names, but no other text.
	Why     string
	Verdict Verdict
}

// Decide says whom msg is for, before pacing. History is the conversation
// before msg, oldest first, the Minds' own lines included.
func Decide(room Room, history []Line, msg Message) Decision {
	d := Decision{Why: "for nobody"}
	for _, m := range room.Minds {
		if m.ID == msg.Sender.Mind || room.Mode == Listen {
			continue
		}
		if room.DM || addressed(m, msg) {
			d.For, d.Why = append(d.For, m.ID), "addressed"
			d.Verdict.To = append(d.Verdict.To, bridges.MindID(m.ID))
		}
	}
	return d
}
