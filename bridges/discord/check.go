package discord

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/bwmarrin/discordgo"

	"minds/bridges"
)

// contentFlags are the application's flags for the Message Content intent, before and after review.
const contentFlags = 1<<18 | 1<<19

// need is a permission that the invite link asks for.
type need struct {
	bit           int64
	name, without string
	problem       bool
}

var allNeeds = []need{
	{discordgo.PermissionViewChannel, "View Channel", "no Mind sits there", true},
	{discordgo.PermissionReadMessageHistory, "Read Message History", "no Mind sits there", true},
	{discordgo.PermissionSendMessages, "Send Messages", "Minds only listen", false},
	{discordgo.PermissionSendMessagesInThreads, "Send Messages in Threads", "Minds only listen in its threads", false},
	{discordgo.PermissionAddReactions, "Add Reactions", "Minds cannot react", false},
	{discordgo.PermissionManageWebhooks, "Manage Webhooks", "Minds post as the bot, with their names in bold", false},
}

type checker struct {
	*Bridge
	bot      snowflake
	findings []bridges.Finding
	found    []snowflake // every server, category and channel
	seats    int
}

func (c *checker) note(problem bool, format string, args ...any) {
	c.findings = append(c.findings, bridges.Finding{Text: fmt.Sprintf(format, args...), Problem: problem})
}

// Check implements bridges.Checker. It opens no gateway session.
func (b *Bridge) Check(ctx context.Context) []bridges.Finding {
	c := &checker{Bridge: b}
	if err := c.run(ctx); err != nil {
		c.note(true, "%v", err)
	}
	return c.findings
}

func (c *checker) run(ctx context.Context) error {
	bot, app, err := c.api.whoAmI(ctx)
	if err != nil {
		return err
	}
	c.bot = bot.ID
	var wanted int64
	for _, n := range c.needs() {
		wanted |= n.bit
	}
	c.note(false, "signed in as %q", bot.Username)
	c.note(false, "invite link: https://discord.com/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d", app.ID, wanted)
	if app.Flags&contentFlags == 0 {
		c.note(true, "the bot may not read messages. %s", contentCure)
	}
	if err := c.checkGuilds(ctx); err != nil {
		return err
	}
	for _, room := range c.cfg.Rooms {
		if !slices.Contains(c.found, parseID(room.ID)) {
			c.note(true, "rooms lists %s, which is no server, category or text channel that the bot is in. Check the id, or open the invite link", room.ID)
		}
	}
	switch {
	case len(c.found) == 0:
		c.note(true, "the bot is in no server. Open the invite link")
	case c.seats == 0:
		c.note(true, "the Minds sit nowhere. Under rooms, list the id of a server, category or channel that the bot can read")
	}
	return nil
}

func (c *checker) needs() []need {
	return slices.DeleteFunc(slices.Clone(allNeeds), func(n need) bool {
		return n.bit == discordgo.PermissionManageWebhooks && len(c.cfg.Minds) == 1
	})
}

func (c *checker) checkGuilds(ctx context.Context) error {
	for after := snowflake(0); ; {
		var page []guildData
		if err := c.api.get(ctx, fmt.Sprintf("/users/@me/guilds?limit=%d&after=%s", pageSize, after), &page); err != nil {
			return err
		}
		for _, listed := range page {
			if err := c.checkGuild(ctx, listed.ID); err != nil {
				return err
			}
			after = max(after, listed.ID)
		}
		if len(page) < pageSize {
			return nil
		}
	}
}

func (c *checker) checkGuild(ctx context.Context, id snowflake) error {
	var data guildData
	var bot member
	for path, into := range map[string]any{"": &data, "/channels": &data.Channels, "/members/" + c.bot.String(): &bot} {
		if err := c.api.get(ctx, "/guilds/"+id.String()+path, into); err != nil {
			return err
		}
	}
	g := newGuild(data, c.bot)
	g.bot = bot
	c.found = append(c.found, id)
	c.note(false, "in the server %q, id %s", g.name, id)
	for _, ch := range data.Channels {
		if ch.holdsTalk() || ch.Type == discordgo.ChannelTypeGuildCategory {
			c.found = append(c.found, ch.ID)
		}
		if entry, listed := entryFor(c.cfg, id, ch); listed {
			c.checkChannel(g, ch, parseID(entry.ID) == ch.ID)
		}
	}
	return nil
}

// checkChannel passes over a hidden channel, unless the operator named that very one.
func (c *checker) checkChannel(g *guild, ch channel, named bool) {
	granted, name := g.permissions(ch, g.bot), strconv.Quote("#"+ch.Name)
	if !named && !has(granted, discordgo.PermissionViewChannel) {
		return
	}
	if has(granted, mayRead) {
		c.seats++
		kind := "closed: what is said there stays there"
		if g.open(ch) {
			kind = "open to the whole server"
		}
		c.note(false, "Minds sit in %s, %s, which is %s", name, ch.ID.hostID(), kind)
	}
	for _, n := range c.needs() {
		if !has(granted, n.bit) {
			c.note(n.problem, "in %s the bot lacks %s, so %s", name, n.name, n.without)
		}
	}
}
