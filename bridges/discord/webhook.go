package discord

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bwmarrin/discordgo"

	"minds/bridges"
)

const (
	longestWebhookName = 80
	largestAvatar      = 8 << 20
)

// errNoWebhook means that nothing was posted, and the bot should post under a label instead.
var errNoWebhook = errors.New("no webhook is to be had")

// Each Mind has its own webhook in a channel. That lets its picture be uploaded
// rather than linked, and makes the webhook's id proof of who posted.
type webhook struct {
	ID          snowflake `json:"id"`
	Application snowflake `json:"application_id"`
	Name        string    `json:"name"`
	Token       string    `json:"token"`
}

// webhookOwner is stored before a webhook's first post.
type webhookOwner struct {
	Mind string `json:"mind"`
	// Look stands for the name and picture that the webhook was given.
	Look string `json:"look"`
}

// webhookCache keeps tokens in memory only. It is dropped whenever webhooks
// change, since one may have been moved to another channel.
type webhookCache struct {
	known atomic.Pointer[sync.Map]
	locks sync.Map // *sync.Mutex by channel, so that no webhook is made twice
}

func (w *webhookCache) forget() { w.known.Store(new(sync.Map)) }

func (c *connection) postAsPersona(ctx context.Context, at spot, p bridges.Part, quoted snowflake) (snowflake, error) {
	text, query := p.Text, "?wait=true"
	if quoted != 0 {
		text = withQuoteLink(at, quoted, text)
	}
	if at.channel.thread() {
		query += "&thread_id=" + at.channel.ID.String()
	}
	for range 2 {
		hook, err := c.webhookFor(ctx, at.parent.ID, c.profile(p.Reply.Mind))
		if err != nil {
			return 0, err
		}
		var sent message
		err = c.api.call(ctx, http.MethodPost, fmt.Sprintf("/webhooks/%s/%s%s", hook.ID, hook.Token, query), newOutgoing(text, p.Reply.People), &sent)
		if !refusedWith(err, discordgo.ErrCodeUnknownWebhook) && !refusedWith(err, discordgo.ErrCodeInvalidWebhookTokenProvided) {
			return sent.ID, err
		}
		c.webhooks.forget()
	}
	return 0, errNoWebhook
}

func (c *connection) webhookFor(ctx context.Context, channel snowflake, p bridges.Profile) (webhook, error) {
	lock, _ := c.webhooks.locks.LoadOrStore(channel, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()

	known, owner := c.webhooks.known.Load(), webhookOwner{p.Mind, lookOf(p)}
	key := fmt.Sprint(channel, owner)
	cached, ok := known.Load(key)
	if !ok {
		hook, err := c.prepareWebhook(ctx, channel, p, owner)
		switch {
		case errors.Is(err, errRateLimited):
			return hook, errNoWebhook
		case refused(err):
			slog.Warn("a Mind has no webhook, and posts under a label", "mind", p.Mind, "room", channel.hostID(), "cause", err)
		case err != nil:
			return hook, err
		}
		cached = hook
		known.Store(key, hook)
	}
	if hook := cached.(webhook); hook.Token != "" {
		return hook, nil
	}
	return webhook{}, errNoWebhook
}

// prepareWebhook finds or makes a Mind's webhook, and brings its name and picture up to date.
func (c *connection) prepareWebhook(ctx context.Context, channel snowflake, p bridges.Profile, owner webhookOwner) (webhook, error) {
	hook, look, err := c.existingWebhook(ctx, channel, p)
	if err != nil || look == owner.Look {
		return hook, err
	}
	method, path := http.MethodPatch, "/webhooks/"+hook.ID.String()
	if hook.ID == 0 {
		method, path = http.MethodPost, "/channels/"+channel.String()+"/webhooks"
	}
	body := map[string]any{"name": webhookName(p.Name), "avatar": avatarURI(p)}
	err = c.api.call(ctx, method, path, body, &hook)
	if refusedWith(err, discordgo.ErrCodeInvalidFormBody) && body["avatar"] != nil {
		slog.Warn("Discord refuses a persona's picture", "mind", p.Mind)
		body["avatar"] = nil
		err = c.api.call(ctx, method, path, body, &hook)
	}
	if err != nil {
		return webhook{}, err
	}
	return hook, c.session.Desk.Save(ctx, ownerKey(hook.ID), owner)
}

// existingWebhook also adopts one of the Mind's name that a crash left unrecorded.
func (c *connection) existingWebhook(ctx context.Context, channel snowflake, p bridges.Profile) (found webhook, look string, err error) {
	var hooks []webhook
	if err := c.api.get(ctx, "/channels/"+channel.String()+"/webhooks", &hooks); err != nil {
		return found, "", err
	}
	for _, hook := range hooks {
		if hook.Application != c.self.Application || hook.Token == "" {
			continue
		}
		var owner webhookOwner
		if _, err := c.session.Desk.Load(ctx, ownerKey(hook.ID), &owner); err != nil || owner.Mind == p.Mind {
			return hook, owner.Look, err
		}
		if owner.Mind == "" && hook.Name == webhookName(p.Name) {
			found = hook
		}
	}
	return found, "", nil
}

func lookOf(p bridges.Profile) string {
	if file, err := os.Stat(p.Avatar); err == nil {
		return fmt.Sprint(p.Name, "/", file.Size(), "/", file.ModTime().UnixNano())
	}
	return p.Name
}

var reservedWord = regexp.MustCompile(`(?i)clyde|discord`)

// webhookName breaks up the words that Discord reserves with a hair space.
func webhookName(name string) string {
	return truncate(reservedWord.ReplaceAllStringFunc(strings.TrimSpace(name), func(word string) string {
		return word[:1] + "\u200a" + word[1:]
	}), longestWebhookName)
}

// avatarURI is a persona's picture as a data URI, or nil.
func avatarURI(p bridges.Profile) any {
	if p.Avatar == "" {
		return nil
	}
	picture, err := os.ReadFile(p.Avatar)
	mediaType := http.DetectContentType(picture)
	if err != nil || len(picture) > largestAvatar || !strings.HasPrefix(mediaType, "image/") {
		slog.Warn("a persona's picture is not a readable image of at most 8 MB", "mind", p.Mind, "file", p.Avatar)
		return nil
	}
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(picture)
}
