package fakediscord

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

func (s *Server) routes() map[string]handler {
	return map[string]handler{
		"GET /gateway":                          func(request) any { return object{"url": s.GatewayURL()} },
		"GET /gateway/bot":                      s.getGatewayBot,
		"GET /users/@me":                        func(r request) any { return r.bot.wire() },
		"GET /users/@me/guilds":                 s.listGuilds,
		"POST /users/@me/channels":              s.createDM,
		"GET /oauth2/applications/@me":          getApplication,
		"PUT /applications/{app}/commands":      putCommands,
		"GET /guilds/{guild}":                   func(r request) any { return r.guild.wire() },
		"GET /guilds/{guild}/channels":          func(r request) any { return s.guildChannels(r.guild) },
		"GET /guilds/{guild}/members/{user}":    s.getMember,
		"GET /channels/{channel}":               func(r request) any { return s.channel(r.channel, r.bot) },
		"POST /channels/{channel}/typing":       func(request) any { return nil },
		"GET /channels/{channel}/messages":      s.listMessages,
		"POST /channels/{channel}/messages":     s.createMessage,
		"GET /channels/{channel}/messages/{id}": s.getMessage,
		"GET /channels/{channel}/webhooks":      s.listWebhooks,
		"POST /channels/{channel}/webhooks":     s.createWebhook,
		"PATCH /webhooks/{webhook}":             s.modifyWebhook,
		"POST /webhooks/{webhook}/{token}":      s.executeWebhook,

		"GET /channels/{channel}/threads/archived/public":             s.listArchived,
		"PUT /channels/{channel}/messages/{id}/reactions/{emoji}/@me": s.createReaction,
		"POST /interactions/{id}/{token}/callback":                    s.acknowledge,
		"PATCH /webhooks/{webhook}/{token}/messages/@original":        s.answerInteraction,
	}
}

func (s *Server) getGatewayBot(r request) any {
	return object{"url": s.GatewayURL(), "shards": 1, "session_start_limit": object{
		"total": dailyIdentifies, "remaining": dailyIdentifies - r.bot.Identifies, "reset_after": time.Hour.Milliseconds(), "max_concurrency": 1,
	}}
}

func getApplication(r request) any {
	flags := 0
	if r.bot.ContentIntent {
		flags = 1 << 19
	}
	return object{
		"id": r.bot.ID, "name": r.bot.Name, "flags": flags, "description": "", "icon": nil, "verify_key": "",
		"bot_public": true, "bot_require_code_grant": false, "owner": (&User{ID: 1, Name: "Owner"}).wire(),
	}
}

func (s *Server) listGuilds(r request) any {
	list := []object{}
	for _, g := range s.guildsOf(r.bot) {
		if g.ID > parseID(r.FormValue("after")) {
			list = append(list, object{"id": g.ID, "name": g.name})
		}
	}
	return list
}

func (s *Server) getMember(r request) any {
	if u := s.users[r.id("user")]; u != nil && r.guild.includes(u) {
		return s.member(r.guild, u)
	}
	return unknownMember
}

func (s *Server) createDM(r request) any {
	var body struct {
		Recipient ID `json:"recipient_id"`
	}
	if !r.decode(&body) || s.users[body.Recipient] == nil {
		return invalidBody
	}
	return s.channel(s.dm(r.bot, s.users[body.Recipient]), r.bot)
}

// listArchived answers with the most lately archived first.
func (s *Server) listArchived(r request) any {
	limit, badLimit := strconv.Atoi(cmp.Or(r.FormValue("limit"), "50"))
	before, badTime := time.Parse(time.RFC3339, cmp.Or(r.FormValue("before"), "9999-01-01T00:00:00Z"))
	if badLimit != nil || badTime != nil || limit < 2 || limit > 100 {
		return invalidBody
	}
	threads := slices.DeleteFunc(sorted(s.channels), func(c *Channel) bool {
		return c.parent != r.channel || c.kind != PublicThread || !c.archived || !c.archivedAt.Before(before)
	})
	slices.SortFunc(threads, func(a, b *Channel) int { return b.archivedAt.Compare(a.archivedAt) })
	page := []object{}
	for _, c := range threads[:min(limit, len(threads))] {
		page = append(page, s.channel(c, r.bot))
	}
	return object{"threads": page, "members": []object{}, "has_more": len(threads) > limit}
}

