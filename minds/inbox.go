package minds

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"minds/audience"
	"minds/bridges"
	"minds/bridges/local"
	"minds/desk"
	"minds/memory"
	"minds/minds/floor"
	"minds/model"
)

const (
	deliveriesPerCommit = 100
	// maxWaitingPerPerson is how many of one person's lines may wait in a
	// conversation. Past it, the oldest are only overheard.
	maxWaitingPerPerson = 50
	imagesPrefix        = "images/"
)

// sortInbox moves deliveries, in order, from the inbox into their
// conversations, where the floor marks those that the Mind should answer.
func (m *mind) sortInbox(ctx context.Context) error {
	m.sorter.Lock()
	defer m.sorter.Unlock()
	for {
		waiting, err := desk.Read[bridges.Delivery](ctx, m.space, inboxLog, "", deliveriesPerCommit)
		if err != nil || len(waiting) == 0 {
			return err
		}
		run := slices.IndexFunc(waiting, func(d desk.Item[bridges.Delivery]) bool { return isCommand(d.Value) })
		switch run {
		case 0:
			err = m.obey(ctx, waiting[0])
		case -1:
			err = m.file(ctx, waiting, false)
		default:
			err = m.file(ctx, waiting[:run], false)
		}
		if err != nil || run < 0 && len(waiting) < deliveriesPerCommit {
			return err
		}
	}
}

// fileAtOnce spares a delivery the inbox, and so a commit, if nothing is ahead of it. It reports whether it did.
func (m *mind) fileAtOnce(ctx context.Context, d bridges.Delivery, awaited bool) bool {
	if isCommand(d) || !m.sorter.TryLock() {
		return false
	}
	defer m.sorter.Unlock()
	ahead, err := m.host.Desk.Read(ctx, m.space.Name, inboxLog, "", 1)
	return err == nil && len(ahead) == 0 && m.file(ctx, []desk.Item[bridges.Delivery]{{Value: d}}, awaited) == nil
}

// filing is one commit's worth of sorting.
type filing struct {
	*mind
	tx               *desk.Tx
	choices          choices
	conversations    map[string]*Conversation
	lines            []memory.Record
	forgets, claimed bool
}

// file takes entries of the inbox, or with no ID, deliveries that have just come.
func (m *mind) file(ctx context.Context, deliveries []desk.Item[bridges.Delivery], awaited bool) error {
	var people, rooms []string
	for _, d := range deliveries {
		people, rooms = append(people, d.Value.Sender.ID), append(rooms, d.Value.Room.ID)
	}
	choices, err := m.host.loadChoices(ctx, people, rooms)
	if err != nil {
		return err
	}
	var f filing
	err = m.commit(ctx, func(tx *desk.Tx) error {
		f = filing{mind: m, tx: tx, choices: choices, conversations: map[string]*Conversation{}}
		for _, d := range deliveries {
			if d.ID != "" {
				tx.Remove(inboxLog, d.ID)
			} else if !acknowledge(tx, d.Value) {
				continue
			}
			if survive(func() { f.take(d.Value) }) {
				f.setAside(d.Value)
			}
		}
		f.change(memory.Change{})
		for _, c := range f.conversations {
			c.save(tx)
		}
		// The sender hears nothing before the turn's commit, which takes this one to the disk.
		if awaited && f.claimed {
			tx.Provisional()
		}
		return nil
	})
	if err != nil {
		return err
	}
	for name, c := range f.conversations {
		if c.firstWaiting() >= 0 {
			m.attend(name)
		}
	}
	if f.forgets {
		m.indexNow()
	}
	m.announce(ctx, topicSettled, "")
	return nil
}

// change stages a memory change after the lines filed so far.
func (f *filing) change(c memory.Change) {
	c.Put, f.lines, f.forgets = f.lines, nil, f.forgets || len(c.Forget) > 0
	memory.Write(f.tx, c)
}

func (f *filing) conversation(name string) *Conversation {
	if f.conversations[name] == nil {
		f.conversations[name] = getConversation(f.tx, name)
	}
	return f.conversations[name]
}

func (f *filing) take(d bridges.Delivery) {
	place := noteRoom(f.tx, d)
	optedOut := f.choices.people[d.Sender.ID].OptedOut
	switch {
	case d.Kind == bridges.Message:
		f.hear(d, place.Audience, optedOut)
	case d.Kind == bridges.Deletion:
		f.delete(d)
	case d.Kind == bridges.Edit && !optedOut:
		f.edit(d, place.Audience)
	case d.Kind == bridges.Reaction && !optedOut:
		f.react(d, place.Audience)
	}
}

// setAside keeps a delivery that cannot be filed from blocking those behind it.
func (f *filing) setAside(d bridges.Delivery) {
	id := LineID(d.Room.ID, d.Event)
	f.tx.Put(receiptPrefix+id, receipt{Problem: errFault.Error()})
	setAside(f.tx, id, Aside{Time: f.host.Now(), Room: d.Room.ID, Cause: errFault.Error()})
}

