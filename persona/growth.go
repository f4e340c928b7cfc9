package persona

import (
	"slices"
	"time"

	"minds/audience"
	"minds/model"
)

// CrystalKind says which part of a Mind a Crystal belongs to.
type CrystalKind string

// The kinds of Crystal.
const (
	FormativeMemory CrystalKind = "memory"
	LastingBond     CrystalKind = "bond"
	LearnedTrait    CrystalKind = "trait"
)

// Crystal is something that has become part of a Mind.
type Crystal struct {
	ID       string            `json:"id"`
	Kind     CrystalKind       `json:"kind"`
	Text     string            `json:"text"`
	About    string            `json:"about,omitempty"` // the id of the person in a bond
	Audience audience.Audience `json:"audience"`
	Sources  []string          `json:"sources"` // ids of the records that it rests on
	At       time.Time         `json:"at,omitzero"`
}

// Become renders the crystals that view may see, and returns those it used.
// When they exceed a positive budget of tokens, the newest are kept.
func Become(crystals []Crystal, view audience.View, budget int) (string, []Crystal) {
	visible := slices.DeleteFunc(slices.Clone(crystals), func(c Crystal) bool { return !view.Sees(c.Audience) })
	slices.SortStableFunc(visible, func(a, b Crystal) int { return b.At.Compare(a.At) })
	leads := map[CrystalKind]string{
		LearnedTrait:    "Time has changed you:",
		FormativeMemory: "These moments shaped you:",
		LastingBond:     "These people matter to you:",
	}
	var used []Crystal
	texts, spent := map[CrystalKind][]string{}, 0
	for _, c := range visible {
		text := sentence(model.Inline(c.Text))
		cost := model.EstimateTokens(text + " ")
		if len(texts[c.Kind]) == 0 {
			cost += model.EstimateTokens(leads[c.Kind] + "\n")
		}
		if text != "" && leads[c.Kind] != "" && (budget <= 0 || spent+cost <= budget) {
			used, texts[c.Kind], spent = append(used, c), append(texts[c.Kind], text), spent+cost
		}
	}
	var paragraphs []string
	for _, kind := range []CrystalKind{LearnedTrait, FormativeMemory, LastingBond} {
		slices.Reverse(texts[kind])
		paragraphs = append(paragraphs, led(leads[kind]+" ", join(" ", texts[kind]...)))
	}
	return join("\n", paragraphs...), used
}

// Situation replaces the situation in persona.yaml. One that a Mind set is
// stamped with an audience; one that the operator set holds everywhere.
type Situation struct {
	Text     string            `json:"text"`
	Audience audience.Audience `json:"audience,omitempty"`
	Operator bool              `json:"operator,omitempty"`
	At       time.Time         `json:"at,omitzero"`
}

// Changing renders the Mind's situation: the newest override that view may
// see, or else the one in persona.yaml. User is as for Steady.
func (p *Persona) Changing(user string, view audience.View, overrides ...Situation) string {
	var newest Situation
	for _, s := range overrides {
		if s.Text != "" && (s.Operator || view.Sees(s.Audience)) && !s.At.Before(newest.At) {
			newest = s
		}
	}
	if newest.Text != "" {
		return "Right now: " + sentence(shorten(model.Inline(newest.Text), situationTokens))
	}
	return shorten(p.expand(factsProse(p.Situation, "current "), user), situationTokens)
}

const situationTokens = 400
