package minds

import (
	"strings"

	"minds/audience"
	"minds/bridges"
	"minds/memory"
	"minds/model"
)

// edit applies only under the line's own audience, or new words could be stamped wider than where they were typed.
func (f *filing) edit(d bridges.Delivery, stamp audience.Audience) {
	if strings.TrimSpace(d.Text) == "" {
		return
	}
	id, r := f.target(d, d.Target)
	c := f.conversation(r.Conversation)
	if i := c.index(id); i >= 0 && c.Lines[i].From.ID == d.Sender.ID && c.Lines[i].Audience == stamp {
		c.Lines[i].Text = d.Text
	}
	// The words that it takes out are forgotten, as if they had been deleted.
	unsaid := LineID(d.Room.ID, d.Event)
	f.change(memory.Change{
		Amend:  []memory.Amendment{{IDs: []string{id}, Text: &d.Text, Unsaid: unsaid, Author: d.Sender.ID, Within: stamp}},
		Forget: []string{unsaid},
	})
}

func (f *filing) delete(d bridges.Delivery) {
	id, r := f.target(d, d.Target)
	c := f.conversation(r.Conversation)
	i := c.index(id)
	if i < 0 || c.Lines[i].Kind == Speech {
		f.change(memory.Change{Forget: []string{id}})
	}
	c.remove(f.tx, id)
}

// react shows a reaction in the transcript if it is to one of the Mind's own lines.
func (f *filing) react(d bridges.Delivery, stamp audience.Audience) {
	id, r := f.target(d, d.Target)
	if r.Own == "" {
		return
	}
	line := Line{
		ID: LineID(d.Room.ID, d.Event), Kind: Reaction, From: d.Sender, Time: d.Time.UTC(), Audience: stamp,
		Text: model.Clip(d.Text, 12), ReplyTo: &bridges.Quote{Event: id, Sender: f.person()},
	}
	f.tx.Put(receiptPrefix+line.ID, receipt{Conversation: r.Conversation})
	c := f.conversation(r.Conversation)
	if c.Lines = append(c.Lines, line); line.From.Human() {
		c.Unasked = 0
	}
}
