package discord

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"minds/bridges"
)

// timing says how an event reached us. The zero value is live, from the gateway.
type timing struct{ late, contextOnly bool }

// receive delivers a new message, and only then moves the cursor past it.
func (v *visit) receive(ctx context.Context, m message, when timing) error {
	if _, known := v.cursor.find(m.ID); known {
		return nil
	}
	p, heard, err := v.hear(ctx, &m)
	switch {
	case err != nil:
	case heard && v.at.guild == 0:
		err = v.receiveDM(ctx, m, p, when)
	case heard:
		err = v.deliverMessage(ctx, m, p, when, v.at.view.Minds)
	}
	if err != nil {
		return err
	}
	if v.cursor.add(m); p.sender.Mind != "" {
		v.cursor.Speaker = p.sender.Mind
	}
	return v.saveCursor(ctx)
}

// hear attributes a message, and reports whether it is talk from someone who may be heard.
func (v *visit) hear(ctx context.Context, m *message) (post, bool, error) {
	if !m.talk() {
		return post{}, false, nil
	}
	if v.at.guild != 0 && m.Member == nil && m.Webhook == 0 && m.Author.ID != v.self.Bot { // history has no roles or nicknames
		var err error
		if m.Member, err = v.member(ctx, v.at.guild, m.Author.ID); err != nil {
			return post{}, false, err
		}
	}
	p, err := v.attribute(ctx, *m)
	return p, err == nil && !p.notice && (p.sender.Mind != "" || v.admits(v.at, m.Author.ID, m.Member)), err
}

// admits applies the access lists in a guild. A DM's person is judged by their standing.
func (c *connection) admits(at spot, person snowflake, m *member) bool {
	var roles []string
	if m != nil {
		roles = m.Roles
	}
	return at.guild == 0 || c.cfg.Access.Admits(person.String(), roles, []string{at.guild.String()})
}

func (v *visit) deliverMessage(ctx context.Context, m message, p post, when timing, to []string) error {
	d, err := v.read(ctx, m, p, to)
	if err != nil {
		return err
	}
	if d.Attachments = v.attachments(ctx, m, when); d.Text == "" && len(d.Attachments) == 0 {
		return nil
	}
	return v.deliver(ctx, d, when, to)
}

// read turns a message for those Minds into a delivery, but for its room and attachments.
func (v *visit) read(ctx context.Context, m message, p post, minds []string) (bridges.Delivery, error) {
	d := bridges.Delivery{Event: m.ID.String(), Sender: p.sender, Time: m.ID.time(), Text: p.text}
	if m.Type == discordgo.MessageTypeReply && m.Reference.Message != 0 {
		d.ReplyTo = &bridges.Quote{Event: m.Reference.Message.String()}
		if m.Referenced != nil {
			quoted, err := v.attribute(ctx, *m.Referenced)
			if err != nil {
				return d, err
			}
			d.ReplyTo.Sender = quoted.sender
		}
	}
	if v.at.parent.forum() && m.ID == v.at.channel.ID {
		d.Text = v.at.channel.Name + "\n\n" + d.Text
	}
	for _, forward := range m.Snapshots {
		d.Text += "\n\nForwarded:\n> " + strings.ReplaceAll(forward.Message.Content, "\n", "\n> ")
	}
	d.Text = strings.TrimSpace(d.Text)
	err := v.spellMentions(ctx, &d, m, minds)
	return d, err
}

func (v *visit) attachments(ctx context.Context, m message, when timing) []bridges.Attachment {
	all := m.Attachments
	for _, forward := range m.Snapshots {
		all = append(all, forward.Message.Attachments...)
	}
	var files []bridges.File
	for _, a := range all {
		if when.contextOnly {
			a.URL = ""
		}
		files = append(files, v.api.file(a))
	}
	for _, sticker := range m.Stickers {
		files = append(files, bridges.File{Name: "sticker: " + sticker.Name})
	}
	return bridges.Fetch(ctx, files)
}

