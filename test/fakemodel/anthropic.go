package fakemodel

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"
)

type anthropic struct{}

type anthropicRequest struct {
	Model     string
	Stream    bool
	MaxTokens int `json:"max_tokens"`
	System    content
	Messages  []struct {
		Role    string
		Content content
	}
	Tools []struct {
		Name, Description string
		Strict            bool
		Schema            json.RawMessage `json:"input_schema"`
	}
	Output struct {
		Format struct{ Schema json.RawMessage }
	} `json:"output_config"`
	ToolChoice struct{ Type string } `json:"tool_choice"`
	Thinking   struct {
		Type   string
		Budget int `json:"budget_tokens"`
	}
}

func (anthropic) decode(req *Request) error {
	var body anthropicRequest
	if err := json.Unmarshal(req.Body, &body); err != nil {
		return err
	}
	req.Model, req.Stream, req.Schema = body.Model, body.Stream, body.Output.Format.Schema
	errs := []error{body.readMessages(req), body.checkSettings(req.Header)}
	if req.Schema != nil {
		errs = append(errs, checkSchema(req.Schema, noBounds))
	}
	for _, tool := range body.Tools {
		errs = append(errs, req.addTool(tool.Name, tool.Description, tool.Schema))
		if tool.Strict {
			errs = append(errs, checkSchema(tool.Schema, noBounds))
		}
	}
	return errors.Join(errs...)
}

func (body anthropicRequest) checkSettings(header http.Header) error {
	thinking := body.Thinking.Type == "enabled" || body.Thinking.Type == "adaptive"
	switch {
	case header.Get("Anthropic-Version") == "":
		return errors.New("the anthropic-version header is required")
	case body.Model == "" || body.MaxTokens < 1 || len(body.Messages) == 0:
		return errors.New("model, max_tokens and messages are required")
	case body.Messages[len(body.Messages)-1].Role != "user":
		return errors.New("this model does not support prefill: the conversation must end with a user message")
	case thinking && (body.ToolChoice.Type == "any" || body.ToolChoice.Type == "tool"):
		return errors.New("thinking may not be enabled when tool_choice forces tool use")
	case body.Thinking.Type == "enabled" && (body.Thinking.Budget < 1024 || body.Thinking.Budget >= body.MaxTokens):
		return errors.New("budget_tokens must be at least 1024 and less than max_tokens")
	}
	return nil
}

func (body anthropicRequest) readMessages(req *Request) error {
	parts := body.System
	if len(body.System) > 0 {
		req.add("system", body.System)
	}
	for _, message := range body.Messages {
		if (message.Role != "user" && message.Role != "assistant") || len(message.Content) == 0 {
			return errors.New("each message needs content, and the role user or assistant")
		}
		req.add(message.Role, message.Content)
		parts = append(parts, message.Content...)
	}
	breakpoints, unanswered := 0, map[string]bool{}
	for _, p := range parts {
		if p.CacheControl != nil {
			breakpoints++
		}
		switch {
		case p.Type == "text" && strings.TrimSpace(p.Text) == "":
			return errors.New("text content blocks must contain non-whitespace text")
		case p.Type == "thinking" && p.Signature != signature:
			return errors.New("invalid signature in thinking block")
		case p.Type == "tool_use":
			unanswered[p.ID] = true
		case p.Type == "tool_result" && !unanswered[p.ToolUseID]:
			return errors.New("a tool_result must answer a preceding tool_use")
		}
		delete(unanswered, p.ToolUseID)
	}
	if breakpoints > 4 || len(unanswered) > 0 {
		return errors.New("at most 4 blocks may have cache_control, and each tool_use needs a tool_result")
	}
	return nil
}

const signature = "c2lnbmVk"

func (anthropic) whole(req Request, reply Reply) object {
	blocks, reason := []object{}, "end_turn"
	if reply.Reasoning != "" {
		blocks = append(blocks, object{"type": "thinking", "thinking": reply.Reasoning, "signature": signature})
	}
	if reply.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": reply.Text})
	}
	for _, call := range reply.Calls {
		blocks = append(blocks, object{"type": "tool_use", "id": newCallID(), "name": call.Name, "input": json.RawMessage(call.Arguments)})
		reason = "tool_use"
	}
	if reply.Cut {
		reason = "max_tokens"
	}
	return object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": req.Model, "content": blocks, "stop_reason": reason,
		"usage": object{"input_tokens": tokens(req.Prompt), "output_tokens": tokens(reply.Text)},
	}
}

func (p anthropic) stream(w http.ResponseWriter, req Request, reply Reply) {
	event := func(kind string, data object) {
		data["type"] = kind
		send(w, kind, data)
	}
	message := p.whole(req, reply)
	opening := maps.Clone(message)
	opening["content"], opening["stop_reason"] = []object{}, nil
	opening["usage"] = object{"input_tokens": tokens(req.Prompt), "output_tokens": 1}
	event("message_start", object{"message": opening})
	for i, block := range message["content"].([]object) {
		deltas := drain(block)
		event("content_block_start", object{"index": i, "content_block": block})
		for _, delta := range deltas {
			event("content_block_delta", object{"index": i, "delta": delta})
		}
		event("content_block_stop", object{"index": i})
	}
	event("message_delta", object{"delta": object{"stop_reason": message["stop_reason"]}, "usage": object{"output_tokens": tokens(reply.Text)}})
	event("message_stop", object{})
}

// drain empties a content block into the deltas that would refill it.
func drain(block object) []object {
	var deltas []object
	for _, field := range []string{"text", "thinking", "signature"} {
		if text, ok := block[field].(string); ok {
			block[field] = ""
			for _, piece := range pieces(text) {
				deltas = append(deltas, object{"type": field + "_delta", field: piece})
			}
		}
	}
	if input, ok := block["input"].(json.RawMessage); ok {
		block["input"] = object{}
		for _, piece := range pieces(string(input)) {
			deltas = append(deltas, object{"type": "input_json_delta", "partial_json": piece})
		}
	}
	return deltas
}
