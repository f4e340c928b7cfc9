package discord

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/bwmarrin/discordgo"

	"minds/bridges"
)

// clockSkew is how far ahead of Discord's clock ours may be, when looking for an attempted part.
const clockSkew = time.Minute

// partKey serves as a nonce, so it is at most 25 characters.
func partKey(p bridges.Part) string { return fmt.Sprintf("%s-%d", p.Reply.ID, p.Index) }

// Send implements bridges.Bridge.
func (b *Bridge) Send(ctx context.Context, p bridges.Part) (string, error) {
	c, err := b.connected()
	if err != nil {
		return "", err
	}
	if p.Reply.Reaction != "" {
		return c.sendReaction(ctx, p.Reply)
	}
	id, err := c.send(ctx, p)
	if errors.Is(err, bridges.ErrFatal) {
		c.stop(err)
	}
	if err != nil {
		return "", err
	}
	return id.String(), nil
}

func (c *connection) send(ctx context.Context, p bridges.Part) (snowflake, error) {
	if in := c.interactionFor(p.Reply); in != nil {
		if id, err := c.answer(ctx, in, partKey(p), newOutgoing(p.Text, nil)); !refused(err) {
			return id, err
		}
	}
	at, err := c.destination(ctx, p.Reply)
	if err != nil {
		return 0, err
	}
	if !at.writable() {
		return 0, fmt.Errorf("%w: the bot may not post in %s; see `minds check`", bridges.ErrUndeliverable, at.view.Name)
	}
	var quoted snowflake
	if p.Reply.Quote && p.Index == 0 && at.room == parseID(p.Reply.Room) && p.Reply.Handle == "" {
		quoted = parseID(p.Reply.Answers)
	}
	if !p.Reply.Notice && c.self.Solo == "" && has(at.granted, discordgo.PermissionManageWebhooks) {
		if id, err := c.postAsPersona(ctx, at, p, quoted); !errors.Is(err, errNoWebhook) {
			return id, err
		}
	}
	body := newOutgoing(c.botText(p), p.Reply.People)
	if quoted != 0 {
		body.Reference = &reference{Message: quoted}
	}
	return c.postAsBot(ctx, at.channel.ID, body, partKey(p))
}

// destination is the reply's conversation, or the DM of the only person who may see it.
func (c *connection) destination(ctx context.Context, r bridges.Reply) (spot, error) {
	if r.OnlyFor == "" {
		_, at, err := c.seat(ctx, r.Mind, r.Room, r.Thread)
		return at, err
	}
	person := parseID(r.OnlyFor)
	if person == 0 {
		return spot{}, fmt.Errorf("%w: the reply is only for someone who is not on Discord", bridges.ErrUndeliverable)
	}
	var record roomRecord
	dm := channel{ID: parseID(r.Room)}
	_, err := c.session.Desk.Load(ctx, roomKey(dm.ID), &record)
	if err == nil && record.Person.ID != r.OnlyFor {
		err = c.api.call(ctx, http.MethodPost, "/users/@me/channels", map[string]snowflake{"recipient_id": person}, &dm)
	}
	at, _ := c.known(0, dm.ID)
	return at, err
}

func (c *connection) postAsBot(ctx context.Context, channel snowflake, body outgoing, nonce string) (snowflake, error) {
	body.Nonce, body.EnforceNonce = nonce, true
	var sent message
	err := c.api.call(ctx, http.MethodPost, "/channels/"+channel.String()+"/messages", body, &sent)
	return sent.ID, err
}

// sendReaction can be repeated freely, since a bot has one reaction of each kind on a message.
func (c *connection) sendReaction(ctx context.Context, r bridges.Reply) (string, error) {
	_, at, err := c.seat(ctx, r.Mind, r.Room, r.Thread)
	if err != nil {
		return "", err
	}
	path := fmt.Sprintf("/channels/%s/messages/%s/reactions/%s/@me", at.channel.ID, parseID(r.Answers), url.QueryEscape(r.Reaction))
	if err := c.api.call(ctx, http.MethodPut, path, nil, nil); err != nil {
		return "", err
	}
	return r.Answers + "/reaction/" + r.ID, nil
}

// Find implements bridges.Bridge.
func (b *Bridge) Find(ctx context.Context, p bridges.Part) (string, error) {
	c, err := b.connected()
	if err != nil || p.Reply.Reaction != "" {
		return "", err
	}
	var id snowflake
	if in := c.interactionFor(p.Reply); in != nil {
		id = in.find(partKey(p))
	} else {
		id, err = c.findInHistory(ctx, p)
	}
	if id == 0 {
		return "", err
	}
	return id.String(), nil
}

func (c *connection) findInHistory(ctx context.Context, p bridges.Part) (found snowflake, err error) {
	at, err := c.destination(ctx, p.Reply)
	if err != nil {
		return 0, err
	}
	after := max(parseID(p.Previous), parseID(p.Reply.Answers), lastIDAt(p.Attempted.Add(-clockSkew)))
	err = c.api.history(ctx, at.channel.ID, after, func(m message) (bool, error) {
		if !m.Author.Bot && m.Webhook == 0 {
			return true, nil
		}
		posted, err := c.attribute(ctx, m)
		ours := posted.sender.Mind == p.Reply.Mind
		if p.Reply.Notice {
			ours = posted.notice && m.Author.ID == c.self.Bot
		}
		if ours && sameText(posted.text, p.Text) {
			found = m.ID
		}
		return found == 0, err
	})
	return found, err
}

// Typing implements bridges.Typist. Discord shows it under the bot's name, and ends it by itself.
func (b *Bridge) Typing(ctx context.Context, mind, room, thread string, typing bool) error {
	if !typing {
		return nil
	}
	_, at, err := b.seat(ctx, mind, room, thread)
	if err != nil || !at.writable() {
		return err
	}
	return b.api.call(ctx, http.MethodPost, "/channels/"+at.channel.ID.String()+"/typing", nil, nil)
}
