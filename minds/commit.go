package minds

import (
	"context"
	"errors"
	"slices"
	"time"

	"minds/audience"
	"minds/bridges"
	"minds/desk"
	"minds/internal/nap"
	"minds/memory"
	"minds/minds/floor"
	"minds/model"
	"minds/persona"
)

// conclude is the turn's one commit. It consumes the batch and records the
// reply, the notes, the changes of state and the usage, or does none of it.
func (t *turn) conclude(ctx context.Context) error {
	t.reply.Say = t.ownWords(t.reply.Say)
	var c *Conversation
	var said string
	var windowMoved bool
	err := t.insist(ctx, func(tx *desk.Tx) error {
		c = getConversation(tx, t.conversation.Name())
		if err := t.checkStillTrue(tx, c); err != nil {
			return err
		}
		windowMoved = t.moveWindow(c)
		var change memory.Change
		outcome := t.speak(tx, c, &change)
		said = outcome.Reply
		if !t.unkept {
			t.remember(tx, &change)
			t.changeDesk(tx, c, &change)
			t.feel(tx, c)
		}
		for _, l := range t.batch {
			c.release(tx, l.ID, outcome)
		}
		c.save(tx)
		memory.Write(tx, change)
		t.trace(tx, nil)
		t.close(tx)
		return nil
	})
	if err == nil {
		t.follow(ctx, c, said, windowMoved)
	}
	return err
}

// insist tries a commit until the desk takes it, since giving up would cost another model call.
func (t *turn) insist(ctx context.Context, change func(*desk.Tx) error) error {
	for {
		err := t.commit(ctx, change)
		if err == nil || errors.Is(err, errStale) || errors.Is(err, memory.ErrForgotten) || errors.Is(err, desk.ErrFenced) || hopeless(err) {
			return err
		}
		t.answering.note(ctx, err, "an answer is waiting to be stored", "mind", t.id)
		if !nap.For(t.open, time.Second) {
			return err
		}
	}
}

// follow starts what a committed turn leads to, beyond the sending and indexing that its logs call for.
func (t *turn) follow(ctx context.Context, c *Conversation, said string, windowMoved bool) {
	t.moreWaiting = c.firstWaiting() >= 0
	t.announce(ctx, topicSettled, "")
	if said != "" {
		t.announce(ctx, topicSaid, said+" "+c.Name())
	}
	t.indexSoon()
	if len(t.reply.Desk)+len(t.requests) > 0 || t.settings().Plan != "" {
		t.wake(topicAgenda)
	}
	if windowMoved && t.host.Sleep != nil {
		t.summariseSoon(c.Name())
	}
}

// checkStillTrue fails if the prompt held something that has since been deleted or forgotten.
func (t *turn) checkStillTrue(tx *desk.Tx, c *Conversation) error {
	for _, l := range t.batch {
		// A line that no longer waits was deleted or has been answered, unless a flood pushed it out.
		if i := c.index(l.ID); (i < 0 || c.Lines[i].Claim == nil) && get[receipt](tx, receiptPrefix+l.ID).Problem == "" {
			return errStale
		}
	}
	if t.conversation.Summary.Text != "" && c.Summary.Text == "" {
		return errStale
	}
	return memory.Guard(tx, t.epoch, t.everythingRead())
}

func (t *turn) everythingRead() []string { return slices.Concat(t.read, t.sources, t.shown()) }

// moveWindow marks the lines that this prompt no longer showed.
func (t *turn) moveWindow(c *Conversation) (moved bool) {
	start := c.index(t.shown()[0])
	for i := range max(start, 0) {
		moved = moved || !c.Lines[i].Past
		c.Lines[i].Past = true
	}
	return moved
}

