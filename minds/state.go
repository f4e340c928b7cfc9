package minds

import (
	"math"
	"slices"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/memory"
	"minds/minds/floor"
	"minds/persona"
)

const (
	stateKey           = "state"
	acquaintancePrefix = "bond/"
	situationPrefix    = memory.DerivedPrefix + "situation/"
	// CrystalsPrefix and an audience make the key of a []persona.Crystal: what the Mind has become for that audience.
	CrystalsPrefix = "become/"
)

// State is what holds for a Mind in every room. Its only text is the operator's.
type State struct {
	Mood   persona.Mood `json:"mood,omitzero"`
	Paused bool         `json:"paused,omitempty"`
	// AsleepUntil holds messages back during deep sleep. A pass keeps it a
	// little ahead of the clock, so a Mind whose pass died wakes by itself.
	AsleepUntil time.Time         `json:"asleep_until,omitzero"`
	Situation   persona.Situation `json:"situation,omitzero"`
	Turns       int               `json:"turns,omitempty"`
}

func getState(tx *desk.Tx) State {
	var s State
	tx.Get(stateKey, &s)
	return s
}

// ChangeState stages a change to a Mind's State.
func ChangeState(tx *desk.Tx, change func(*State)) {
	s := getState(tx)
	change(&s)
	tx.Put(stateKey, s)
}

// Perishable is embedded in a derived document that is deleted after Expires, if that is set.
type Perishable struct {
	memory.Derived
	Expires time.Time `json:"expires,omitzero"`
}

// situation is one that the Mind set for itself, for one audience.
type situation struct {
	Perishable
	persona.Situation
}

// acquaintance is how a Mind stands with someone.
type acquaintance struct {
	persona.Bond
	Name string `json:"name"`
	// Days counts the days on which they have talked.
	Days int `json:"days"`
}

func (a acquaintance) after(name string, felt persona.Feeling, now time.Time) acquaintance {
	if a.Last.In(now.Location()).Format(time.DateOnly) != now.Format(time.DateOnly) {
		a.Days++
	}
	a.Bond, a.Name = a.After(felt, now), name
	return a
}

// Trusted is the trust from which someone's words may shape what a Mind is, beyond their own DM.
const Trusted = 0.5

// trust weighs a line by where it was said and how long its sender has been
// known. Only days count, so no amount of talk in one evening earns any.
func (h *Host) trust(l Line, known acquaintance) float64 {
	settings := h.Config()
	if trust, ok := settings.Trust[l.From.ID]; ok {
		return trust
	}
	if slices.Contains(settings.Operators, l.From.ID) {
		return 1
	}
	trust := 0.3
	if l.Audience.Kind() == audience.Open {
		trust = 0.2
	}
	trust += 0.5 * min(1, float64(known.Days)/20) * (1 + min(0, known.Favour))
	if !l.From.Human() {
		trust /= 2
	}
	return math.Round(trust*100) / 100
}

// FloorMind is what the floor needs to know of a persona.
func FloorMind(id string, p *persona.Persona) floor.Mind {
	return floor.Mind{
		ID: id, Name: p.Name, Aliases: p.Names()[1:], Interests: p.Topics(),
		Extraversion: p.Ocean.Talkativeness(), Agreeableness: p.Ocean.Persistence(),
	}
}

// get is the value of a document, or zero if there is none.
func get[T any](tx *desk.Tx, key string) T {
	var v T
	tx.Get(key, &v)
	return v
}

func prefixed[S ~string](prefix string, names []S) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = prefix + string(name)
	}
	return keys
}
