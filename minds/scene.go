package minds

import (
	"context"
	"slices"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/model"
	"minds/persona"
)

// scene is the Mind's own state, as far as one turn may see it.
type scene struct {
	known      map[string]acquaintance
	aliases    []string
	crystals   []persona.Crystal
	situations []persona.Situation
	plan       Plan
	tasks      []Task
	images     map[string][]model.Image
	// numbered holds the desk's items in the order that the prompt numbers them.
	numbered []Task
}

// setScene reads all that the prompt needs besides memory.
func (t *turn) setScene(ctx context.Context) error {
	if err := t.equip(ctx); err != nil {
		return err
	}
	s := scene{known: map[string]acquaintance{}, images: map[string][]model.Image{}}
	var senders []string
	for _, l := range t.batch {
		if l.Kind == Speech && !slices.Contains(senders, l.From.ID) {
			senders = append(senders, l.From.ID)
		}
	}
	choices, err := t.host.loadChoices(ctx, senders, nil)
	if err != nil {
		return err
	}
	err = t.space.Update(ctx, func(tx *desk.Tx) error {
		tx.Fetch(slices.Concat(prefixed(acquaintancePrefix, senders), prefixed(CrystalsPrefix, t.view), prefixed(situationPrefix, t.view), []string{planKey})...)
		for _, id := range senders {
			s.meet(tx, id, choices.people[id].Aliases, t.place.Audience.Kind() == audience.DM)
		}
		t.readSelf(tx, &s)
		for _, l := range t.batch {
			if l.Claim.Images {
				s.images[l.ID] = get[[]model.Image](tx, imagesPrefix+l.ID)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.tasks, err = listTasks(ctx, t.space)
	t.scene = s
	return err
}

// meet takes the closest of a person's linked identities for the bond. What is
// noted under those identities is drawn on only in a DM, so a room never learns of the link.
func (s *scene) meet(tx *desk.Tx, id string, aliases []string, dm bool) {
	s.known[id] = get[acquaintance](tx, acquaintancePrefix+id)
	for _, alias := range aliases {
		if other := get[acquaintance](tx, acquaintancePrefix+alias); other.Exchanges > s.known[id].Exchanges {
			s.known[id] = other
		}
	}
	if dm {
		s.aliases = append(s.aliases, aliases...)
	}
}

func (t *turn) readSelf(tx *desk.Tx, s *scene) {
	if t.state.Situation.Text != "" {
		s.situations = append(s.situations, t.state.Situation)
	}
	for _, seen := range t.view {
		s.crystals = append(s.crystals, get[[]persona.Crystal](tx, CrystalsPrefix+string(seen))...)
		if own := get[situation](tx, situationPrefix+string(seen)); own.Expires.After(t.now) {
			s.situations = append(s.situations, own.Situation)
			t.read = append(t.read, own.RestsOn...)
		}
	}
	if plan := get[Plan](tx, planKey); t.view.Sees(plan.Audience) && plan.Date == t.now.Format(time.DateOnly) {
		s.plan = plan
		t.read = append(t.read, plan.RestsOn...)
		if step, ok := plan.current(t.now); ok {
			s.situations = append(s.situations, persona.Situation{Text: step.Doing, Audience: plan.Audience, At: step.At})
		}
	}
}
