package fakediscord

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Permissions.
const (
	Administrator  int64 = 1 << 3
	AddReactions   int64 = 1 << 6
	View           int64 = 1 << 10
	Send           int64 = 1 << 11
	ReadHistory    int64 = 1 << 16
	ManageWebhooks int64 = 1 << 29
	SendInThreads  int64 = 1 << 38
)

// Types of channel.
const (
	Text          = 0
	DM            = 1
	Category      = 4
	PublicThread  = 11
	PrivateThread = 12
	Forum         = 15
)

// User is a person or a bot. A bot's application has the same id.
type User struct {
	ID   ID
	Name string
	// ClosedDMs refuses messages from bots.
	ClosedDMs bool

	// Token is set for a bot, as is the rest.
	Token string
	// ContentIntent is the developer portal's switch.
	ContentIntent bool
	// Identifies counts towards the 1,000 a day at which the token is reset.
	Identifies int
	// IdentifyInterval is 5 seconds on Discord. It is 0 here unless set, so that tests can restart quickly.
	IdentifyInterval time.Duration
	Commands         []string
	lastIdentify     time.Time
}

// Guild is a server. Its ID is also that of its @everyone role.
type Guild struct {
	ID      ID
	name    string
	roles   map[ID]*role
	members map[ID][]ID
	down    bool
}

type role struct {
	id, bot     ID
	name        string
	permissions int64
}

// Overwrite changes the permissions of a role or a member in one channel.
type Overwrite struct {
	ID          ID
	Allow, Deny int64
}

// Channel is a channel, category, thread or DM.
type Channel struct {
	ID         ID
	kind       int
	name       string
	guild      *Guild
	parent     *Channel
	overwrites []Overwrite
	members    map[ID]time.Time // of a private thread or a DM
	archived   bool
	archivedAt time.Time // when archived last changed
	messages   []*Message
}

func (c *Channel) thread() bool { return c.kind == PublicThread || c.kind == PrivateThread }

// AddUser makes a person.
func (s *Server) AddUser(name string) *User {
	defer s.lock()()
	u := &User{ID: s.newID(), Name: name}
	s.users[u.ID] = u
	return u
}

// AddBot makes a bot that may read messages.
func (s *Server) AddBot(name string) *User {
	u := s.AddUser(name)
	s.Do(func() { u.Token, u.ContentIntent = newToken(), true })
	return u
}

// AddGuild makes a server where everyone can read, write and react.
func (s *Server) AddGuild(name string, members ...*User) *Guild {
	g := &Guild{name: name, members: map[ID][]ID{}}
	s.Do(func() {
		g.ID = s.newID()
		g.roles = map[ID]*role{g.ID: {id: g.ID, name: "@everyone", permissions: View | Send | ReadHistory | AddReactions | SendInThreads}}
		s.guilds[g.ID] = g
	})
	for _, u := range members {
		s.Join(g, u)
	}
	return g
}

// Join adds a member. A bot gets a role of its own that can manage webhooks.
func (s *Server) Join(g *Guild, u *User) {
	defer s.lock()()
	g.members[u.ID] = []ID{}
	if u.Token != "" {
		own := &role{id: s.newID(), bot: u.ID, name: u.Name, permissions: ManageWebhooks}
		g.roles[own.id] = own
		s.toGuild(g, "GUILD_ROLE_CREATE", object{"guild_id": g.ID, "role": own.wire()})
		g.members[u.ID] = []ID{own.id}
		s.toUser(u, "GUILD_CREATE", s.wholeGuild(g, u))
	}
}

// Leave removes a member.
func (s *Server) Leave(g *Guild, u *User) {
	defer s.lock()()
	delete(g.members, u.ID)
	s.toUser(u, "GUILD_DELETE", object{"id": g.ID})
}

// Outage makes a guild unavailable while meanwhile runs. Its channels' events are lost.
func (s *Server) Outage(g *Guild, meanwhile func()) {
	s.Do(func() {
		s.toGuild(g, "GUILD_DELETE", object{"id": g.ID, "unavailable": true})
		g.down = true
	})
	meanwhile()
	defer s.lock()()
	g.down = false
	for id := range g.members {
		s.toUser(s.users[id], "GUILD_CREATE", s.wholeGuild(g, s.users[id]))
	}
}

// AddRole makes a role and gives it to members.
func (s *Server) AddRole(g *Guild, name string, permissions int64, members ...*User) ID {
	defer s.lock()()
	r := &role{id: s.newID(), name: name, permissions: permissions}
	g.roles[r.id] = r
	s.toGuild(g, "GUILD_ROLE_CREATE", object{"guild_id": g.ID, "role": r.wire()})
	for _, u := range members {
		g.members[u.ID] = append(g.members[u.ID], r.id)
		update := s.member(g, u)
		update["guild_id"] = g.ID
		s.toUser(u, "GUILD_MEMBER_UPDATE", update)
	}
	return r.id
}

