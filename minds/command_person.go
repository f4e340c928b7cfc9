package minds

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"minds/desk"
	"minds/memory"
)

const (
	// codePrefix, with a hash of a one-time code, holds who asked for the code.
	codePrefix = "code/"
	codeLife   = 10 * time.Minute
	// codeLength gives 60 bits, which nobody can guess through a chat network in a code's life.
	codeLength = 12
)

type linkCode struct {
	Person  string    `json:"person"`
	Expires time.Time `json:"expires"`
}

func (c *command) optOut(ctx context.Context) (answer, error) {
	if strings.EqualFold(c.argument, "off") {
		return c.optIn(ctx)
	}
	// Every Mind in the room records it, or one could file the next message before the first had.
	return c.ifFirst("No Mind here will store anything of yours from now on. We'll still answer you, one message at a time. " +
		"`!forget everything` deletes what a Mind already has, and `!optin` undoes this."), c.setOptedOut(ctx, true)
}

func (c *command) optIn(ctx context.Context) (answer, error) {
	return c.ifFirst("We'll remember our conversations again."), c.setOptedOut(ctx, false)
}

func (c *command) setOptedOut(ctx context.Context, optedOut bool) error {
	return c.host.common().Update(ctx, func(tx *desk.Tx) error {
		for _, id := range c.identities {
			person := get[personChoices](tx, personPrefix+id)
			person.OptedOut = optedOut
			tx.Put(personPrefix+id, person)
		}
		return nil
	})
}

// link gives a code to one identity, and joins to it the identity that types the code.
func (c *command) link(ctx context.Context) (answer, error) {
	if strings.EqualFold(c.argument, "off") {
		return c.unlink(ctx)
	}
	if c.argument == "" {
		return c.offerCode(ctx)
	}
	key := codePrefix + memory.NewID(strings.ToUpper(strings.Trim(c.argument, "`")))
	var text string
	err := c.host.common().Update(ctx, func(tx *desk.Tx) error {
		code := get[linkCode](tx, key)
		tx.Delete(key)
		switch {
		case code.Expires.Before(c.host.Now()):
			if text = "That code is wrong, used or too old. `!link` gives a new one."; len(c.identities) > 1 {
				text += " You are linked with " + strings.Join(c.identities[1:], ", ") + "."
			}
		case !c.inDM():
			text = "Others could read that code here, so I've cancelled it. Get a new one, and type it in a private chat."
		case slices.Contains(c.identities, code.Person):
			text = "That code was this identity's own, and is now used. Get a new one, and type it from your other account."
		default:
			join(tx, c.Sender.ID, code.Person)
			text = "You are now linked with " + code.Person + ". What you tell a Mind in private as either, it knows in private with both. `!unlink` parts them."
		}
		return nil
	})
	return answer{text: text}, err
}

func (c *command) offerCode(ctx context.Context) (answer, error) {
	common, code, now := c.host.common(), rand.Text()[:codeLength], c.host.Now()
	earlier, err := desk.List[linkCode](ctx, common, desk.Range{Prefix: codePrefix})
	if err != nil {
		return answer{}, err
	}
	err = common.Update(ctx, func(tx *desk.Tx) error {
		for _, doc := range earlier {
			if doc.Value.Person == c.Sender.ID || doc.Value.Expires.Before(now) {
				tx.Delete(doc.ID)
			}
		}
		tx.Put(codePrefix+memory.NewID(code), linkCode{Person: c.Sender.ID, Expires: now.Add(codeLife)})
		return nil
	})
	return answer{text: "Within ten minutes, send `!link " + code + "` to a Mind in a private chat from your other account. " +
		"Give the code to nobody else: whoever uses it is taken for you."}, err
}

// join makes one person of two sets of identities. If either has opted out, all have.
func join(tx *desk.Tx, a, b string) {
	first, second := get[personChoices](tx, personPrefix+a), get[personChoices](tx, personPrefix+b)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat([]string{a, b}, first.Aliases, second.Aliases))))
	for _, id := range all {
		tx.Put(personPrefix+id, personChoices{OptedOut: first.OptedOut || second.OptedOut, Aliases: without(all, id)})
	}
}

func (c *command) unlink(ctx context.Context) (answer, error) {
	return answer{text: "This identity now stands alone."}, c.host.common().Update(ctx, func(tx *desk.Tx) error {
		own := get[personChoices](tx, personPrefix+c.Sender.ID)
		for _, id := range own.Aliases {
			other := get[personChoices](tx, personPrefix+id)
			other.Aliases = without(other.Aliases, c.Sender.ID)
			tx.Put(personPrefix+id, other)
		}
		own.Aliases = nil
		tx.Put(personPrefix+c.Sender.ID, own)
		return nil
	})
}

func without(ids []string, id string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(other string) bool { return other == id })
}