// listMessages answers newest first, and with nothing at all to a bot that may not read history.
func (s *Server) listMessages(r request) any {
	limit, err := strconv.Atoi(cmp.Or(r.FormValue("limit"), "50"))
	if err != nil || limit < 1 || limit > 100 {
		return invalidBody
	}
	after, before := parseID(r.FormValue("after")), parseID(r.FormValue("before"))
	page := slices.DeleteFunc(slices.Clone(r.channel.messages), func(m *Message) bool {
		return m.ID <= after || before != 0 && m.ID >= before || !r.channel.may(r.bot, ReadHistory)
	})
	if r.FormValue("after") != "" {
		page = page[:min(limit, len(page))]
	}
	list := []object{}
	for _, m := range slices.Backward(page[max(0, len(page)-limit):]) {
		list = append(list, s.message(m, r.bot, r.bot.ContentIntent))
	}
	return list
}

func (s *Server) getMessage(r request) any {
	if !r.channel.may(r.bot, ReadHistory) {
		return missingAccess
	}
	if m := r.channel.find(r.id("id")); m != nil {
		return s.message(m, r.bot, r.bot.ContentIntent)
	}
	return unknownMessage
}

// draft is the body of any request that posts a message.
type draft struct {
	Content      string           `json:"content"`
	Username     string           `json:"username"`
	Flags        int              `json:"flags"`
	Allowed      *allowedMentions `json:"allowed_mentions"`
	Nonce        string           `json:"nonce"`
	EnforceNonce bool             `json:"enforce_nonce"`
	Reference    *struct {
		Message       ID    `json:"message_id"`
		FailIfMissing *bool `json:"fail_if_not_exists"`
	} `json:"message_reference"`
}

// readDraft takes what is pinged if allowed_mentions is left out.
func readDraft(r request, pings ...string) (draft, *failure) {
	d := draft{}
	if !r.decode(&d) {
		return d, invalidBody
	}
	d.Content, d.Allowed = strings.TrimSpace(d.Content), cmp.Or(d.Allowed, &allowedMentions{Parse: pings})
	switch {
	case d.Content == "":
		return d, emptyMessage
	case len(utf16.Encode([]rune(d.Content))) > 2000, len(d.Nonce) > 25, len(d.Allowed.Users) > 100,
		slices.Contains(d.Allowed.Parse, "users") && len(d.Allowed.Users) > 0:
		return d, invalidBody
	}
	return d, nil
}

func (s *Server) mayPost(c *Channel, bot *User) *failure {
	switch {
	case c.kind == Forum || c.kind == Category:
		return notTextChannel
	case c.thread() && !c.may(bot, SendInThreads), !c.thread() && !c.may(bot, Send):
		return missingPermissions
	}
	for id := range c.members {
		u := s.users[id]
		shared := slices.ContainsFunc(s.guildsOf(u), func(g *Guild) bool { return g.includes(bot) })
		if c.kind == DM && u != bot && (u.ClosedDMs || !shared) {
			return closedDMs
		}
	}
	return nil
}

func (s *Server) createMessage(r request) any {
	d, f := readDraft(r, "users", "roles", "everyone")
	if f = cmp.Or(f, s.mayPost(r.channel, r.bot)); f != nil {
		return f
	}
	for _, m := range r.channel.messages {
		if d.EnforceNonce && m.nonce == d.Nonce && m.Author == r.bot.ID && time.Since(m.ID.time()) < 2*time.Minute {
			return s.message(m, r.bot, true)
		}
	}
	m := &Message{Author: r.bot.ID, Name: r.bot.Name, Content: d.Content, channel: r.channel, nonce: d.Nonce}
	switch ref := d.Reference; {
	case ref == nil:
	case !r.channel.may(r.bot, ReadHistory):
		return missingPermissions
	case r.channel.find(ref.Message) != nil:
		m.ReplyTo, m.kind = ref.Message, 19
	case ref.FailIfMissing == nil || *ref.FailIfMissing:
		return invalidBody
	}
	s.ping(m, *d.Allowed)
	s.publish(m)
	return s.message(m, r.bot, true)
}

func (s *Server) createReaction(r request) any {
	m, emoji := r.channel.find(r.id("id")), r.PathValue("emoji")
	switch {
	case m == nil:
		return unknownMessage
	case !r.channel.may(r.bot, AddReactions|ReadHistory):
		return missingPermissions
	case utf8.RuneCountInString(emoji) == len(emoji):
		return unknownEmoji
	case !slices.Contains(m.Reactions, emoji):
		s.react(m, r.bot, emoji)
	}
	return nil
}
