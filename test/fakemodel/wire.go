package fakemodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
)

var lastCallID atomic.Int64

func newCallID() string { return fmt.Sprint("call_", lastCallID.Add(1)) }

func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

func respond(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body))
}

func failure(status int, message string) object {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	return object{"type": "error", "error": object{"type": kind, "message": cmp.Or(message, http.StatusText(status))}}
}

func refuse(w http.ResponseWriter, status int, message string) {
	respond(w, status, failure(status, message))
}

// send writes one server-sent event. data is encoded unless it is a string.
func send(w http.ResponseWriter, event string, data any) {
	w.Header().Set("Content-Type", "text/event-stream")
	if event != "" {
		_, _ = fmt.Fprintf(w, "event: %s\n", event)
	}
	if _, literal := data.(string); !literal {
		data = encode(data)
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush()
}

// pieces splits text as a stream would.
func pieces(text string) []string {
	var all []string
	for piece := range slices.Chunk([]rune(text), 8) {
		all = append(all, string(piece))
	}
	return all
}

func promptOf(messages []Message) string {
	texts := make([]string, len(messages))
	for i, message := range messages {
		texts[i] = message.Text
	}
	return strings.Join(texts, "\n")
}

func tokens(text string) int { return len(text)/4 + 1 }

// part is a piece of a message's content in either protocol.
type part struct {
	Type, Text, ID, Signature string
	Input                     json.RawMessage
	Content                   content
	ToolUseID                 string    `json:"tool_use_id"`
	CacheControl              *struct{} `json:"cache_control"`
}

// content is a string or a list of parts.
type content []part

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]part)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

// add records one message.
func (r *Request) add(role string, c content) {
	var texts []string
	for _, p := range c {
		if strings.HasPrefix(p.Type, "image") {
			r.Images++
		}
		for _, inner := range p.Content {
			texts = append(texts, inner.Text)
		}
		if text := p.Text + string(p.Input); text != "" {
			texts = append(texts, text)
		}
	}
	r.Messages = append(r.Messages, Message{role, strings.Join(texts, "\n")})
}

// addTool records a tool. The answer tool is known by how its description starts.
func (r *Request) addTool(name, description string, schema json.RawMessage) error {
	if !validName.MatchString(name) || slices.Contains(r.Tools, name) {
		return fmt.Errorf("tool name %q is invalid or repeated", name)
	}
	r.Tools = append(r.Tools, name)
	if strings.HasPrefix(description, "Give your final answer") {
		r.SchemaName, r.Schema = name, schema
	}
	return nil
}
