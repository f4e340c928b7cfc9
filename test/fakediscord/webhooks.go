package fakediscord

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Webhook is a copy of a webhook that a bot made.
type Webhook struct {
	ID                  ID
	Name, Avatar, Token string
	channel             *Channel
	owner               *User
}

func (w *Webhook) wire(viewer *User) object {
	wire := w.channel.located(object{"id": w.ID, "type": 1, "name": w.Name, "avatar": nil, "application_id": w.owner.ID})
	if viewer == w.owner {
		wire["token"] = w.Token
	}
	return wire
}

// Webhooks lists those of a channel.
func (s *Server) Webhooks(c *Channel) []Webhook {
	defer s.lock()()
	return s.webhooksOf(c)
}

func (s *Server) webhooksOf(c *Channel) (list []Webhook) {
	for _, w := range sorted(s.webhooks) {
		if w.channel == c {
			list = append(list, *w)
		}
	}
	return list
}

// MoveWebhook points a webhook at another channel, as an administrator can.
func (s *Server) MoveWebhook(w Webhook, to *Channel) {
	defer s.lock()()
	s.webhooks[w.ID].channel = to
	s.webhooksChanged(w.channel)
}

// LoseWebhook deletes a webhook with no event, as if that were still on its way.
func (s *Server) LoseWebhook(w Webhook) { s.Do(func() { delete(s.webhooks, w.ID) }) }

func (s *Server) webhooksChanged(c *Channel) {
	s.toReaders(c, intentWebhooks, "WEBHOOKS_UPDATE", func(*session) object { return c.located(object{}) })
}

func (s *Server) listWebhooks(r request) any {
	if !r.channel.may(r.bot, ManageWebhooks) {
		return missingPermissions
	}
	list := []object{}
	for _, w := range s.webhooksOf(r.channel) {
		list = append(list, w.wire(r.bot))
	}
	return list
}

func (s *Server) createWebhook(r request) any {
	switch {
	case r.channel.thread():
		return unknownChannel
	case len(s.webhooksOf(r.channel)) >= 15:
		return tooManyWebhooks
	}
	return s.saveWebhook(r, &Webhook{ID: s.newID(), Token: newToken(), channel: r.channel, owner: r.bot})
}

func (s *Server) modifyWebhook(r request) any {
	if w := s.webhooks[r.id("webhook")]; w != nil {
		return s.saveWebhook(r, w)
	}
	return unknownWebhook
}

var (
	reserved = regexp.MustCompile(`(?i)clyde|discord`)
	picture  = regexp.MustCompile(`^(data:image/(png|jpeg|gif|webp);base64,|$)`)
)

func validName(name string) bool {
	return strings.TrimSpace(name) != "" && utf8.RuneCountInString(name) <= 80 && !reserved.MatchString(name)
}

func (s *Server) saveWebhook(r request, w *Webhook) any {
	var body struct{ Name, Avatar string }
	if !w.channel.may(r.bot, ManageWebhooks) {
		return missingPermissions
	}
	if !r.decode(&body) || !validName(body.Name) || !picture.MatchString(body.Avatar) {
		return invalidBody
	}
	w.Name, w.Avatar, s.webhooks[w.ID] = body.Name, body.Avatar, w
	s.webhooksChanged(w.channel)
	return w.wire(r.bot)
}

// executeWebhook ignores a nonce and a reply reference, as Discord does.
func (s *Server) executeWebhook(r request) any {
	if s.users[r.id("webhook")] != nil {
		return s.answerInteraction(r)
	}
	w := s.webhooks[r.id("webhook")]
	switch {
	case w == nil:
		return unknownWebhook
	case w.Token != r.PathValue("token"):
		return badWebhookToken
	}
	d, f := readDraft(r, "users")
	if f != nil {
		return f
	}
	m := &Message{Author: w.ID, Webhook: w.ID, Name: cmp.Or(d.Username, w.Name), Avatar: w.Avatar, Content: d.Content, channel: w.channel}
	if thread := r.URL.Query().Get("thread_id"); thread != "" {
		if m.channel = s.channels[parseID(thread)]; m.channel == nil || m.channel.parent != w.channel {
			return unknownChannel
		}
	}
	if m.channel.kind == Forum || !validName(m.Name) {
		return invalidBody
	}
	s.ping(m, *d.Allowed)
	s.publish(m)
	if wait := r.URL.Query().Get("wait"); wait != "true" && wait != "1" {
		return nil
	}
	return s.message(m, w.owner, true)
}
