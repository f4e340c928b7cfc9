package minds

import (
	"context"
	"errors"
	"slices"
	"time"

	"minds/desk"
	"minds/memory"
	"minds/model"
)

// Aside is a message or reply that could not be dealt with. It holds no text.
type Aside struct {
	Time  time.Time `json:"time"`
	Room  string    `json:"room"`
	Cause string    `json:"cause"`
}

const (
	asidePrefix = memory.DerivedPrefix + "aside/"
	asideLife   = 7 * 24 * time.Hour
)

func setAside(tx *desk.Tx, id string, a Aside) {
	tx.Put(asidePrefix+id, struct {
		Perishable
		Aside
	}{Perishable{Expires: a.Time.Add(asideLife)}, a})
}

// pass ends a turn with no answer from the model. Stage says what its senders are told.
func (t *turn) pass(ctx context.Context, stage func(*desk.Tx, *Conversation) receipt) error {
	err := t.commit(ctx, func(tx *desk.Tx) error {
		c := getConversation(tx, t.conversation.Name())
		outcome := stage(tx, c)
		for _, l := range t.batch {
			c.release(tx, l.ID, outcome)
		}
		if t.onlyCues() {
			c.Unasked++
		}
		c.save(tx)
		t.close(tx)
		return nil
	})
	t.announce(ctx, topicSettled, "")
	return err
}

// setAside gives up on the oldest line of a batch, so that the next can be answered.
func (t *turn) setAside(ctx context.Context, cause error) error {
	t.take(t.batch[:1])
	return t.pass(ctx, func(tx *desk.Tx, c *Conversation) receipt {
		setAside(tx, t.work, Aside{Time: t.now, Room: t.conversation.Room, Cause: cause.Error()})
		if t.checkStillTrue(tx, c) == nil {
			t.trace(tx, cause)
		}
		if i := c.index(t.work); i >= 0 && errors.Is(cause, model.ErrRejected) {
			// Every later prompt that held the line would be rejected too.
			c.Lines[i].Past = true
			memory.Write(tx, memory.Change{Amend: []memory.Amendment{{IDs: []string{t.work}, Status: new(memory.Retired), Ended: t.now.UTC()}}})
		}
		t.postReaction(tx, "⚠️")
		return receipt{Problem: cause.Error()}
	})
}

// decline lets a batch pass without a model call. A cap that has been reached is announced once.
func (t *turn) decline(ctx context.Context) error {
	if !t.withheld {
		// Cues wait for a new day.
		t.take(slices.DeleteFunc(slices.Clone(t.batch), func(l Line) bool { return l.Kind == Cue }))
	}
	return t.pass(ctx, func(tx *desk.Tx, _ *Conversation) (outcome receipt) {
		if t.withheld {
			outcome.Problem = "more people can read the room than when this was said"
			setAside(tx, t.work, Aside{Time: t.now, Room: t.conversation.Room, Cause: outcome.Problem})
			return outcome
		}
		if t.allowance.spent == "" || t.onlyBots() {
			return outcome
		}
		r := t.newReply("cap")
		r.Notice, r.Text = true, "I've talked as much as I can for today. I'll be back tomorrow."
		outcome.Problem = "today's budget for this " + t.allowance.spent + " is spent"
		if t.allowance.spent != hostCap && t.allowance.spent != mindCap {
			r.Text = "I've talked with you as much as I can for today. Let's carry on tomorrow."
			outcome.Problem = "today's budget for this person is spent"
		}
		t.host.changeDay(tx, func(day *Day) {
			if told := t.allowance.spent + " " + t.conversation.Name(); !day.Told[told] {
				day.Told[told], outcome = true, receipt{Reply: r.ID}
				post(tx, outgoing{Reply: r, Unkept: true})
			}
		})
		return outcome
	})
}
