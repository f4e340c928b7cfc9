package discord

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"time"
)

// dispatch handles one gateway event on the reader's goroutine, without waiting.
func (c *connection) dispatch(kind string, data []byte) {
	defer survive()
	switch kind {
	case "READY":
		decoded(data, c.onReady)
	case "GUILD_CREATE":
		decoded(data, c.onGuild)
	case "GUILD_UPDATE":
		decoded(data, func(e guildData) { c.change(e.ID, func(g *guild) { g.update(e) }) })
	case "GUILD_DELETE":
		decoded(data, c.onGuildGone)
	case "GUILD_ROLE_CREATE", "GUILD_ROLE_UPDATE", "GUILD_ROLE_DELETE":
		decoded(data, c.onRole)
	case "GUILD_MEMBER_UPDATE":
		decoded(data, c.onMember)
	case "CHANNEL_CREATE", "CHANNEL_UPDATE", "THREAD_CREATE", "THREAD_UPDATE":
		decoded(data, func(e channel) { c.change(e.Guild, func(g *guild) { g.putChannel(e) }) })
	case "CHANNEL_DELETE", "THREAD_DELETE":
		decoded(data, func(e channel) { c.change(e.Guild, func(g *guild) { delete(g.channels, e.ID) }) })
	case "THREAD_LIST_SYNC":
		decoded(data, c.onThreadList)
	case "THREAD_MEMBER_UPDATE", "THREAD_MEMBERS_UPDATE":
		decoded(data, c.onThreadMembers)
	case "WEBHOOKS_UPDATE":
		c.webhooks.forget()
	case "MESSAGE_CREATE":
		decoded(data, c.onMessage)
	case "MESSAGE_UPDATE":
		decoded(data, c.onEdit)
	case "MESSAGE_DELETE", "MESSAGE_DELETE_BULK":
		decoded(data, c.onDeletion)
	case "MESSAGE_REACTION_ADD":
		decoded(data, c.onReaction)
	case "INTERACTION_CREATE":
		decoded(data, c.onInteraction)
	}
}

func decoded[T any](data []byte, handle func(T)) {
	var event T
	if err := json.Unmarshal(data, &event); err != nil {
		slog.Warn("a Discord event could not be read", "cause", err)
		return
	}
	handle(event)
}

// onReady starts afresh: nothing was replayed, so every room has to catch up.
func (c *connection) onReady(e struct{ Guilds []guildData }) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.guilds, c.dms, c.readyAt = map[snowflake]*guild{}, new(epoch), time.Now()
	for _, data := range e.Guilds {
		c.guilds[data.ID] = newGuild(data, c.self.Bot)
	}
	c.webhooks.forget()
	c.lanes.add(sweepLane, c.sweep)
}

