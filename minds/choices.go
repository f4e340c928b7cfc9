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
	personPrefix = "person/"
	modePrefix   = "mode/"
)

// choices are what people and operators have chosen from chat, for every Mind at once.
type choices struct {
	people map[string]personChoices
	modes  map[string]floor.Mode
}

type personChoices struct {
	OptedOut bool `json:"opted_out,omitempty"`
	// Aliases are the other identities that they have linked.
	Aliases []string `json:"aliases,omitempty"`
}

func (h *Host) loadChoices(ctx context.Context, people, rooms []string) (choices, error) {
	c := choices{people: map[string]personChoices{}, modes: map[string]floor.Mode{}}
	return c, h.common().Update(ctx, func(tx *desk.Tx) error {
		tx.Fetch(append(prefixed(personPrefix, people), prefixed(modePrefix, rooms)...)...)
		for _, id := range people {
			c.people[id] = get[personChoices](tx, personPrefix+id)
		}
		for _, id := range rooms {
			c.modes[id] = get[floor.Mode](tx, modePrefix+id)
		}
		return nil
	})
}

// Consents are people's opt-outs, links and standing shares, as one space holds them, by key.
type Consents struct {
	People  []desk.Item[personChoices] `json:"people,omitempty"`
	Sharing []desk.Item[string]        `json:"sharing,omitempty"`
}

// ReadConsents is called by a restore before it replaces a space.
func ReadConsents(ctx context.Context, space desk.Space) (Consents, error) {
	people, err := desk.List[personChoices](ctx, space, desk.Range{Prefix: personPrefix})
	sharing, also := desk.List[string](ctx, space, desk.Range{Prefix: sharingPrefix})
	return Consents{People: people, Sharing: sharing}, errors.Join(err, also)
}

// Narrow leaves a space with only the consents that both it and c give, since either may be the later.
func (c Consents) Narrow(tx *desk.Tx) {
	for _, other := range c.People {
		person := get[personChoices](tx, other.ID)
		person.OptedOut = person.OptedOut || other.Value.OptedOut
		person.Aliases = slices.DeleteFunc(person.Aliases, func(id string) bool { return !slices.Contains(other.Value.Aliases, id) })
		tx.Put(other.ID, person)
	}
	for _, other := range c.Sharing {
		if get[string](tx, other.ID) != other.Value {
			tx.Put(other.ID, "")
		}
	}
}

const (
	// unkeptAnswerWait is how long another Mind may take to answer, and unkeptPartsWait to post the rest of a long answer.
	unkeptAnswerWait = 10 * time.Minute
	unkeptPartsWait  = 5 * time.Second
)

// unkeptAnswer is a post to come that may repeat the words of someone who has opted out.
type unkeptAnswer struct {
	Mind  string    `json:"mind"`
	Until time.Time `json:"until"`
	Begun bool      `json:"begun,omitempty"`
}

func (c *Conversation) expectUnkept(minds []string, now time.Time) {
	c.Unkept = slices.Clone(c.Unkept[max(0, len(c.Unkept)-maxWaitingPerPerson):])
	for _, mind := range minds {
		c.Unkept = append(c.Unkept, unkeptAnswer{Mind: mind, Until: now.Add(unkeptAnswerWait)})
	}
}

// answersUnkept reports whether a post from a Mind is taken for such an answer.
func (c *Conversation) answersUnkept(mind string, now time.Time) bool {
	c.Unkept = slices.DeleteFunc(slices.Clone(c.Unkept), func(a unkeptAnswer) bool { return a.Until.Before(now) })
	if i := slices.IndexFunc(c.Unkept, func(a unkeptAnswer) bool { return a.Mind == mind && !a.Begun }); i >= 0 {
		c.Unkept[i] = unkeptAnswer{Mind: mind, Until: now.Add(unkeptPartsWait), Begun: true}
	}
	return slices.ContainsFunc(c.Unkept, func(a unkeptAnswer) bool { return a.Mind == mind })
}
