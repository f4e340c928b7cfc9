// Package openai talks to OpenAI and to servers that follow its protocol:
// Ollama, llama.cpp, vLLM, OpenRouter, DeepSeek, Gemini and others.
package openai

import (
	"context"
	"log/slog"

	"minds/config"
	"minds/model"
	"minds/model/internal/wire"
)

// Chat is a provider for model.Open, which adds time-outs and retries.
type Chat struct {
	settings config.Model
	endpoint wire.Endpoint
	dialect  wire.Dialect[dialect]
}

// New returns the model that the checked settings describe. It makes no request.
func New(settings config.Model) *Chat {
	c := &Chat{settings: settings, endpoint: wire.NewEndpoint(settings.URL, "chat/completions", settings.Key)}
	c.dialect.Set(guess(settings))
	return c
}

// Complete implements model.Chat.
func (c *Chat) Complete(ctx context.Context, req model.Request) (model.Response, error) {
	return c.dialect.Speak(req, func(d *dialect, req model.Request) (model.Response, error) {
		return c.send(ctx, d, req)
	}, func(d *dialect, req *model.Request, failure *model.Failure) bool {
		hadTools, adapted := !d.noTools, adapt(d, req, failure)
		if hadTools && d.noTools {
			slog.Warn("the server refuses tools, so this model answers without them", "model", c.settings.Model)
		}
		return adapted
	})
}

func (c *Chat) send(ctx context.Context, d *dialect, req model.Request) (model.Response, error) {
	if d.noTools {
		req.Tools = nil
	}
	raw, err := c.endpoint.Post(ctx, c.body(d, req))
	if err != nil {
		return model.Response{}, err
	}
	defer func() { _ = raw.Body.Close() }()
	got := answer{req: req}
	if err := got.read(raw); err != nil {
		return model.Response{}, wire.Unreadable(err)
	}
	resp, err := got.response(c.settings.Model)
	// The limit was spent on reasoning, so later requests need more.
	d.reasons = d.reasons || (resp.Cut && !req.Think && got.reasoned())
	return resp, err
}
