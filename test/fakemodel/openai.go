package fakemodel

import (
	"errors"
	"net/http"
	"strings"

	"github.com/segmentio/encoding/json"
)

type openAI struct{}

type openAIFunction struct {
	Name, Description, Arguments string
	Parameters, Schema           json.RawMessage
	Strict                       bool
}

type openAIRequest struct {
	Model    string
	Stream   bool
	Messages []struct {
		Role       string
		Content    content
		ToolCallID string `json:"tool_call_id"`
		ToolCalls  []struct {
			ID       string
			Function openAIFunction
		} `json:"tool_calls"`
	}
	Tools  []struct{ Function openAIFunction }
	Format struct {
		Type   string
		Schema openAIFunction `json:"json_schema"`
	} `json:"response_format"`
}

func (openAI) decode(req *Request) error {
	var body openAIRequest
	if err := json.Unmarshal(req.Body, &body); err != nil {
		return err
	}
	req.Model, req.Stream = body.Model, body.Stream
	if body.Model == "" || len(body.Messages) == 0 {
		return errors.New("model and messages are required")
	}
	errs := []error{body.readMessages(req)}
	for _, tool := range body.Tools {
		errs = append(errs, req.addTool(tool.Function.Name, tool.Function.Description, tool.Function.Parameters))
		if tool.Function.Strict {
			errs = append(errs, checkSchema(tool.Function.Parameters, allRequired))
		}
	}
	return errors.Join(append(errs, body.readFormat(req))...)
}

func (body openAIRequest) readMessages(req *Request) error {
	unanswered := map[string]bool{}
	for _, message := range body.Messages {
		if message.Role == "tool" && !unanswered[message.ToolCallID] {
			return errors.New("a message with role 'tool' must answer a preceding tool call")
		}
		if message.Role != "tool" && len(unanswered) > 0 {
			break
		}
		delete(unanswered, message.ToolCallID)
		for _, call := range message.ToolCalls {
			unanswered[call.ID] = true
			message.Content = append(message.Content, part{Text: call.Function.Arguments})
		}
		req.add(message.Role, message.Content)
	}
	if len(unanswered) > 0 {
		return errors.New("each tool call must be followed by a tool message")
	}
	return nil
}

func (body openAIRequest) readFormat(req *Request) error {
	switch format := body.Format.Schema; body.Format.Type {
	case "json_object":
		if !strings.Contains(strings.ToLower(promptOf(req.Messages)), "json") {
			return errors.New("'messages' must contain the word 'json' to use 'json_object'")
		}
	case "json_schema":
		req.SchemaName, req.Schema = format.Name, format.Schema
		if !validName.MatchString(format.Name) {
			return errors.New("the format's name is invalid")
		}
		if format.Strict {
			return checkSchema(format.Schema, allRequired)
		}
	}
	return nil
}

func (openAI) envelope(req Request, kind string, choices ...object) object {
	return object{"id": "chatcmpl-1", "object": kind, "created": 1, "model": req.Model, "choices": append([]object{}, choices...)}
}

func (openAI) ending(req Request, reply Reply) (reason string, usage object) {
	reason = "stop"
	if reply.Cut {
		reason = "length"
	} else if len(reply.Calls) > 0 {
		reason = "tool_calls"
	}
	in, out := tokens(req.Prompt), tokens(reply.Text)
	return reason, object{"prompt_tokens": in, "completion_tokens": out, "total_tokens": in + out}
}

func (openAI) call(name, arguments string) object {
	return object{"id": newCallID(), "type": "function", "function": object{"name": name, "arguments": arguments}}
}

func (p openAI) whole(req Request, reply Reply) object {
	message := object{"role": "assistant", "content": reply.Text}
	if reply.Reasoning != "" {
		message["reasoning_content"] = reply.Reasoning
	}
	var calls []object
	for _, call := range reply.Calls {
		calls = append(calls, p.call(call.Name, call.Arguments))
		message["tool_calls"] = calls
	}
	reason, usage := p.ending(req, reply)
	body := p.envelope(req, "chat.completion", object{"index": 0, "message": message, "finish_reason": reason})
	body["usage"] = usage
	return body
}

func (p openAI) stream(w http.ResponseWriter, req Request, reply Reply) {
	const kind = "chat.completion.chunk"
	delta := func(change object) { send(w, "", p.envelope(req, kind, object{"index": 0, "delta": change})) }
	delta(object{"role": "assistant"})
	for _, piece := range pieces(reply.Reasoning) {
		delta(object{"reasoning_content": piece})
	}
	for _, piece := range pieces(reply.Text) {
		delta(object{"content": piece})
	}
	for i, call := range reply.Calls {
		opening := p.call(call.Name, "")
		opening["index"] = i
		delta(object{"tool_calls": []object{opening}})
		for _, piece := range pieces(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	reason, usage := p.ending(req, reply)
	send(w, "", p.envelope(req, kind, object{"index": 0, "delta": object{}, "finish_reason": reason}))
	if strings.Contains(string(req.Body), `"include_usage":true`) {
		last := p.envelope(req, kind)
		last["usage"] = usage
		send(w, "", last)
	}
	send(w, "", "[DONE]")
}
