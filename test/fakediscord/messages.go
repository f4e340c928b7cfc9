package fakediscord

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Message is a copy of a message as people see it.
type Message struct {
	ID, Author, Webhook, ReplyTo ID
	// Name is shown as the author's. Avatar is the data URI of a webhook's picture.
	Name, Avatar string
	Content      string
	Pinged       []ID
	// PingedAll is set for @everyone, @here and roles.
	PingedAll bool
	Reactions []string

	channel     *Channel
	kind        int
	nonce       string
	edited      time.Time
	attachments []object
	extra       object
}

// Option adds to what a person says.
type Option func(*Server, *Message)

// ReplyingTo makes a reply, which pings the author of a bot's or a person's message.
func ReplyingTo(target Message) Option {
	return func(_ *Server, m *Message) {
		m.ReplyTo, m.kind = target.ID, 19
		if target.Webhook == 0 {
			m.Pinged = append(m.Pinged, target.Author)
		}
	}
}

// Attaching uploads a file.
func Attaching(name, mediaType string, data []byte) Option {
	return func(s *Server, m *Message) {
		id := s.newID()
		path := fmt.Sprintf("/attachments/%s/%s/%s", m.channel.ID, id, name)
		s.files[path] = data
		address := s.http.URL + path + "?ex=0&hm=" + newToken()
		m.attachments = append(m.attachments, object{"id": id, "filename": name, "content_type": mediaType, "size": len(data), "url": address, "proxy_url": address})
	}
}

// WithFields sets fields of the message object, for kinds of message that have no Option.
func WithFields(fields map[string]any) Option {
	return func(_ *Server, m *Message) { m.extra = fields }
}

// ThroughWebhook posts under that name through a webhook of no bot's.
func ThroughWebhook(name string) Option {
	return func(s *Server, m *Message) { m.Webhook, m.Name = s.newID(), name }
}

// Say posts a message.
func (s *Server) Say(c *Channel, u *User, text string, options ...Option) Message {
	defer s.lock()()
	m := &Message{Author: u.ID, Name: u.Name, Content: text, channel: c}
	s.ping(m, allowedMentions{Parse: []string{"users", "roles", "everyone"}})
	for _, option := range options {
		option(s, m)
	}
	s.publish(m)
	return *m
}

var userMention = regexp.MustCompile(`<@!?(\d+)>`)

type allowedMentions struct {
	Parse []string `json:"parse"`
	Users []ID     `json:"users"`
}

func (s *Server) ping(m *Message, allowed allowedMentions) {
	for _, match := range userMention.FindAllStringSubmatch(m.Content, -1) {
		if id := parseID(match[1]); s.users[id] != nil && (slices.Contains(allowed.Parse, "users") || slices.Contains(allowed.Users, id)) {
			m.Pinged = append(m.Pinged, id)
		}
	}
	m.PingedAll = slices.Contains(allowed.Parse, "roles") && strings.Contains(m.Content, "<@&") ||
		slices.Contains(allowed.Parse, "everyone") && (strings.Contains(m.Content, "@everyone") || strings.Contains(m.Content, "@here"))
}

func (s *Server) publish(m *Message) {
	c := m.channel
	if m.ID = s.newID(); c.thread() && c.parent.kind == Forum && len(c.messages) == 0 {
		m.ID = c.ID
	}
	if c.archived {
		s.setArchived(c, false)
	}
	c.messages = append(c.messages, m)
	s.announce("MESSAGE_CREATE", m)
}

func (s *Server) announce(event string, m *Message) {
	s.toReaders(m.channel, m.channel.intent(intentMessages), event, func(x *session) object { return s.liveMessage(m, x) })
}

func (c *Channel) find(id ID) *Message {
	if i := slices.IndexFunc(c.messages, func(m *Message) bool { return m.ID == id }); i >= 0 {
		return c.messages[i]
	}
	return nil
}

// Messages lists a channel's messages, oldest first.
func (s *Server) Messages(c *Channel) []Message {
	defer s.lock()()
	var copies []Message
	for _, m := range c.messages {
		copies = append(copies, *m)
	}
	return copies
}

// Edit replaces a message's text.
func (s *Server) Edit(m Message, text string) {
	defer s.lock()()
	stored := m.channel.find(m.ID)
	stored.Content, stored.edited = text, time.Now()
	s.announce("MESSAGE_UPDATE", stored)
}

// Unfurl updates a message as the arrival of a link's preview does.
func (s *Server) Unfurl(m Message) {
	s.Do(func() { s.announce("MESSAGE_UPDATE", m.channel.find(m.ID)) })
}

// Delete removes messages of one channel: in bulk, if there are several.
func (s *Server) Delete(messages ...Message) {
	defer s.lock()()
	c := messages[0].channel
	var ids []ID
	for _, m := range messages {
		ids = append(ids, m.ID)
	}
	c.messages = slices.DeleteFunc(c.messages, func(m *Message) bool { return slices.Contains(ids, m.ID) })
	event, data := "MESSAGE_DELETE", object{"id": ids[0]}
	if len(ids) > 1 {
		event, data = "MESSAGE_DELETE_BULK", object{"ids": ids}
	}
	s.toReaders(c, c.intent(intentMessages), event, func(*session) object { return c.located(data) })
}

// React puts an emoji on a message.
func (s *Server) React(m Message, u *User, emoji string) {
	s.Do(func() { s.react(m.channel.find(m.ID), u, emoji) })
}

func (s *Server) react(m *Message, u *User, emoji string) {
	c := m.channel
	m.Reactions = append(m.Reactions, emoji)
	event := c.located(object{"message_id": m.ID, "user_id": u.ID, "emoji": object{"id": nil, "name": emoji}, "type": 0, "burst": false})
	if c.guild != nil {
		event["member"] = s.member(c.guild, u)
	}
	s.toReaders(c, c.intent(intentReactions), "MESSAGE_REACTION_ADD", func(*session) object { return event })
}
