package persona

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

// A mood loses moodRate of its distance from the baseline in each moodStep.
const (
	moodRate = 0.2
	moodStep = 10 * time.Minute
)

// PAD is a mood or a stimulus: pleasure, arousal and dominance, each from -1 to 1.
type PAD struct {
	Pleasure  float64 `json:"pleasure"`
	Arousal   float64 `json:"arousal"`
	Dominance float64 `json:"dominance"`
}

func clamp(x, low, high float64) float64 { return max(low, min(high, x)) }

func (p PAD) clamped() PAD {
	return PAD{clamp(p.Pleasure, -1, 1), clamp(p.Arousal, -1, 1), clamp(p.Dominance, -1, 1)}
}

func (p PAD) plus(share float64, q PAD) PAD {
	return PAD{p.Pleasure + share*q.Pleasure, p.Arousal + share*q.Arousal, p.Dominance + share*q.Dominance}
}

func (p PAD) toward(q PAD, share float64) PAD { return p.plus(share, q.plus(-1, p)) }

func (p PAD) distance(q PAD) float64 {
	d := p.plus(-1, q)
	return math.Hypot(math.Hypot(d.Pleasure, d.Arousal), d.Dominance)
}

type namedMood struct {
	name string
	at   PAD
}

// namedMoods lie closer to the centre than feelings do, since one turn moves a mood only part of the way.
var namedMoods = []namedMood{
	{"composed", PAD{0.1, 0, 0.1}},
	{"content", PAD{0.4, -0.1, 0.25}},
	{"calm", PAD{0.3, -0.35, 0.1}},
	{"cheerful", PAD{0.55, 0.1, 0.45}},
	{"joyful", PAD{0.85, 0.3, 0.45}},
	{"excited", PAD{0.6, 0.6, 0.4}},
	{"affectionate", PAD{0.7, -0.05, 0.05}},
	{"confident", PAD{0.25, 0, 0.65}},
	{"alert", PAD{0.3, 0.4, 0.15}},
	{"tense", PAD{0, 0.25, 0.1}},
	{"irritable", PAD{-0.15, 0.2, 0.4}},
	{"angry", PAD{-0.5, 0.6, 0.4}},
	{"uneasy", PAD{-0.15, 0.2, -0.15}},
	{"anxious", PAD{-0.45, 0.5, -0.35}},
	{"subdued", PAD{-0.05, -0.2, -0.05}},
	{"sad", PAD{-0.5, -0.2, -0.3}},
	{"bored", PAD{-0.25, -0.5, 0}},
}

// Label is the nearest named emotion.
func (p PAD) Label() string {
	return slices.MinFunc(namedMoods, func(a, b namedMood) int {
		return cmp.Compare(p.distance(a.at), p.distance(b.at))
	}).name
}

// Mood is how a Mind felt at one moment. The zero value is its baseline.
type Mood struct {
	PAD
	At time.Time `json:"at,omitzero"`
}

// Current is the mood once it has decayed until now.
func (m Mood) Current(o Ocean, now time.Time) PAD {
	if m.At.IsZero() {
		return o.Baseline()
	}
	steps := float64(max(0, now.Sub(m.At))) / float64(moodStep)
	return o.Baseline().toward(m.PAD, math.Pow(1-moodRate, steps))
}

// Stimulated is the mood after a stimulus.
func (m Mood) Stimulated(o Ocean, stimulus PAD, now time.Time) Mood {
	moved := m.Current(o, now).toward(stimulus.clamped(), o.Reactivity()).plus(0.1, o.Baseline())
	return Mood{moved.clamped(), now}
}

// After is the mood after an exchange. Neutral, or an unknown feeling, leaves it alone.
func (m Mood) After(o Ocean, felt Feeling, now time.Time) Mood {
	if effect := felt.effect(); effect.stimulus != (PAD{}) {
		return m.Stimulated(o, effect.stimulus, now)
	}
	return m
}

// Prose tells the Mind how it feels now.
func (m Mood) Prose(o Ocean, now time.Time) string {
	current, baseline := m.Current(o, now), o.Baseline()
	switch shift := current.distance(baseline); {
	case shift > 0.6:
		return "You feel thoroughly " + current.Label() + ", and it shows."
	case current.Pleasure < baseline.Pleasure-0.1 && current.Pleasure > 0:
		return "You feel " + current.Label() + ", though a little put out."
	default:
		return "You feel " + current.Label() + "."
	}
}

// Feeling is how an exchange felt, as a reply names it. Letter case does not matter.
type Feeling string

// Neutral is the feeling that changes nothing.
const Neutral Feeling = "neutral"

type effect struct {
	name     Feeling
	stimulus PAD
	favour   float64 // from -1 to 1; sorrow or worry on someone's behalf is not held against them
}

var effects = []effect{
	{name: Neutral},
	{"happy", PAD{0.8, 0.4, 0.4}, 0.8},
	{"amused", PAD{0.7, 0.4, 0.3}, 0.6},
	{"excited", PAD{0.7, 0.8, 0.4}, 0.6},
	{"curious", PAD{0.4, 0.5, 0.1}, 0.4},
	{"touched", PAD{0.8, 0, -0.1}, 1},
	{"calm", PAD{0.5, -0.5, 0.2}, 0.2},
	{"sad", PAD{-0.6, -0.3, -0.3}, 0},
	{"worried", PAD{-0.5, 0.5, -0.4}, 0},
	{"bored", PAD{-0.4, -0.6, -0.1}, -0.2},
	{"annoyed", PAD{-0.4, 0.3, 0.3}, -0.5},
	{"hurt", PAD{-0.7, 0.2, -0.5}, -0.8},
	{"angry", PAD{-0.7, 0.7, 0.4}, -1},
}

// Feelings lists what a reply may name, Neutral first.
func Feelings() []Feeling {
	names := make([]Feeling, len(effects))
	for i, e := range effects {
		names[i] = e.name
	}
	return names
}

func (f Feeling) effect() effect {
	name := Feeling(strings.ToLower(strings.TrimSpace(string(f))))
	return effects[max(0, slices.IndexFunc(effects, func(e effect) bool { return e.name == name }))]
}
