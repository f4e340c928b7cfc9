package discord

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"minds/bridges"
	"minds/desk"
)

const (
	// peerTimeout is how long a connection that has stopped publishing still counts as seated.
	peerTimeout  = 3 * tendEvery
	peerCacheAge = 2 * time.Second
)

// identity is what the host's other Discord connections need to recognise this one's posts.
type identity struct {
	Bot         snowflake `json:"bot"`
	Application snowflake `json:"application"`
	// Solo is the Mind that has the bot to itself, if one does.
	Solo string `json:"solo,omitempty"`
	// Since is when the bot first connected. Older DMs are context only.
	Since snowflake `json:"since"`
	Seen  time.Time `json:"seen"`
}

// peer is a Discord connection of this host, in this process or another.
type peer struct {
	identity
	desk desk.Space
}

type peerCache struct {
	mu    sync.Mutex
	read  time.Time
	peers []peer
}

func (r *rest) whoAmI(ctx context.Context) (bot user, app application, err error) {
	if err = r.get(ctx, "/users/@me", &bot); err == nil {
		err = r.get(ctx, "/oauth2/applications/@me", &app)
	}
	return bot, app, err
}

func (c *connection) introduce(ctx context.Context) error {
	bot, app, err := c.api.whoAmI(ctx)
	if refused(err) {
		return errBadToken
	}
	if err != nil {
		return err
	}
	stored := identity{Since: lastIDAt(time.Now())}
	if _, err := c.session.Desk.Load(ctx, identityKey, &stored); err != nil {
		return err
	}
	c.self = identity{Bot: bot.ID, Application: app.ID, Since: stored.Since}
	if len(c.cfg.Minds) == 1 {
		c.self.Solo = c.cfg.Minds[0]
	}
	for _, mind := range c.cfg.Minds {
		if !slices.Contains(c.minds(), mind) {
			slog.Warn("a Discord connection lists a Mind that has no persona", "connection", c.cfg.Name, "mind", mind)
		}
	}
	return c.publish(ctx)
}

func (c *connection) publish(ctx context.Context) error {
	current := c.self
	current.Seen = time.Now()
	return c.session.Desk.Save(ctx, identityKey, current)
}

// family lists this connection and then the host's others, as read no earlier than notBefore.
func (c *connection) family(ctx context.Context, notBefore time.Time) ([]peer, error) {
	c.peers.mu.Lock()
	defer c.peers.mu.Unlock()
	if c.peers.read.After(notBefore) {
		return c.peers.peers, nil
	}
	own, began := c.session.Desk, time.Now()
	spaces, err := own.Store.Spaces(ctx)
	if err != nil {
		return nil, err
	}
	peers := []peer{{c.self, own}}
	for _, name := range spaces {
		if name == own.Name || !strings.HasPrefix(name, desk.ConnectionSpace("")) {
			continue
		}
		p := peer{desk: desk.Space{Store: own.Store, Name: name}}
		if found, err := p.desk.Load(ctx, identityKey, &p.identity); err != nil {
			return nil, err
		} else if found {
			peers = append(peers, p)
		}
	}
	c.peers.read, c.peers.peers = began, peers
	return peers, nil
}

// seatedBy lists the Minds that a connection has in a guild's room.
func (c *connection) seatedBy(ctx context.Context, p peer, at spot) ([]string, error) {
	if p.desk.Name == c.session.Desk.Name {
		return at.view.Minds, nil
	}
	if time.Since(p.Seen) > peerTimeout {
		return nil, nil
	}
	var record roomRecord
	_, err := p.desk.Load(ctx, roomKey(at.room), &record)
	return record.Minds, err
}

// withPeers is a guild's room with the Minds of every connection.
func (c *connection) withPeers(ctx context.Context, at spot) (bridges.Room, error) {
	room := at.view
	peers, err := c.family(ctx, time.Now().Add(-peerCacheAge))
	for _, p := range peers {
		minds, err := c.seatedBy(ctx, p, at)
		if err != nil {
			return room, err
		}
		room.Minds = slices.Concat(room.Minds, minds)
	}
	slices.Sort(room.Minds)
	room.Minds = slices.Compact(room.Minds)
	return room, err
}

// peerOf finds the connection that a bot account belongs to.
func (c *connection) peerOf(ctx context.Context, bot snowflake) (peer, bool, error) {
	if bot == c.self.Bot {
		return peer{c.self, c.session.Desk}, true, nil
	}
	peers, err := c.family(ctx, time.Now())
	if i := slices.IndexFunc(peers, func(p peer) bool { return p.Bot == bot }); i >= 0 {
		return peers[i], true, nil
	}
	return peer{}, false, err
}

// webhookMind names the Mind that posts through a webhook, if any does.
func (c *connection) webhookMind(ctx context.Context, webhook snowflake) (string, error) {
	var owner webhookOwner
	if found, err := c.session.Desk.Load(ctx, ownerKey(webhook), &owner); found || err != nil {
		return owner.Mind, err
	}
	peers, err := c.family(ctx, time.Now())
	for _, p := range peers {
		if found, err := p.desk.Load(ctx, ownerKey(webhook), &owner); found || err != nil {
			return owner.Mind, err
		}
	}
	return "", err
}

// post is a message with its true author, and without what the bridge adds.
type post struct {
	sender bridges.Person
	text   string
	notice bool
}

// attribute goes by the ids of our own webhooks and bots, so no name or other webhook can pass for a Mind.
func (c *connection) attribute(ctx context.Context, m message) (post, error) {
	plain := post{sender: personOf(m.Author, m.Member), text: m.Content}
	if m.Webhook != 0 {
		plain.sender.Bot = true
		mind, err := c.webhookMind(ctx, m.Webhook)
		if mind != "" {
			return post{sender: c.mindPerson(mind), text: withoutQuoteLink(m.Content)}, nil
		}
		if err != nil {
			return plain, err
		}
	}
	if !m.Author.Bot {
		return plain, nil
	}
	p, ours, err := c.peerOf(ctx, m.Author.ID)
	if !ours {
		return plain, err
	}
	if text, notice := strings.CutPrefix(m.Content, noticeMark); notice {
		return post{sender: plain.sender, text: text, notice: true}, nil
	}
	if p.Solo != "" {
		return post{sender: c.mindPerson(p.Solo), text: m.Content}, nil
	}
	for mind, label := range c.roster().labels {
		if text, named := strings.CutPrefix(m.Content, label); named {
			return post{sender: c.mindPerson(mind), text: strings.TrimSpace(text)}, nil
		}
	}
	return plain, nil
}

func personOf(u user, in *member) bridges.Person {
	return bridges.Person{ID: u.ID.hostID(), Name: u.name(in), Bot: u.Bot}
}

func (c *connection) mindPerson(mind string) bridges.Person {
	return bridges.Person{ID: bridges.MindID(mind), Name: c.profile(mind).Name, Mind: mind}
}
