package minds

import (
	"context"
	"errors"
	"slices"
	"time"

	"minds/desk"
	"minds/minds/floor"
)

const (
	// quietSpell is how long a Mind of middling extraversion lets a room stay silent.
	quietSpell = 6 * time.Hour
	// maxIgnored is how many unanswered openings in a row end a Mind's initiative until a person speaks.
	maxIgnored = 3
	// A room is offered to one Mind at a time, and to another no sooner than openingGap later.
	openingGap    = time.Hour
	openingPrefix = "opening/"
)

// takeInitiative cues the Mind in each room that allows it and has been quiet for long enough.
func (m *mind) takeInitiative(ctx context.Context, now time.Time) error {
	var problems []error
	for id, room := range m.host.Config().Rooms {
		if room.Initiative && !m.settings().Quiet(now) {
			problems = append(problems, m.considerOpening(ctx, id, now))
		}
	}
	return errors.Join(problems...)
}

func (m *mind) considerOpening(ctx context.Context, id string, now time.Time) error {
	p, err := m.host.Personas.Get(m.id)
	if err != nil {
		return err
	}
	choices, err := m.host.loadChoices(ctx, nil, []string{id})
	if err != nil || m.host.mode(id, choices) == floor.Listen {
		return err
	}
	if a, err := m.host.allowance(ctx, m.id, nil); err != nil || a.near() {
		return err
	}
	due := func(tx *desk.Tx) bool {
		c := getConversation(tx, id)
		if len(c.Lines) == 0 || c.firstWaiting() >= 0 || !slices.Contains(get[KnownRoom](tx, roomPrefix+id).Minds, m.id) {
			return false
		}
		ignored := max(c.Unasked, c.openingsIgnored())
		spell := time.Duration(float64(quietSpell)*(1.5-p.Ocean.Talkativeness())) << min(ignored, maxIgnored)
		return ignored < maxIgnored && now.Sub(c.Lines[len(c.Lines)-1].Time) >= spell && now.Sub(c.Cued) >= spell
	}
	var open bool
	err = m.space.Update(ctx, func(tx *desk.Tx) error {
		open = due(tx)
		return nil
	})
	if open && err == nil {
		open, err = m.host.claimOpening(ctx, id, now)
	}
	if !open || err != nil {
		return err
	}
	return m.commit(ctx, func(tx *desk.Tx) error {
		if due(tx) {
			m.cue(tx, Task{ID: id + now.String(), Audience: get[KnownRoom](tx, roomPrefix+id).Place.Audience, Room: id},
				"Nobody has spoken for hours. If you have something worth starting a conversation with, say it. Otherwise stay silent.", "")
		}
		return nil
	})
}

// claimOpening keeps Minds whose quiet hours end together from all speaking at once.
func (h *Host) claimOpening(ctx context.Context, room string, now time.Time) (claimed bool, err error) {
	err = h.common().Update(ctx, func(tx *desk.Tx) error {
		if claimed = now.Sub(get[time.Time](tx, openingPrefix+room)).Abs() >= openingGap; claimed {
			tx.Put(openingPrefix+room, now)
		}
		return nil
	})
	return claimed, err
}

// openingsIgnored counts the times that any Mind has broken a silence since a person last spoke or reacted.
func (c *Conversation) openingsIgnored() int {
	count := 0
	for i := len(c.Lines) - 1; i > 0 && !c.Lines[i].From.Human(); i-- {
		if c.Lines[i].Time.Sub(c.Lines[i-1].Time) > time.Hour {
			count++
		}
	}
	return count
}
