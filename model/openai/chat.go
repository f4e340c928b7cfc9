// Package openai talks to OpenAI and to servers that follow its protocol:
// Ollama, llama.cpp, vLLM, OpenRouter, DeepSeek, Gemini and others.
package openai

import (
	"context"
	"log/slog"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"minds/config"
	"minds/model"
	"minds/model/internal/wire"
)

// Chat is a provider for model.Open, which adds time-outs and retries.
type Chat struct {
	settings config.Model
	service  sdk.ChatCompletionService
	dialect  wire.Dialect[dialect]
}

// New returns the model that the checked settings describe. It makes no request.
func New(settings config.Model) *Chat {
	c := &Chat{settings: settings, service: sdk.NewChatCompletionService(options(settings.URL, settings.Key)...)}
	c.dialect.Set(guess(settings))
	return c
}

// options configures a bare service. The SDK's full client would add keys and
// headers from the environment, whichever server they were meant for.
func options(url string, key config.Secret) []option.RequestOption {
	return []option.RequestOption{
		option.WithBaseURL(url), option.WithAPIKey(string(key)), option.WithHTTPClient(wire.HTTP{}), option.WithMaxRetries(0),
	}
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
	var raw *http.Response
	if _, err := c.service.New(ctx, c.params(d, req), option.WithResponseBodyInto(&raw)); err != nil {
		return model.Response{}, wire.Unreadable(err)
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
