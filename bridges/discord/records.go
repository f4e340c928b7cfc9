package discord

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"minds/bridges"
)

// What a connection keeps on its desk: ids and names, never message text or tokens.
const (
	identityKey = "discord/identity"
	roomPrefix  = "discord/room/"
)

func roomKey(room snowflake) string      { return roomPrefix + room.String() }
func cursorPrefix(room snowflake) string { return "discord/cursor/" + room.String() + "/" }
func cursorKey(at spot) string           { return cursorPrefix(at.room) + at.channel.ID.String() }
func ownerKey(webhook snowflake) string  { return "discord/webhook/" + webhook.String() }

// roomRecord exists while Minds sit in a room.
type roomRecord struct {
	Guild snowflake `json:"guild,omitempty"`
	// Since is when they arrived. Messages up to it are context only.
	Since snowflake `json:"since"`
	// Minds is for a guild's room, and Parent for a private thread.
	Minds  []string  `json:"minds,omitempty"`
	Parent snowflake `json:"parent,omitempty"`
	// Person and Choices are for a DM.
	Person  bridges.Person `json:"person,omitzero"`
	Choices []choice       `json:"choices,omitempty"`
}

// recentMessages is how far back catching up notices edits and deletions.
const recentMessages = 50

// cursor is how far one channel, thread or DM has been delivered.
type cursor struct {
	// Floor and all before it are settled. Recent lists, in order, those seen since.
	Floor  snowflake `json:"floor"`
	Recent []seen    `json:"recent,omitempty"`
	// Speaker is the Mind that posted last.
	Speaker string `json:"speaker,omitempty"`
}

type seen struct {
	ID       snowflake `json:"id"`
	Revision int64     `json:"revision,omitempty"`
}

func (c *cursor) find(id snowflake) (int, bool) {
	return slices.BinarySearchFunc(c.Recent, id, func(s seen, id snowflake) int { return cmp.Compare(s.ID, id) })
}

func (c *cursor) passed(id snowflake) bool {
	_, recent := c.find(id)
	return recent || id <= c.Floor
}

func (c *cursor) add(m message) {
	if i, found := c.find(m.ID); !found {
		c.Recent = slices.Insert(c.Recent, i, seen{m.ID, m.revision()})
	}
	if len(c.Recent) > recentMessages {
		c.Floor, c.Recent = max(c.Floor, c.Recent[0].ID), c.Recent[1:]
	}
}

// visit is one job's dealings with one channel. Only jobs on the room's lane save anything.
type visit struct {
	*connection
	at      spot
	record  roomRecord
	cursor  cursor
	members map[[2]snowflake]*member
}

// open reads a room's record, or drafts that of a first arrival.
func (c *connection) open(ctx context.Context, at spot) (*visit, error) {
	v := &visit{connection: c, at: at, members: map[[2]snowflake]*member{}}
	found, err := c.session.Desk.Load(ctx, roomKey(at.room), &v.record)
	if err != nil || found {
		return v, err
	}
	v.record = roomRecord{Guild: at.guild, Since: lastIDAt(at.time)}
	switch {
	case at.guild == 0:
		return v, v.draftDM(ctx)
	case at.channel.private():
		return v, v.draftPrivateThread(ctx)
	}
	return v, nil
}

func (v *visit) draftDM(ctx context.Context) error {
	var ch channel
	if err := v.api.get(ctx, "/channels/"+v.at.room.String(), &ch); err != nil {
		return err
	}
	if ch.Type != discordgo.ChannelTypeDM || len(ch.Recipients) != 1 {
		return fmt.Errorf("%w: the channel is not a DM with one person", bridges.ErrUndeliverable)
	}
	v.record.Person, v.record.Since = personOf(ch.Recipients[0], nil), v.self.Since
	return nil
}

// draftPrivateThread dates the arrival just before the bot was added, since
// the mention that adds it is meant to be answered.
func (v *visit) draftPrivateThread(ctx context.Context) error {
	var parent roomRecord
	found, err := v.session.Desk.Load(ctx, roomKey(v.at.parent.ID), &parent)
	if v.record.Parent = v.at.parent.ID; found {
		v.record.Since = max(parent.Since, lastIDAt(v.at.channel.Member.Joined.Add(-2*time.Second)))
	}
	return err
}

func (v *visit) saveRecord(ctx context.Context) error {
	return v.session.Desk.Save(ctx, roomKey(v.at.room), v.record)
}

func (v *visit) saveCursor(ctx context.Context) error {
	return v.session.Desk.Save(ctx, cursorKey(v.at), v.cursor)
}

// member asks Discord, once per visit. It returns nil for someone who is not in the guild.
func (v *visit) member(ctx context.Context, guild, person snowflake) (*member, error) {
	key := [2]snowflake{guild, person}
	m, asked := v.members[key]
	if !asked {
		if err := unlessRefused(v.api.get(ctx, fmt.Sprintf("/guilds/%s/members/%s", guild, person), &m)); err != nil {
			return nil, err
		}
		v.members[key] = m
	}
	return m, nil
}