// deliver says where d happened, and hands it to the host.
func (v *visit) deliver(ctx context.Context, d bridges.Delivery, when timing, to []string) error {
	if len(to) == 0 {
		return nil
	}
	var err error
	if v.at.guild == 0 {
		var s standing
		s, err = v.standing(ctx)
		d.Room = v.dmRoom(s, to...)
	} else if d.Room, err = v.withPeers(ctx, v.at); when.late {
		d.Room.Place = v.latePlace()
	}
	if err != nil {
		return err
	}
	if d.Handle != "" {
		d.Room.Minds = to // other bots' Minds never see this bot's slash command, so none can answer for the room
	}
	d.Connection, d.Thread, d.Late, d.ContextOnly = v.cfg.Name, v.at.thread(), when.late, when.contextOnly
	return v.session.Deliver(ctx, d, to...)
}

// holders are the Minds that were given a message.
func (v *visit) holders(id snowflake) []string {
	if v.at.guild != 0 {
		return v.at.view.Minds
	}
	if mind := v.record.mindAt(id); mind != "" {
		return []string{mind}
	}
	return nil
}

// heeders are the holders of a message who still hear its room's people.
func (v *visit) heeders(ctx context.Context, id snowflake) ([]string, error) {
	if v.at.guild != 0 {
		return v.holders(id), nil
	}
	s, err := v.standing(ctx)
	if !s.offers(v.record.mindAt(id)) {
		return nil, err
	}
	return v.holders(id), err
}

func (v *visit) edit(ctx context.Context, m message, when timing) error {
	i, recent := v.cursor.find(m.ID)
	if recent && v.cursor.Recent[i].Revision >= m.revision() {
		return nil
	}
	p, heard, err := v.hear(ctx, &m)
	if err != nil || !heard {
		return err
	}
	to, err := v.heeders(ctx, m.ID)
	if err != nil {
		return err
	}
	d, err := v.read(ctx, m, p, to)
	if err != nil {
		return err
	}
	d.Kind, d.Target, d.Time = bridges.Edit, d.Event, m.Edited
	d.Event = fmt.Sprintf("%s/edit/%d", m.ID, m.revision())
	if err := v.deliver(ctx, d, when, to); err != nil || !recent {
		return err
	}
	v.cursor.Recent[i].Revision = m.revision()
	return v.saveCursor(ctx)
}

// remove delivers a deletion whoever made it, since Discord does not say.
func (v *visit) remove(ctx context.Context, id snowflake, when timing) error {
	d := bridges.Delivery{Kind: bridges.Deletion, Event: id.String() + "/deletion", Target: id.String(), Time: time.Now()}
	if err := v.deliver(ctx, d, when, v.holders(id)); err != nil {
		return err
	}
	i, recent := v.cursor.find(id)
	if !recent {
		return nil
	}
	v.cursor.Recent = append(v.cursor.Recent[:i], v.cursor.Recent[i+1:]...)
	return v.saveCursor(ctx)
}

func (v *visit) react(ctx context.Context, e reactionEvent) error {
	d := bridges.Delivery{Kind: bridges.Reaction, Target: e.Message.String(), Sender: v.record.Person, Text: e.Emoji.Name, Time: time.Now()}
	if e.Emoji.ID != 0 {
		d.Text = ":" + d.Text + ":"
	}
	if e.Member != nil {
		d.Sender = personOf(e.Member.User, e.Member)
	}
	if d.Sender.Bot {
		if _, ours, err := v.peerOf(ctx, e.User); ours || err != nil {
			return err
		}
	}
	d.Event = fmt.Sprintf("%s/reaction/%s/%s", e.Message, e.User, d.Text)
	to, err := v.heeders(ctx, e.Message)
	if err != nil || !v.admits(v.at, e.User, e.Member) {
		return err
	}
	return v.deliver(ctx, d, timing{}, to)
}
