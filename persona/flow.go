package persona

import (
	"fmt"
	"strings"
	"time"

	"minds/audience"
	"minds/model"
)

const (
	freshEnergy    = 0.7
	energyHalfLife = time.Hour
	flowLifetime   = 3 * time.Hour // after this silence, a conversation starts afresh
)

// Course is what a Mind is inclined to do with a conversation.
type Course int

// The courses.
const (
	CarryOn Course = iota
	Redirect
	Rest
)

// Flow is one conversation's topic and energy. The zero value is a fresh start.
type Flow struct {
	Topic    string            `json:"topic,omitempty"`
	Audience audience.Audience `json:"audience,omitempty"` // of Topic
	Energy   float64           `json:"energy"`             // from 0 to 1
	At       time.Time         `json:"at,omitzero"`
}

// Exchange is what one turn adds to a Flow.
type Exchange struct {
	Audience audience.Audience
	Heard    string // what the others said
	Topic    string // as the reply named it; empty if unchanged
	Felt     Feeling
}

func (f Flow) over(now time.Time) bool { return now.Sub(f.At) > flowLifetime }

func (f Flow) energy(now time.Time) float64 {
	if f.over(now) {
		return freshEnergy
	}
	return f.Energy * remaining(now.Sub(f.At), energyHalfLife)
}

// After is the flow after an exchange. Full messages, questions, strong feeling
// and a new topic feed it; curt ones drain it.
func (f Flow) After(e Exchange, now time.Time) Flow {
	if f.Audience != e.Audience || f.over(now) {
		f = Flow{}
	}
	liveliness := 0.8*min(1, float64(model.EstimateTokens(e.Heard))/20) + 0.3*e.Felt.effect().stimulus.Arousal
	if strings.ContainsAny(e.Heard, "?？؟") {
		liveliness += 0.4
	}
	if topic := shorten(model.Inline(e.Topic), 24); topic != "" && !strings.EqualFold(topic, f.Topic) {
		f.Topic, liveliness = topic, liveliness+0.2
	}
	return Flow{f.Topic, e.Audience, clamp(0.65*f.energy(now)+0.35*liveliness, 0, 1), now}
}

// Course weighs the energy left against the temperament: an agreeable Mind
// follows for longer, and an open one changes the subject where another stops.
func (f Flow) Course(o Ocean, now time.Time) Course {
	switch energy := f.energy(now); {
	case energy >= 0.35+0.15*o.Restlessness()-0.25*o.Persistence():
		return CarryOn
	case energy >= 0.35*(1-o.Restlessness()):
		return Redirect
	default:
		return Rest
	}
}

// Prose tells the Mind where the conversation stands, or is empty if there is nothing to say.
func (f Flow) Prose(o Ocean, view audience.View, now time.Time) string {
	if f.over(now) || !view.Sees(f.Audience) {
		return ""
	}
	topic := ""
	if f.Topic != "" {
		topic = fmt.Sprintf("The talk has been about %q.", f.Topic)
	}
	return join(" ", topic, [...]string{
		Redirect: "The conversation is flagging; unless something new has come up, take it somewhere fresh.",
		Rest:     "The conversation is winding down; unless something new has come up, be brief and let it rest.",
	}[f.Course(o, now)])
}
