package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"minds/config"
)

const defaultMaxTokens = 1024

// Client is a configured model, shared by every Mind that uses it. It adds
// time-outs, retries, a circuit breaker, the fallback and costs to a provider.
type Client struct {
	settings config.Model
	provider Chat
	fallback *Client
	breaker  breaker
}

// Open returns a Client for each of the checked models, and makes no request.
// connect returns a provider, which makes one attempt a call and fails with a *Failure.
func Open(models map[string]config.Model, connect func(config.Model) Chat) (map[string]*Client, error) {
	clients := make(map[string]*Client, len(models))
	for name, settings := range models {
		clients[name] = &Client{settings: settings, provider: connect(settings), breaker: breaker{name: name}}
	}
	for name, client := range clients {
		other := client.settings.Fallback
		if client.fallback = clients[other]; other != "" && (client.fallback == nil || other == name) {
			return nil, config.Invalid("models."+name+".fallback", "%q is not another entry of models", other)
		}
	}
	return clients, nil
}

// Health reports whether this model itself is down, why, and what to do.
func (c *Client) Health() Health {
	health, _ := c.breaker.present()
	return health
}

// Context is the size in tokens to fit the next prompt and its reply to. While
// the model is down, that is no more than its fallback's.
func (c *Client) Context() int {
	if c.fallback != nil && c.Health().Down {
		return min(c.settings.Context, c.fallback.settings.Context)
	}
	return c.settings.Context
}

// Vision reports whether the model can see images. They are dropped if not.
func (c *Client) Vision() bool { return c.settings.Vision }

// Complete implements Chat. During an outage it fails at once with
// ErrUnavailable, and RetryIn says when to call again. A request that keeps
// failing while a trivial one succeeds gets ErrRejected.
func (c *Client) Complete(ctx context.Context, req Request) (Response, error) {
	req.MaxTokens = cmp.Or(req.MaxTokens, min(defaultMaxTokens, c.Context()/4))
	resp, err := c.persist(ctx, req)
	if c.fallback == nil || !errors.Is(err, ErrUnavailable) || !c.fallback.fits(req, c.settings.Context) {
		return resp, err
	}
	second, secondErr := c.fallback.persist(ctx, req)
	second.Usage.Add(resp.Usage)
	if secondErr == nil || ctx.Err() != nil {
		return second, secondErr
	}
	// Whatever the fallback made of it, this model may answer it later.
	if failure, ok := errors.AsType[*Failure](err); ok && errors.Is(secondErr, ErrUnavailable) {
		failure.RetryAfter = min(failure.RetryAfter, RetryIn(secondErr))
	}
	return second, err
}

// fits guards against servers that silently truncate a prompt made for a larger context.
func (c *Client) fits(req Request, madeFor int) bool {
	tokens := EstimateTokens(req.System)
	for _, message := range req.Messages {
		tokens += EstimateTokens(message.Text)
	}
	return madeFor <= c.settings.Context || tokens <= c.settings.Context
}

// visible drops the images that the model cannot take.
func (c *Client) visible(req Request) Request {
	unseen := func(image Image) bool {
		return !c.settings.Vision || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, image.MediaType)
	}
	req.Messages = slices.Clone(req.Messages)
	for i, message := range req.Messages {
		req.Messages[i].Images = slices.DeleteFunc(slices.Clone(message.Images), unseen)
	}
	return req
}

type canaryReply struct {
	Say string `json:"say"`
}

func canary() Request {
	return Request{
		Messages:  []Message{{Role: User, Text: `This is a connection test. Answer with the JSON object {"say":"ok"}.`}},
		Schema:    SchemaFor[canaryReply]("check"),
		MaxTokens: 64,
	}
}

// Check makes one tiny request, without retries or the fallback. An error
// names the cause and the cure, and adds the server's own words.
func (c *Client) Check(ctx context.Context) error {
	_, pass := c.breaker.present()
	_, _, err := (&call{Client: c}).attempt(ctx, canary(), pass)
	failure, ok := errors.AsType[*Failure](err)
	if !ok || failure.Detail == "" {
		return err
	}
	detail := failure.Detail
	if c.settings.Key != "" {
		detail = strings.ReplaceAll(detail, string(c.settings.Key), c.settings.Key.String())
	}
	return fmt.Errorf("%w (the server said %.300q)", err, detail)
}