func (c *connection) onGuild(data guildData) {
	g := newGuild(data, c.self.Bot)
	if !data.Unavailable {
		g.epoch = new(epoch)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	asOf := time.Now()
	if old := c.guilds[g.id]; old != nil {
		starting := asOf.Sub(c.readyAt) < guildsTimeout
		if starting {
			asOf = c.dialled // whoever saw the bot come online is owed an answer
		}
		if !starting || len(old.reported) > 0 { // otherwise READY's sweep is waiting for this guild
			c.sweepGuild(g.id)
		}
	}
	c.guilds[g.id] = g
	c.reconcile(g, asOf)
}

func (c *connection) onGuildGone(e guildData) {
	c.change(e.ID, func(g *guild) {
		if e.Unavailable {
			g.epoch = nil
			return
		}
		clear(g.channels)
		delete(c.guilds, e.ID)
		if g.epoch == nil {
			c.sweepGuild(g.id)
		}
	})
}

type roleEvent struct {
	Guild   snowflake `json:"guild_id"`
	Role    role      `json:"role"`
	Deleted string    `json:"role_id"`
}

func (c *connection) onRole(e roleEvent) {
	c.change(e.Guild, func(g *guild) {
		g.roles[e.Role.ID] = e.Role
		delete(g.roles, e.Deleted)
	})
}

type memberEvent struct {
	member
	Guild snowflake `json:"guild_id"`
}

func (c *connection) onMember(e memberEvent) {
	if e.User.ID == c.self.Bot {
		c.change(e.Guild, func(g *guild) { g.bot = e.member })
	}
}

// putChannel keeps the bot's membership, which an update to a thread leaves out.
func (g *guild) putChannel(ch channel) {
	if ch.Member == nil {
		ch.Member = g.channels[ch.ID].Member
	}
	g.channels[ch.ID] = ch
}

func (g *guild) setMembership(thread snowflake, m *threadMember) {
	if ch, ok := g.channels[thread]; ok {
		ch.Member = m
		g.channels[thread] = ch
	}
}

type threadList struct {
	Guild   snowflake      `json:"guild_id"`
	Threads []channel      `json:"threads"`
	Members []threadMember `json:"members"`
}

func (c *connection) onThreadList(e threadList) {
	c.change(e.Guild, func(g *guild) {
		for _, thread := range e.Threads {
			g.putChannel(thread)
		}
		for _, m := range e.Members {
			g.setMembership(m.Thread, &m)
		}
	})
}

type threadMembersEvent struct {
	threadMember
	Guild   snowflake      `json:"guild_id"`
	Added   []threadMember `json:"added_members"`
	Removed []snowflake    `json:"removed_member_ids"`
}

func (c *connection) onThreadMembers(e threadMembersEvent) {
	c.change(e.Guild, func(g *guild) {
		for _, m := range append(e.Added, e.threadMember) {
			if m.User == c.self.Bot {
				g.setMembership(e.Thread, &m)
			}
		}
		if slices.Contains(e.Removed, c.self.Bot) {
			g.setMembership(e.Thread, nil)
		}
	})
}

// inChannel queues work on a channel where Minds sit, to follow its catching
// up. live is the id of the new message that the work delivers, if any.
func (c *connection) inChannel(guild, id, live snowflake, work func(context.Context, *visit) error) {
	queue := func(at spot) {
		if !at.seated() {
			return
		}
		at.epoch.sawLive(id, live)
		c.lanes.add(at.room, func(ctx context.Context) error {
			v, err := c.enter(ctx, at)
			if err != nil {
				return err
			}
			return work(ctx, v)
		})
	}
	if at, ok := c.known(guild, id); ok {
		queue(at)
		return
	}
	c.lanes.add(id, func(ctx context.Context) error {
		at, err := c.locate(ctx, id)
		if err == nil {
			queue(at)
		}
		return err
	})
}

func (c *connection) onMessage(m message) {
	if m.talk() {
		c.inChannel(m.Guild, m.Channel, m.ID, func(ctx context.Context, v *visit) error { return v.receive(ctx, m, timing{}) })
	}
}

// onEdit passes over updates that are not edits, such as a link's preview arriving.
func (c *connection) onEdit(m message) {
	if m.talk() && m.revision() > 0 {
		c.inChannel(m.Guild, m.Channel, 0, func(ctx context.Context, v *visit) error { return v.edit(ctx, m, timing{}) })
	}
}

type deletionEvent struct {
	Guild   snowflake   `json:"guild_id"`
	Channel snowflake   `json:"channel_id"`
	One     snowflake   `json:"id"`
	Many    []snowflake `json:"ids"`
}

func (c *connection) onDeletion(e deletionEvent) {
	if e.One != 0 {
		e.Many = append(e.Many, e.One)
	}
	for _, id := range e.Many {
		c.inChannel(e.Guild, e.Channel, 0, func(ctx context.Context, v *visit) error { return v.remove(ctx, id, timing{}) })
	}
}

type reactionEvent struct {
	Guild   snowflake `json:"guild_id"`
	Channel snowflake `json:"channel_id"`
	Message snowflake `json:"message_id"`
	User    snowflake `json:"user_id"`
	Member  *member   `json:"member"`
	Emoji   struct {
		ID   snowflake `json:"id"`
		Name string    `json:"name"`
	} `json:"emoji"`
}

func (c *connection) onReaction(e reactionEvent) {
	if e.User != c.self.Bot {
		c.inChannel(e.Guild, e.Channel, 0, func(ctx context.Context, v *visit) error { return v.react(ctx, e) })
	}
}
