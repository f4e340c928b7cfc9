package fakediscord

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"
)

func stamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format("2006-01-02T15:04:05.000000+00:00")
}

func bits(n int64) string { return strconv.FormatInt(n, 10) }

func (u *User) wire() object {
	return object{"id": u.ID, "username": handle(u.Name), "global_name": u.Name, "discriminator": "0", "avatar": nil, "bot": u.Token != ""}
}

func (r *role) wire() object {
	wire := object{"id": r.id, "name": r.name, "permissions": bits(r.permissions), "position": 0, "color": 0, "managed": r.bot != 0}
	if r.bot != 0 {
		wire["tags"] = object{"bot_id": r.bot}
	}
	return wire
}

func (s *Server) member(g *Guild, u *User) object {
	return object{"user": u.wire(), "roles": g.members[u.ID], "nick": nil, "joined_at": stamp(g.ID.time()), "flags": 0, "deaf": false, "mute": false}
}

func threadMember(c *Channel, user ID, joined time.Time) object {
	return object{"id": c.ID, "user_id": user, "join_timestamp": stamp(joined), "flags": 0}
}

// channel is c as viewer sees it, who may be nil.
func (s *Server) channel(c *Channel, viewer *User) object {
	wire := object{"id": c.ID, "type": c.kind, "last_message_id": nil}
	if len(c.messages) > 0 {
		wire["last_message_id"] = c.messages[len(c.messages)-1].ID
	}
	if c.kind == DM {
		for id := range c.members {
			if id != viewer.ID {
				wire["recipients"] = []object{s.users[id].wire()}
			}
		}
		return wire
	}
	wire["name"], wire["guild_id"], wire["parent_id"] = c.name, c.guild.ID, nil
	if c.parent != nil {
		wire["parent_id"] = c.parent.ID
	}
	if c.thread() {
		wire["owner_id"], wire["message_count"], wire["member_count"] = c.guild.ID, len(c.messages), len(c.members)
		wire["thread_metadata"] = object{"archived": c.archived, "locked": false, "auto_archive_duration": 60, "archive_timestamp": stamp(cmp.Or(c.archivedAt, c.ID.time()))}
		if viewer != nil && c.includes(viewer) {
			wire["member"] = threadMember(c, viewer.ID, c.members[viewer.ID])
		}
		return wire
	}
	overwrites := []object{}
	for _, o := range c.overwrites {
		kind := 0
		if s.users[o.ID] != nil {
			kind = 1
		}
		overwrites = append(overwrites, object{"id": o.ID, "type": kind, "allow": bits(o.Allow), "deny": bits(o.Deny)})
	}
	wire["position"], wire["permission_overwrites"] = 0, overwrites
	return wire
}

func (s *Server) channelsWhere(viewer *User, keep func(*Channel) bool) []object {
	list := []object{}
	for _, c := range sorted(s.channels) {
		if keep(c) {
			list = append(list, s.channel(c, viewer))
		}
	}
	return list
}

func (s *Server) guildChannels(g *Guild) []object {
	return s.channelsWhere(nil, func(c *Channel) bool { return c.guild == g && !c.thread() })
}

func (g *Guild) wire() object {
	var roles []object
	for _, r := range sorted(g.roles) {
		roles = append(roles, r.wire())
	}
	return object{"id": g.ID, "name": g.name, "owner_id": "1", "roles": roles}
}

// wholeGuild leaves out archived threads, and all members but the bot.
func (s *Server) wholeGuild(g *Guild, bot *User) object {
	wire := g.wire()
	wire["unavailable"], wire["member_count"] = false, len(g.members)
	wire["members"], wire["channels"] = []object{s.member(g, bot)}, s.guildChannels(g)
	wire["threads"] = s.channelsWhere(bot, func(c *Channel) bool { return c.guild == g && c.thread() && !c.archived && c.may(bot, View) })
	return wire
}

// message is m as history shows it to a bot, with or without the Message Content intent.
func (s *Server) message(m *Message, bot *User, content bool) object {
	mentions := []object{}
	for _, id := range m.Pinged {
		mentions = append(mentions, s.users[id].wire())
	}
	wire := object{
		"id": m.ID, "channel_id": m.channel.ID, "type": m.kind, "flags": 0, "tts": false, "pinned": false,
		"content": "", "attachments": []object{}, "embeds": []object{},
		"mentions": mentions, "mention_roles": []ID{}, "mention_everyone": m.PingedAll,
		"timestamp": stamp(m.ID.time()), "edited_timestamp": stamp(m.edited),
	}
	if m.Webhook != 0 {
		wire["webhook_id"] = m.Webhook
		wire["author"] = object{"id": m.Webhook, "username": m.Name, "discriminator": "0000", "avatar": nil, "bot": true}
	} else {
		wire["author"] = s.users[m.Author].wire()
	}
	if content || m.channel.kind == DM || m.Author == bot.ID || slices.Contains(m.Pinged, bot.ID) {
		wire["content"], wire["attachments"] = m.Content, append([]object{}, m.attachments...)
	}
	if m.ReplyTo != 0 {
		wire["message_reference"], wire["referenced_message"] = object{"channel_id": m.channel.ID, "message_id": m.ReplyTo}, nil
		if target := m.channel.find(m.ReplyTo); target != nil {
			alone := *target
			alone.ReplyTo = 0
			wire["referenced_message"] = s.message(&alone, bot, content)
		}
	}
	maps.Copy(wire, m.extra)
	return wire
}

// liveMessage adds what only the gateway tells.
func (s *Server) liveMessage(m *Message, x *session) object {
	wire := m.channel.located(s.message(m, x.bot, x.intents&intentContent != 0))
	if g := m.channel.guild; g != nil && m.Webhook == 0 {
		member := s.member(g, s.users[m.Author])
		delete(member, "user")
		wire["member"] = member
	}
	return wire
}

func (c *Channel) located(event object) object {
	if event["channel_id"] = c.ID; c.guild != nil {
		event["guild_id"] = c.guild.ID
	}
	return event
}