// BotRole is the role that a bot got when it joined.
func (s *Server) BotRole(g *Guild, bot *User) ID {
	defer s.lock()()
	return g.members[bot.ID][0]
}

// SetRole replaces a role's permissions.
func (s *Server) SetRole(g *Guild, id ID, permissions int64) {
	defer s.lock()()
	g.roles[id].permissions = permissions
	s.toGuild(g, "GUILD_ROLE_UPDATE", object{"guild_id": g.ID, "role": g.roles[id].wire()})
}

// AddChannel makes a channel of that type, in a category unless that is nil.
func (s *Server) AddChannel(g *Guild, kind int, name string, category *Channel, overwrites ...Overwrite) *Channel {
	defer s.lock()()
	c := &Channel{ID: s.newID(), kind: kind, name: name, guild: g, parent: category, overwrites: overwrites}
	s.channels[c.ID] = c
	s.toGuild(g, "CHANNEL_CREATE", s.channel(c, nil))
	return c
}

// SetOverwrites replaces a channel's overwrites.
func (s *Server) SetOverwrites(c *Channel, overwrites ...Overwrite) {
	defer s.lock()()
	c.overwrites = overwrites
	s.toGuild(c.guild, "CHANNEL_UPDATE", s.channel(c, nil))
}

// AddThread makes a public thread or a forum post, or with members a private thread.
func (s *Server) AddThread(parent *Channel, name string, members ...*User) *Channel {
	defer s.lock()()
	c := &Channel{ID: s.newID(), kind: PublicThread, name: name, guild: parent.guild, parent: parent, members: map[ID]time.Time{}}
	for _, u := range members {
		c.kind, c.members[u.ID] = PrivateThread, time.Now()
	}
	s.channels[c.ID] = c
	s.toReaders(c, intentGuilds, "THREAD_CREATE", func(x *session) object { return s.channel(c, x.bot) })
	return c
}

// RemoveFromThread takes a member out of a private thread.
func (s *Server) RemoveFromThread(c *Channel, u *User) {
	defer s.lock()()
	delete(c.members, u.ID)
	s.toUser(u, "THREAD_MEMBERS_UPDATE", object{"id": c.ID, "guild_id": c.guild.ID, "removed_member_ids": []ID{u.ID}})
}

// Archive archives a thread, until someone posts in it.
func (s *Server) Archive(c *Channel) { s.Do(func() { s.setArchived(c, true) }) }

func (s *Server) setArchived(c *Channel, archived bool) {
	c.archived, c.archivedAt = archived, time.Now().Truncate(time.Microsecond)
	s.toReaders(c, intentGuilds, "THREAD_UPDATE", func(*session) object { return s.channel(c, nil) })
	for id, joined := range c.members {
		if update := threadMember(c, id, joined); !archived {
			update["guild_id"] = c.guild.ID
			s.toUser(s.users[id], "THREAD_MEMBER_UPDATE", update)
		}
	}
}

// OpenDM returns the DM between two users.
func (s *Server) OpenDM(a, b *User) *Channel {
	defer s.lock()()
	return s.dm(a, b)
}

func (s *Server) dm(a, b *User) *Channel {
	for _, c := range s.channels {
		if c.kind == DM && c.includes(a) && c.includes(b) {
			return c
		}
	}
	c := &Channel{ID: s.newID(), kind: DM, members: map[ID]time.Time{a.ID: {}, b.ID: {}}}
	s.channels[c.ID] = c
	return c
}

func (c *Channel) includes(u *User) bool {
	_, ok := c.members[u.ID]
	return ok
}

func (g *Guild) includes(u *User) bool {
	_, ok := g.members[u.ID]
	return ok
}

// may reports whether u has all the wanted permissions in c.
func (c *Channel) may(u *User, wanted int64) bool {
	switch {
	case c.kind == DM:
		return c.includes(u) && wanted&ManageWebhooks == 0
	case !c.guild.includes(u) || c.kind == PrivateThread && !c.includes(u):
		return false
	case c.thread():
		return c.parent.may(u, wanted)
	}
	held := c.guild.members[u.ID]
	granted := c.guild.roles[c.guild.ID].permissions
	for _, id := range held {
		granted |= c.guild.roles[id].permissions
	}
	if granted&Administrator != 0 {
		return true
	}
	var everyone, roles, own Overwrite
	for _, o := range c.overwrites {
		switch {
		case o.ID == c.guild.ID:
			everyone = o
		case o.ID == u.ID:
			own = o
		case slices.Contains(held, o.ID):
			roles.Allow, roles.Deny = roles.Allow|o.Allow, roles.Deny|o.Deny
		}
	}
	granted = ((granted&^everyone.Deny|everyone.Allow)&^roles.Deny|roles.Allow)&^own.Deny | own.Allow
	return granted&(wanted|View) == wanted|View
}

func sorted[T any](byID map[ID]T) []T {
	var values []T
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		values = append(values, byID[id])
	}
	return values
}

func handle(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "_")) }
