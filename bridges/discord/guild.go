package discord

import (
	"slices"

	"github.com/bwmarrin/discordgo"

	"minds/audience"
	"minds/bridges"
)

// mayRead includes history, without which missed messages are lost and resent ones doubled.
const mayRead = discordgo.PermissionViewChannel | discordgo.PermissionReadMessageHistory

// guild is what decides who can read and write where in one server.
type guild struct {
	id, owner snowflake
	name      string
	roles     map[string]role
	channels  map[snowflake]channel
	bot       member
	// epoch is nil while Discord has not described the guild, or has lost touch with it.
	epoch *epoch
	// reported holds each room as the host last heard of it.
	reported map[snowflake]bridges.Room
}

func newGuild(data guildData, bot snowflake) *guild {
	g := &guild{id: data.ID, channels: map[snowflake]channel{}, reported: map[snowflake]bridges.Room{}}
	g.update(data)
	for _, ch := range slices.Concat(data.Channels, data.Threads) {
		g.channels[ch.ID] = ch
	}
	for _, m := range data.Members {
		if m.User.ID == bot {
			g.bot = m
		}
	}
	return g
}

func (g *guild) update(data guildData) {
	g.name, g.owner, g.roles = data.Name, data.Owner, map[string]role{}
	for _, r := range data.Roles {
		g.roles[r.ID] = r
	}
}

// permissions follows Discord's order: roles, then the overwrites for
// @everyone, for roles and for the member. A thread has those of its parent.
func (g *guild) permissions(ch channel, m member) int64 {
	everyone := g.id.String()
	granted := g.roles[everyone].Permissions
	for _, id := range m.Roles {
		granted |= g.roles[id].Permissions
	}
	if m.User.ID != 0 && m.User.ID == g.owner || granted&discordgo.PermissionAdministrator != 0 {
		return -1
	}
	for _, ids := range [][]string{{everyone}, m.Roles, {m.User.ID.String()}} {
		var allow, deny int64
		for _, overwrite := range ch.Overwrites {
			if slices.Contains(ids, overwrite.ID) {
				allow, deny = allow|overwrite.Allow, deny|overwrite.Deny
			}
		}
		granted = granted&^deny | allow
	}
	return granted
}

// open reports whether every member can read ch. An age limit shuts people out too.
func (g *guild) open(ch channel) bool {
	shutsOut := func(o discordgo.PermissionOverwrite) bool { return o.Deny&mayRead != 0 }
	return has(g.permissions(ch, member{}), mayRead) && !ch.NSFW && !slices.ContainsFunc(ch.Overwrites, shutsOut)
}

func (g *guild) place(room channel) audience.Place {
	if !room.private() && g.open(room) {
		return audience.Place{Audience: audience.Community(g.id.hostID())}
	}
	return closedPlace(g.id, room.ID)
}

func closedPlace(guild, room snowflake) audience.Place {
	return audience.Place{Audience: audience.Room(room.hostID()), Communities: []string{guild.hostID()}}
}

func has(granted, wanted int64) bool { return granted&wanted == wanted }
