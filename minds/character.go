package minds

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"minds/desk"
	"minds/persona"
)

// Character is what a Mind has become, as against what its operator wrote.
type Character struct {
	Mood NamedMood `json:"mood"`
	// Baseline is where the mood settles.
	Baseline NamedMood `json:"baseline"`
	// Situation is the operator's, and Situations are those that the Mind set for itself.
	Situation  string              `json:"situation,omitempty"`
	Situations []persona.Situation `json:"situations"`
	Crystals   []persona.Crystal   `json:"crystals"`
	Plan       *Plan               `json:"plan,omitempty"`
}

// NamedMood is a mood with its nearest name.
type NamedMood struct {
	persona.PAD
	Name string `json:"name"`
}

func named(mood persona.PAD) NamedMood { return NamedMood{mood, mood.Label()} }

// Character reads a Mind's state across all audiences, so it is for the operator and never for a prompt.
func (h *Host) Character(ctx context.Context, mind string) (Character, error) {
	c, space, now := Character{Situations: []persona.Situation{}, Crystals: []persona.Crystal{}}, h.Space(mind), h.Now()
	p, err := h.Personas.Get(mind)
	if err != nil {
		return c, err
	}
	err = space.Update(ctx, func(tx *desk.Tx) error {
		state := getState(tx)
		c.Mood, c.Baseline, c.Situation = named(state.Mood.Current(p.Ocean, now)), named(p.Ocean.Baseline()), state.Situation.Text
		if plan := get[Plan](tx, planKey); plan.Date == now.In(h.Config().Mind(mind).Location()).Format(time.DateOnly) {
			c.Plan = &plan
		}
		return nil
	})
	if err != nil {
		return c, err
	}
	situations, err := desk.List[situation](ctx, space, desk.Range{Prefix: situationPrefix})
	if err != nil {
		return c, err
	}
	for _, own := range values(situations) {
		if own.Expires.After(now) {
			c.Situations = append(c.Situations, own.Situation)
		}
	}
	crystals, err := desk.List[[]persona.Crystal](ctx, space, desk.Range{Prefix: CrystalsPrefix})
	c.Crystals = append(c.Crystals, slices.Concat(values(crystals)...)...)
	slices.SortStableFunc(c.Crystals, func(a, b persona.Crystal) int { return b.At.Compare(a.At) })
	return c, err
}

// RemoveCrystal takes something out of what a Mind has become. The memories that it rested on stay.
func (h *Host) RemoveCrystal(ctx context.Context, mind, id string) error {
	docs, err := desk.List[[]persona.Crystal](ctx, h.Space(mind), desk.Range{Prefix: CrystalsPrefix})
	if err != nil {
		return err
	}
	isIt := func(c persona.Crystal) bool { return c.ID == id }
	for _, doc := range docs {
		if slices.ContainsFunc(doc.Value, isIt) {
			return h.Space(mind).Update(ctx, func(tx *desk.Tx) error {
				tx.Put(doc.ID, slices.DeleteFunc(get[[]persona.Crystal](tx, doc.ID), isIt))
				return nil
			})
		}
	}
	return fmt.Errorf("%w: %s has no crystal %q", ErrNotFound, mind, id)
}

// Tie is how a Mind stands with one person or other Mind.
type Tie struct {
	persona.Bond
	ID       string           `json:"id"`
	Name     string           `json:"name"`
	Score    float64          `json:"score"`
	Standing persona.Standing `json:"standing"`
}

// Ties lists a Mind's bonds, the strongest first.
func (h *Host) Ties(ctx context.Context, mind string) ([]Tie, error) {
	docs, err := desk.List[acquaintance](ctx, h.Space(mind), desk.Range{Prefix: acquaintancePrefix})
	ties, now := make([]Tie, len(docs)), h.Now()
	for i, doc := range docs {
		bond := doc.Value.Bond
		ties[i] = Tie{bond, strings.TrimPrefix(doc.ID, acquaintancePrefix), doc.Value.Name, bond.Score(now), bond.Standing(now)}
	}
	slices.SortStableFunc(ties, func(a, b Tie) int { return cmp.Compare(b.Score, a.Score) })
	return ties, err
}
