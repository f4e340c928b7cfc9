// Package anthropic talks to Anthropic's Messages API.
package anthropic

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"minds/config"
	"minds/model"
	"minds/model/internal/wire"
)

// Chat is a provider for model.Open, which adds time-outs and retries.
type Chat struct {
	settings config.Model
	service  sdk.MessageService
	dialect  wire.Dialect[dialect]
}

// New returns the model that the checked settings describe. It makes no request.
func New(settings config.Model) *Chat {
	// A bare service, since the SDK's full client would add credentials from the environment.
	c := &Chat{settings: settings, service: sdk.NewMessageService(
		option.WithBaseURL(strings.TrimSuffix(settings.URL, "/v1")), option.WithAPIKey(string(settings.Key)),
		option.WithHTTPClient(wire.HTTP{}), option.WithMaxRetries(0),
		// The caller's deadline comes first. Without a limit of its own, the SDK refuses long answers.
		option.WithRequestTimeout(time.Duration(settings.TimeoutSeconds)*time.Second+time.Minute),
	)}
	c.dialect.Set(guess(settings.Model))
	return c
}

// Complete implements model.Chat.
func (c *Chat) Complete(ctx context.Context, req model.Request) (model.Response, error) {
	return c.dialect.Speak(req, func(d *dialect, req model.Request) (model.Response, error) {
		var raw *http.Response
		if _, err := c.service.New(ctx, c.params(d, req), option.WithResponseBodyInto(&raw)); err != nil {
			return model.Response{}, wire.Unreadable(err)
		}
		defer func() { _ = raw.Body.Close() }()
		message, err := read(raw, req)
		if err != nil {
			return model.Response{}, wire.Unreadable(err)
		}
		return c.response(req, message)
	}, adapt)
}

func read(raw *http.Response, req model.Request) (*sdk.Message, error) {
	if wire.Streamed(raw) {
		return readStream(ssestream.NewDecoder(raw), req)
	}
	body, err := io.ReadAll(raw.Body)
	if err != nil {
		return nil, err
	}
	var message sdk.Message
	if err := message.UnmarshalJSON(body); err != nil {
		return nil, err
	}
	if _, failed := message.JSON.ExtraFields["error"]; failed {
		return nil, wire.Refusal(http.StatusOK, body)
	}
	if !message.JSON.Content.Valid() {
		return nil, io.ErrUnexpectedEOF
	}
	return &message, nil
}

func readStream(events ssestream.Decoder, req model.Request) (*sdk.Message, error) {
	var message sdk.Message
	for events.Next() {
		switch events.Event().Type {
		case "", "ping":
			continue
		case "error":
			return nil, wire.Refusal(http.StatusOK, events.Event().Data)
		}
		var event sdk.MessageStreamEventUnion
		if err := event.UnmarshalJSON(events.Event().Data); err != nil {
			return nil, err
		}
		if err := message.Accumulate(event); err != nil {
			return nil, err
		}
		if event.Type == "message_stop" {
			return &message, nil
		}
		if req.Stream == nil || event.Type != "content_block_delta" {
			continue
		}
		if block := message.Content[len(message.Content)-1]; block.Type == "text" {
			req.Stream(block.Text)
		} else if wire.IsAnswer(req, block.Name) {
			req.Stream(string(block.Input))
		}
	}
	return nil, io.ErrUnexpectedEOF
}

// native is an assistant turn in the order that it came, which signed thinking
// needs. Of a tool call it holds only the id.
type native struct {
	// Model is the only model that is shown it.
	Model  string   `json:"model"`
	Blocks []object `json:"blocks"`
}

func (c *Chat) response(req model.Request, message *sdk.Message) (model.Response, error) {
	used, stop := message.Usage, string(message.StopReason)
	resp := model.Response{Cut: stop == "max_tokens" || stop == "model_context_window_exceeded", Usage: model.Usage{
		Input:  int(used.InputTokens + used.CacheCreationInputTokens + used.CacheReadInputTokens),
		Cached: int(used.CacheReadInputTokens), Output: int(used.OutputTokens),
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
