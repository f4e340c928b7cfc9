package maintenance

import (
	"context"
	"fmt"
	"slices"

	"minds/memory"
	"minds/minds"
	"minds/persona"
)

const (
	// A Mind looks for what has become part of it after enoughLasting records of salience lasting, or one that is momentous.
	lasting, enoughLasting, momentous = 7, 3, 9
	lastingShown                      = 20
	// crystalsPerKind, in each audience, keeps all of them within the prompt's share.
	crystalsPerKind = 3
	crystalTokens   = 40
)

type crystalKind string

func (crystalKind) Enum() []string {
	return []string{string(persona.FormativeMemory), string(persona.LastingBond), string(persona.LearnedTrait)}
}

type growth struct {
	Changes few[growthStep] `json:"changes"`
}

type growthStep struct {
	Evidence numbers     `json:"evidence"`
	Kind     crystalKind `json:"kind"`
	Text     string      `json:"text"`
	Replaces int         `json:"replaces,omitempty"`
}

// crystallise turns what is lasting into persona state. The model is shown
// nothing that rests on the word of someone little known.
func (p *pass) crystallise(ctx context.Context) error {
	candidates := p.where(func(r *memory.Record) bool {
		return (r.Kind == memory.Note || r.Kind == memory.Insight) && r.Status == memory.Durable &&
			r.Trust >= minds.Trusted && r.Salience >= lasting && r.Time.After(p.marks[r.Audience].Crystallised)
	})
	for _, records := range byAudience(candidates) {
		if len(records) >= enoughLasting || slices.MinFunc(records, weightiestFirst).Salience >= momentous {
			if err := p.grow(ctx, records); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) grow(ctx context.Context, records []*memory.Record) error {
	within, newest := records[0].Audience, records[len(records)-1].Time
	var held []persona.Crystal
	if _, err := p.space.Load(ctx, minds.CrystalsPrefix+string(within), &held); err != nil {
		return err
	}
	c, err := p.newCall("crystallise", true)
	if err != nil {
		return err
	}
	if len(held) > 0 {
		c.title("What is already part of you")
	}
	for i, crystal := range held {
		fmt.Fprintf(c, "Part %d, a %s:\n", i+1, crystal.Kind)
		c.quote(crystal.Text)
		p.read = append(p.read, crystal.Sources...)
	}
	c.title("What has mattered lately")
	slices.SortFunc(records, weightiestFirst)
	c.listBest(records, lastingShown)
	return settle(ctx, p, c, func(answer growth) error {
		if err := answer.check(c, len(held)); err != nil {
			return err
		}
		now := slices.Clone(held)
		for _, step := range answer.Changes {
			if crystal, ok := p.newCrystal(c, step, held); ok {
				now = p.addCrystal(now, crystal, func(old persona.Crystal) bool { return step.Replaces > 0 && old.ID == held[step.Replaces-1].ID })
			}
		}
		p.mark(within, func(m *marks) { m.Crystallised = newest })
		return nil
	})
}

func (g growth) check(c *call, held int) error {
	for _, step := range g.Changes {
		if evidence, err := c.cited(step.Evidence...); err != nil {
			return err
		} else if len(evidence) == 0 || written(step.Text, crystalTokens) == "" {
			return invalid("a change lacks text or evidence")
		} else if step.Replaces < 0 || step.Replaces > held {
			return invalid("it replaces part %d, and was shown %d", step.Replaces, held)
		}
	}
	return nil
}

// newCrystal holds a proposal to the rules of identity. One that rests on
// other people's affairs must name one of them, so that what they said of
// themselves cannot turn into a fact about the Mind. A trait takes two records.
// It rests on its evidence, on whatever else it takes words from, and on what it revises.
func (p *pass) newCrystal(c *call, step growthStep, held []persona.Crystal) (persona.Crystal, bool) {
	evidence, _ := c.cited(step.Evidence...)
	crystal := persona.Crystal{
		ID: p.newID(), Kind: persona.CrystalKind(step.Kind), Text: written(step.Text, crystalTokens), Audience: evidence[0].Audience, At: p.now(),
	}
	others := slices.DeleteFunc(subjects(evidence), func(who memory.Person) bool { return who.ID == p.self().ID })
	named := slices.IndexFunc(others, func(who memory.Person) bool { return memory.Mentions(crystal.Text, who.Name) })
	if crystal.Kind == persona.LastingBond && named >= 0 {
		crystal.About = others[named].ID
	}
	seen := slices.Clone(c.shown)
	for _, old := range held {
		seen = append(seen, p.held(old.Sources)...)
	}
	crystal.Sources = distinct(idsOf(evidence), idsOf(lenders(crystal.Text, evidence, seen)))
	if step.Replaces > 0 {
		crystal.Sources = distinct(crystal.Sources, held[step.Replaces-1].Sources)
	}
	refused := len(others) > 0 && named < 0 || len(crystal.Sources) > maxSources ||
		crystal.Kind == persona.LastingBond && crystal.About == "" ||
		crystal.Kind == persona.LearnedTrait && len(evidence) < 2
	return crystal, !refused
}

// addCrystal sheds what the new one replaces, any other bond with its person, and then the oldest beyond the cap.
func (p *pass) addCrystal(held []persona.Crystal, crystal persona.Crystal, replaced func(persona.Crystal) bool) []persona.Crystal {
	if slices.ContainsFunc(held, func(old persona.Crystal) bool { return memory.SameWords(old.Text, crystal.Text) }) {
		return held
	}
	slices.SortStableFunc(held, func(a, b persona.Crystal) int { return b.At.Compare(a.At) })
	kept, ofKind := []persona.Crystal{crystal}, 1
	for _, old := range held {
		sameKind := old.Kind == crystal.Kind
		if replaced(old) || sameKind && (ofKind == crystalsPerKind || crystal.About != "" && old.About == crystal.About) {
			p.report(Change{Action: Shed, Audience: old.Audience, Detail: string(old.Kind), Removed: p.keepPassage(old)})
		} else if kept = append(kept, old); sameKind {
			ofKind++
		}
	}
	p.report(Change{Action: Crystallised, Audience: crystal.Audience, Detail: string(crystal.Kind), Added: p.keepPassage(crystal)})
	return kept
}

func (p *pass) keepPassage(c persona.Crystal) []Item {
	p.passages[c.ID] = passage{Perishable: restingOn(c.Sources...), Crystal: &c}
	return []Item{{c.ID, c.Text}}
}
