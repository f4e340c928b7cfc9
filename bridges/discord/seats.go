package discord

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"minds/bridges"
	"minds/config"
)

// spot is a channel, thread or DM as it stood at one moment.
type spot struct {
	guild   snowflake // 0 for a DM
	room    snowflake // the parent of a public thread, else the channel itself
	channel channel
	parent  channel // the parent of any thread, else the channel itself
	granted int64   // the bot's permissions
	// view is the room with this connection's Minds. It is empty for a DM.
	view  bridges.Room
	epoch *epoch
	time  time.Time
}

func (s spot) seated() bool { return s.guild == 0 || len(s.view.Minds) > 0 }

func (s spot) thread() string {
	if s.channel.ID == s.room {
		return ""
	}
	return s.channel.ID.String()
}

func (s spot) writable() bool {
	if s.channel.thread() {
		return has(s.granted, discordgo.PermissionSendMessagesInThreads)
	}
	return s.guild == 0 || !s.channel.forum() && has(s.granted, discordgo.PermissionSendMessages)
}

// entryFor finds the narrowest of the operator's entries that covers a channel.
func entryFor(cfg config.Discord, guild snowflake, ch channel) (config.DiscordRoom, bool) {
	for _, id := range []snowflake{ch.ID, ch.Parent, guild} {
		if i := slices.IndexFunc(cfg.Rooms, func(r config.DiscordRoom) bool { return parseID(r.ID) == id }); i >= 0 {
			return cfg.Rooms[i], ch.holdsTalk()
		}
	}
	return config.DiscordRoom{}, false
}

// spotIn describes a guild's channel, in which some of minds may sit. The caller holds mu.
func (c *connection) spotIn(g *guild, ch channel, minds []string) spot {
	at := spot{guild: g.id, channel: ch, parent: ch, epoch: g.epoch, time: time.Now()}
	room := ch
	if ch.thread() {
		if at.parent = g.channels[ch.Parent]; !ch.private() {
			room = at.parent
		}
	}
	at.room, at.granted = room.ID, g.permissions(at.parent, g.bot)
	at.view = bridges.Room{ID: room.ID.hostID(), Name: "#" + room.Name, Place: g.place(room)}
	entry, listed := entryFor(c.cfg, g.id, at.parent)
	if listed && at.parent.ID != 0 && has(at.granted, mayRead) && (!ch.private() || ch.Member != nil) {
		at.view.Minds = only(minds, entry.Minds)
	}
	return at
}

// known describes a channel as it is now, if it is a DM or the gateway has told of it.
func (c *connection) known(guild, id snowflake) (spot, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if guild == 0 {
		dm := channel{ID: id, Type: discordgo.ChannelTypeDM}
		return spot{room: id, channel: dm, parent: dm, epoch: c.dms, time: time.Now()}, true
	}
	g := c.guilds[guild]
	if g == nil || g.epoch == nil {
		return spot{}, false
	}
	ch, ok := g.channels[id]
	return c.spotIn(g, ch, c.minds()), ok
}

// locate describes any channel, asking Discord about those that the gateway
// leaves out, such as archived threads.
func (c *connection) locate(ctx context.Context, id snowflake) (spot, error) {
	guild, found := c.guildOf(id)
	if !found {
		var err error
		if guild, err = c.discover(ctx, id); err != nil {
			return spot{}, err
		}
	}
	at, ok := c.known(guild, id)
	if !ok {
		return at, errNotReady
	}
	return at, nil
}

func (c *connection) guildOf(id snowflake) (snowflake, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, g := range c.guilds {
		if _, ok := g.channels[id]; ok {
			return g.id, true
		}
	}
	return 0, false
}

// discover returns a channel's guild, or 0 for a DM.
func (c *connection) discover(ctx context.Context, id snowflake) (snowflake, error) {
	var record roomRecord
	if found, err := c.session.Desk.Load(ctx, roomKey(id), &record); err != nil || found && record.Guild == 0 {
		return 0, err
	}
	var ch channel
	if err := c.api.get(ctx, "/channels/"+id.String(), &ch); err != nil {
		return 0, err
	}
	if ch.thread() {
		c.change(ch.Guild, func(g *guild) { g.channels[id] = ch })
	}
	return ch.Guild, nil
}

// seat locates a conversation that the host names, and checks that the Mind sits there.
func (b *Bridge) seat(ctx context.Context, mind, room, thread string) (*connection, spot, error) {
	c, err := b.connected()
	if err != nil {
		return nil, spot{}, err
	}
	id := parseID(room)
	if thread != "" {
		id = parseID(thread)
	}
	if id == 0 || !strings.HasPrefix(room, idPrefix) {
		return nil, spot{}, fmt.Errorf("%w: %q is not a Discord channel", bridges.ErrUndeliverable, room)
	}
	at, err := c.locate(ctx, id)
	if err == nil && (at.room != parseID(room) || at.guild != 0 && !slices.Contains(at.view.Minds, mind)) {
		err = errNoSeat
	}
	return c, at, err
}

// change edits a guild, and tells the host of each room that this changes.
func (c *connection) change(id snowflake, edit func(*guild)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if g := c.guilds[id]; g != nil {
		edit(g)
		c.reconcile(g, time.Now())
	}
}

// reconcile queues a report of each room that is new, changed or gone. The caller holds mu.
func (c *connection) reconcile(g *guild, asOf time.Time) {
	if g.epoch == nil {
		return
	}
	minds, now := c.minds(), map[snowflake]bridges.Room{}
	for _, ch := range g.channels {
		if ch.thread() && !ch.private() {
			continue
		}
		if at := c.spotIn(g, ch, minds); at.seated() {
			at.time = asOf
			if now[ch.ID] = at.view; !reflect.DeepEqual(at.view, g.reported[ch.ID]) {
				c.lanes.add(at.room, func(ctx context.Context) error { return c.announce(ctx, at) })
			}
		}
	}
	for id := range g.reported {
		if _, still := now[id]; !still {
			g.forgetLive(id)
			c.lanes.add(id, func(ctx context.Context) error { return c.leave(ctx, id) })
		}
	}
	g.reported = now
}