// target finds the line that an event became, and its conversation.
func (f *filing) target(d bridges.Delivery, event string) (string, receipt) {
	id, r := LineID(d.Room.ID, event), receipt{}
	if f.tx.Get(receiptPrefix+id, &r); r.Own != "" {
		id = r.Own
	}
	if r.Conversation == "" {
		r.Conversation = ConversationName(d.Room.ID, d.Thread)
	}
	return id, r
}

func (f *filing) hear(d bridges.Delivery, stamp audience.Audience, optedOut bool) {
	c := f.conversation(ConversationName(d.Room.ID, d.Thread))
	c.Connection, c.Room, c.Thread = d.Connection, d.Room.ID, d.Thread
	optedOut = optedOut || c.answersUnkept(d.Sender.Mind, f.host.Now())
	text, images := readAttachments(d)
	line := Line{ID: LineID(d.Room.ID, d.Event), From: d.Sender, Time: d.Time.UTC(), Text: text, Audience: stamp, Mentions: d.Mentions}
	if d.ReplyTo != nil {
		id, r := f.target(d, d.ReplyTo.Event)
		if line.ReplyTo = (&bridges.Quote{Event: id, Sender: d.ReplyTo.Sender}); r.Own != "" {
			line.ReplyTo.Sender = f.person()
		}
	}
	usable := text != "" && stamp.Kind() != audience.None && !memory.Forgotten(f.tx, line.ID)
	if usable {
		if speakers := f.decide(c, d, &line); optedOut && d.Sender.Mind == "" && d.Connection != local.Connection {
			// A local answer to them is never passed on, but a network shows it to every Mind.
			c.expectUnkept(without(speakers, f.id), f.host.Now())
		}
	}
	if line.Claim == nil {
		f.tx.Put(receiptPrefix+line.ID, receipt{Conversation: c.Name()})
	} else if line.Claim.Unkept = optedOut; len(images) > 0 {
		line.Claim.Images = true
		f.tx.Put(imagesPrefix+line.ID, images)
	}
	if !usable || optedOut && line.Claim == nil {
		return
	}
	if !optedOut {
		record := c.record(line)
		record.Trust = f.host.trust(line, acquaintance{})
		f.lines = append(f.lines, record)
	}
	if c.Lines = append(c.Lines, line); line.From.Human() {
		c.Unasked = 0
	}
	c.stemFlood(f.tx, line.From)
}

// decide puts the line before the floor, and gives it a claim if this Mind should answer.
// It returns all the Minds that the line is for.
func (f *filing) decide(c *Conversation, d bridges.Delivery, line *Line) []string {
	room, history := f.host.floorRoom(d.Room, d.Thread, f.host.mode(d.Room.ID, f.choices), d.Time), c.spoken()
	message := line.message()
	message.Text = d.Text
	decision := floor.Decide(room, history, message)
	line.Verdict = decision.Verdict
	order := slices.Index(decision.For, f.id)
	if order < 0 || d.ContextOnly || getState(f.tx).Paused {
		return decision.For
	}
	if ok, _ := floor.Pace(room, history, message, f.id); ok {
		f.claimed = true
		line.Claim = &Claim{
			Event: d.Event, Handle: d.Handle, Why: decision.Why, After: decision.For[:order], Heard: f.host.Now(), Whole: d.Whole,
		}
	}
	return decision.For
}

func (c *Conversation) stemFlood(tx *desk.Tx, sender bridges.Person) {
	var waiting []string
	for _, l := range c.Lines {
		if l.Claim != nil && l.From.ID == sender.ID {
			waiting = append(waiting, l.ID)
		}
	}
	if len(waiting) > maxWaitingPerPerson {
		c.release(tx, waiting[0], receipt{Problem: "too many messages from this sender were waiting, so this one was only overheard"})
	}
}

// readAttachments names each file after the message's text, with what a text file says.
func readAttachments(d bridges.Delivery) (string, []model.Image) {
	text := strings.TrimSpace(d.Text)
	var images []model.Image
	for _, file := range d.Attachments {
		name := model.Inline(file.Name)
		switch {
		case len(file.Data) == 0:
			text += fmt.Sprintf("\n[attached %s, not opened]", name)
		case strings.HasPrefix(file.MediaType, "image/"):
			text += fmt.Sprintf("\n[attached the picture %s]", name)
			images = append(images, model.Image{MediaType: file.MediaType, Data: file.Data})
		default:
			text += fmt.Sprintf("\n[attached %s, which reads:]\n%s", name, strings.ToValidUTF8(string(file.Data), "\uFFFD"))
		}
	}
	return strings.TrimSpace(text), images
}
