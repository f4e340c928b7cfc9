// Package model is the vocabulary for chat and embedding models, and the rules
// that every provider shares: retries, back-off and reading structured replies.
package model

import (
	"context"
	"encoding/json"
	"errors"
)

var (
	// ErrUnavailable means no request can succeed just now: an outage, a rate
	// limit, a bad key or an unknown model. Keep the work and try later.
	ErrUnavailable = errors.New("the model is unavailable")
	// ErrRejected means this request will never succeed. Set the work aside.
	ErrRejected = errors.New("the model rejected the request")
	// ErrTooLong means the prompt exceeds the context. Send a shorter one.
	ErrTooLong = errors.New("the prompt exceeds the model's context")
	// ErrMalformed means the reply could not be read, even after one repair call.
	ErrMalformed = errors.New("the model's reply could not be read")
)

// Chat is a language model. Errors wrap one of this package's sentinels or the
// context's error, and never quote a prompt, a reply or a key.
type Chat interface {
	Complete(ctx context.Context, req Request) (Response, error)
}

// Request is one call.
type Request struct {
	System   string
	Messages []Message
	// Schema, if set, is the shape that the final answer must have.
	Schema *Schema
	// Tools may be called instead of answering. With a Schema too, the answer
	// is itself offered as a tool, and still comes back in Response.Text.
	Tools     []Tool
	MaxTokens int
	// Think asks for the model's native reasoning, which is never returned as text.
	Think bool
	// Stream, if set, receives the whole raw answer so far each time it grows.
	Stream func(soFar string)
}

// Role says who a message is from.
type Role string

// The roles of a conversation with a model.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one step of the exchange. Neighbours of one role may be merged.
type Message struct {
	Role   Role    `json:"role"`
	Text   string  `json:"text,omitempty"`
	Images []Image `json:"images,omitempty"`
	// Steady marks the end of a prefix that the next request will repeat.
	Steady bool       `json:"steady,omitempty"`
	Calls  []ToolCall `json:"calls,omitempty"`
	// CallID is the call that a ToolResult answers.
	CallID string `json:"call_id,omitempty"`
	// Native is what the provider needs echoed between tool calls, such as reasoning.
	Native json.RawMessage `json:"native,omitempty"`
}

// Image is a picture for a model that can see.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage
}

// ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// Response holds the assistant's message: tool calls if Calls is not empty, else the answer.
type Response struct {
	Message
	// Cut is set when the answer stopped at a token limit.
	Cut   bool
	Usage Usage
}

// Usage is what calls consumed, as the provider reported it.
type Usage struct {
	Calls int `json:"calls"`
	// Input includes Cached.
	Input  int `json:"input"`
	Cached int `json:"cached"`
	Output int `json:"output"`
	// Cost is in the currency of the configured prices, and 0 without them.
	Cost float64 `json:"cost"`
}

// Add counts more into u.
func (u *Usage) Add(more Usage) {
	u.Calls += more.Calls
	u.Input += more.Input
	u.Cached += more.Cached
	u.Output += more.Output
	u.Cost += more.Cost
}

// Tokens is the total read and written.
func (u Usage) Tokens() int { return u.Input + u.Output }
