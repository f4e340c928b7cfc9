// Package anthropic talks to Anthropic's Messages API.
package anthropic

import (
	"context"
	"encoding/json"
	"strings"

	"minds/config"
	"minds/model"
	"minds/model/internal/wire"
)

// apiVersion is the version of the protocol that this package speaks.
const apiVersion = "2026-10-21"

// Chat is a provider for model.Open, which adds time-outs and retries.
type Chat struct {
	settings config.Model
	endpoint wire.Endpoint
	dialect  wire.Dialect[dialect]
}

// New returns the model that the checked settings describe. It makes no request.
func New(settings config.Model) *Chat {
	c := &Chat{settings: settings, endpoint: wire.NewEndpoint(strings.TrimSuffix(settings.URL, "/v1"), "v1/messages", settings.Key)}
	c.endpoint.Header.Set("Anthropic-Version", apiVersion)
	c.dialect.Set(guess(settings.Model))
	return c
}

// Complete implements model.Chat.
func (c *Chat) Complete(ctx context.Context, req model.Request) (model.Response, error) {
	return c.dialect.Speak(req, func(d *dialect, req model.Request) (model.Response, error) {
		raw, err := c.endpoint.Post(ctx, c.body(d, req))
		if err != nil {
			return model.Response{}, err
		}
		defer func() { _ = raw.Body.Close() }()
		message, err := read(raw, req)
		if err != nil {
			return model.Response{}, wire.Unreadable(err)
		}
		return c.response(req, message)
	}, adapt)
}

// native is an assistant turn in the order that it came, which signed thinking
// needs. Of a tool call it holds only the id.
type native struct {
	// Model is the only model that is shown it.
	Model  string   `json:"model"`
	Blocks []object `json:"blocks"`
}

func (c *Chat) response(req model.Request, message *message) (model.Response, error) {
	used, stop := message.Usage, message.StopReason
	resp := model.Response{Cut: stop == "max_tokens" || stop == "model_context_window_exceeded", Usage: model.Usage{
		Input: used.Input + used.CacheWrite + used.CacheRead, Cached: used.CacheRead, Output: used.Output,
	}}
	echo := native{Model: c.settings.Model}
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			resp.Text += block.Text
			echo.Blocks = append(echo.Blocks, textBlocks(block.Text)...)
		case "thinking":
			echo.Blocks = append(echo.Blocks, object{"type": block.Type, "thinking": block.Thinking, "signature": block.Signature})
		case "redacted_thinking":
			echo.Blocks = append(echo.Blocks, object{"type": block.Type, "data": block.Data})
		case "tool_use":
			resp.Calls = append(resp.Calls, model.ToolCall{ID: block.ID, Name: block.Name, Arguments: block.Input})
			echo.Blocks = append(echo.Blocks, object{"type": block.Type, "id": block.ID})
		}
	}
	resp.Native, _ = json.Marshal(echo) // only strings, so it cannot fail
	resp = wire.Settle(req, resp)
	switch stop {
	case "refusal":
		return model.Response{Usage: resp.Usage}, wire.Declined()
	case "schema_enforcement_failed":
		resp.Message = model.Message{Role: model.Assistant}
	}
	return resp, nil
}