func (t *turn) newReply(purpose string) bridges.Reply {
	c, last := t.conversation, t.batch[len(t.batch)-1]
	r := bridges.Reply{
		ID: memory.NewID(purpose, t.id, t.work), Mind: t.id, Connection: c.Connection, Room: c.Room, Thread: c.Thread,
		Audience: t.place.Audience, Time: t.host.Now().UTC(), Answers: last.Claim.Event, Handle: last.Claim.Handle,
	}
	// The network's clock may be ahead of ours, and an answer never precedes what it answers.
	if !r.Time.After(last.Time) {
		r.Time = last.Time.Add(time.Millisecond)
	}
	return r
}

// speak stages the Mind's words for sending, and adds them to the conversation after the last line that it saw.
func (t *turn) speak(tx *desk.Tx, c *Conversation, change *memory.Change) (outcome receipt) {
	if reaction := emoji(t.reply.React); reaction != "" {
		outcome.Reply = t.postReaction(tx, reaction)
	}
	if t.reply.Say == "" {
		return outcome
	}
	r := t.newReply("reply")
	r.Text, r.People = t.reply.Say, t.nearby()
	r.Quote = r.Answers != "" && t.place.Audience.Kind() != audience.DM && c.index(t.batch[len(t.batch)-1].ID) < len(c.Lines)-1
	out := outgoing{Reply: r, Unkept: t.unkept, RestsOn: []string{r.ID}}
	post(tx, out)
	if t.unkept {
		return receipt{Reply: r.ID}
	}
	line := Line{ID: r.ID, From: t.person(), Time: r.Time, Text: r.Text, Audience: r.Audience}
	if answered := t.batch[len(t.batch)-1]; r.Quote {
		line.ReplyTo = &bridges.Quote{Event: answered.ID, Sender: answered.From}
	}
	at := len(c.Lines)
	if seen := c.index(t.fresh[len(t.fresh)-1].ID); seen >= 0 {
		at = seen + 1
	}
	before := Conversation{Room: c.Room, Thread: c.Thread, Lines: c.Lines[:at]}
	line.Verdict = floor.Decide(t.host.floorRoom(t.room.Room, c.Thread, "", t.batch[0].Time), before.spoken(), line.message()).Verdict
	record := before.record(line)
	record.Sources, record.Context = t.sources, t.context()
	change.Put = append(change.Put, record)
	c.Lines = slices.Insert(c.Lines, at, line)
	if outcome = (receipt{Reply: r.ID}); r.Audience.Kind() != audience.DM {
		outcome.Posted = t.host.Now()
	}
	return outcome
}

// postReaction returns the reaction's id, or "" if the batch ends in no event to put it on.
func (t *turn) postReaction(tx *desk.Tx, emoji string) string {
	r := t.newReply("reaction " + emoji)
	if r.Answers == "" {
		return ""
	}
	r.Reaction = emoji
	post(tx, outgoing{Reply: r, Unkept: true})
	return r.ID
}

// feel moves the Mind's mood, its bonds with the senders, and the conversation's energy.
func (t *turn) feel(tx *desk.Tx, c *Conversation) {
	felt, ocean := persona.Feeling(t.reply.Feeling), t.persona.Ocean
	ChangeState(tx, func(s *State) {
		s.Mood = s.Mood.After(ocean, felt, t.now)
		t.host.changeDay(tx, func(day *Day) { day.Moods[t.host.today().Hour()] = s.Mood.Current(ocean, t.now) })
	})
	heard, met := "", map[string]bool{}
	for _, l := range t.batch {
		if l.Kind != Speech {
			continue
		}
		if heard += l.Text + "\n"; !met[l.From.ID] {
			met[l.From.ID] = true
			key := acquaintancePrefix + l.From.ID
			tx.Put(key, get[acquaintance](tx, key).after(l.From.Name, felt, t.now))
		}
	}
	if t.onlyCues() {
		c.Unasked++
		return
	}
	topic := model.Clip(model.Inline(t.reply.Topic), 20)
	c.Flow = c.Flow.After(persona.Exchange{Audience: t.place.Audience, Heard: heard, Topic: topic, Felt: felt}, t.now)
}
