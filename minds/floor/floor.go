// Package floor decides, without a model, which Minds a message is for.
//
// It keeps no state and reads no clock, so Minds that hold the same
// conversation reach the same decision, in whichever process they run.
package floor

import (
	"slices"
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
	// Called says that they were tagged, replied to or named, and not inferred.
	// With an empty To, it was someone whom the floor does not know.
	Called bool `json:"called,omitempty"`
	// Drawn says that nobody was spoken to, and To is a Mind that chose to join in.
	Drawn bool `json:"drawn,omitempty"`
	// Asks says that the line is a question.
	Asks bool `json:"asks,omitempty"`
}

// Decision says who should answer a message.
type Decision struct {
	// For holds Mind ids, in the order in which they should answer.
	For []string
	// Why is a short reason for people to read. It holds no message text.
	Why     string
	Verdict Verdict
}

// Decide says whom msg is for, before pacing. History is the conversation
// before msg, oldest first, the Minds' own lines included.
func Decide(room Room, history []Line, msg Message) Decision {
	return fitted.Decide(room, history, msg)
}

// Decide is the package's Decide under other weights, for fitting them.
func (w *Weights) Decide(room Room, history []Line, msg Message) Decision {
	s := newScene(room, history, msg)
	d := s.addressees(w)
	d.Verdict.Asks = s.text.asks
	for _, id := range d.Verdict.To {
		if p := s.person(id); p != nil && p.mind != nil {
			d.For = append(d.For, p.mind.ID)
		}
	}
	switch {
	case len(d.For) == 0:
	case room.Mode == Listen:
		d.For, d.Why = nil, d.Why+", but Minds only listen here"
	case room.Mode == Addressed && !d.Verdict.Called:
		d.For, d.Why = nil, d.Why+", but Minds answer only when addressed here"
	}
	return d
}

// addressees tries the evidence from the surest to the weakest.
func (s *scene) addressees(w *Weights) Decision {
	if d, ok := s.stated(); ok {
		return d
	}
	if d, ok := s.group(); ok {
		return d
	}
	d := s.partner(w)
	if named, ok := s.invited(d); ok {
		return named
	}
	if len(d.Verdict.To) > 0 {
		return d
	}
	if open, ok := s.volunteer(); ok {
		return open
	}
	return d
}

// spokenTo is the decision that the message is for those people, by inference.
func spokenTo(why string, people ...*person) Decision {
	d := Decision{Why: why}
	for _, p := range people {
		if !slices.Contains(d.Verdict.To, p.id) {
			d.Verdict.To = append(d.Verdict.To, p.id)
		}
	}
	return d
}

// called is the decision that the message itself says whom it is for.
func called(why string, people ...*person) Decision {
	d := spokenTo(why, people...)
	d.Verdict.Called = true
	return d
}
