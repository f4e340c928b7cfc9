package wire

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"

	"minds/model"
)

// Tools returns the request's tools and, if it has a schema too, the answer as a last tool.
func Tools(req model.Request, answer func(*model.Schema) json.RawMessage) []model.Tool {
	tools := slices.Clone(req.Tools)
	for i, tool := range tools {
		if len(tool.Parameters) == 0 {
			tools[i].Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
	}
	if len(tools) == 0 || req.Schema == nil {
		return tools
	}
	return append(tools, model.Tool{
		Name: req.Schema.Name, Parameters: answer(req.Schema),
		Description: "Give your final answer. Call this alone, once you need no other tool.",
	})
}

// IsAnswer reports whether a call to the named tool is the answer.
func IsAnswer(req model.Request, tool string) bool {
	return req.Schema != nil && tool == req.Schema.Name
}

// Settle leaves a response with either an answer or calls that are safe to run
// and store. An answer given beside other calls is dropped, as it was written
// before their results; so are calls that a token limit may have cut short.
func Settle(req model.Request, resp model.Response) model.Response {
	calls, answer := resp.Calls, resp.Text
	resp.Role, resp.Calls, resp.Usage.Calls = model.Assistant, nil, 1
	for _, call := range calls {
		if IsAnswer(req, call.Name) {
			answer = string(call.Arguments)
			continue
		}
		if resp.Cut || len(req.Tools) == 0 {
			continue
		}
		if call.ID == "" {
			call.ID = rand.Text()[:9] // Mistral's templates insist on nine characters
		}
		if call.Arguments = bytes.TrimSpace(call.Arguments); len(call.Arguments) == 0 {
			call.Arguments = json.RawMessage("{}")
		} else if !json.Valid(call.Arguments) {
			call.Arguments, _ = json.Marshal(string(call.Arguments))
		}
		resp.Calls = append(resp.Calls, call)
	}
	if len(resp.Calls) == 0 {
		resp.Text, resp.Native = answer, nil
	}
	return resp
}

// Arguments returns a past call's arguments as an object, which is all that servers take back.
func Arguments(call model.ToolCall) json.RawMessage {
	if !bytes.HasPrefix(call.Arguments, []byte("{")) {
		return json.RawMessage("{}")
	}
	return call.Arguments
}

// Shape is the instruction that stands in for an enforced schema.
func Shape(schema *model.Schema) string {
	return "\n\nAnswer with one JSON object that fits this JSON Schema, and nothing else:\n" + string(schema.JSON)
}

// Headroom is how many tokens to add to a reply's limit for reasoning, which counts against it.
func Headroom(context int) int { return min(8192, context/4) }

// Dialect remembers what a server accepts, as a value of type D.
type Dialect[D comparable] struct{ known atomic.Pointer[D] }

// Set replaces what is known.
func (d *Dialect[D]) Set(known D) { d.known.Store(&known) }

// Speak sends a request. While the server refuses it and adapt can change the
// dialect or the request to suit, it is sent again. A changed dialect is kept
// only once it has worked. adapt must run out of changes.
func (d *Dialect[D]) Speak(
	req model.Request,
	send func(*D, model.Request) (model.Response, error),
	adapt func(*D, *model.Request, *model.Failure) bool,
) (model.Response, error) {
	known := *d.known.Load()
	for trying := known; ; {
		resp, err := send(&trying, req)
		if err == nil && trying != known {
			d.Set(trying)
		}
		failure, ok := errors.AsType[*model.Failure](err)
		if !ok || (failure.Fault != model.Refused && failure.Fault != model.Crashed) {
			return resp, err
		}
		if !adapt(&trying, &req, failure) && !dropImages(&req, failure) {
			return resp, err
		}
	}
}

// dropImages lets a message be answered although the server cannot read its picture.
func dropImages(req *model.Request, failure *model.Failure) bool {
	return Mentions(failure, "image", "vision", "multimodal") && Strip(req, func(m *model.Message) bool {
		had := len(m.Images) > 0
		m.Images = nil
		return had
	})
}

// Strip applies remove to a copy of each message, and reports whether any call did.
func Strip(req *model.Request, remove func(*model.Message) bool) (changed bool) {
	req.Messages = slices.Clone(req.Messages)
	for i := range req.Messages {
		changed = remove(&req.Messages[i]) || changed
	}
	return changed
}

// Breakpoints returns the indexes of the last three steady messages. Providers
// allow four cache breakpoints, and the system text takes one.
func Breakpoints(messages []model.Message) []int {
	var steady []int
	for i, message := range messages {
		if message.Steady {
			steady = append(steady, i)
		}
	}
	return steady[max(0, len(steady)-3):]
}
