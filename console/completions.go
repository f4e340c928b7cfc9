package console

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"minds/bridges"
	"minds/minds"
)

const (
	completionsPath = "/v1/"
	// anonymous is the local person behind every request that names none.
	anonymous = "API user"
	// maxCompletionBytes leaves room for the whole history, which front ends send each time.
	maxCompletionBytes = 16 << 20
	keepAliveInterval  = 10 * time.Second
)

// completionRequest is the part of OpenAI's request that applies. A Mind keeps
// its own history and settings, so only the last user message is read.
type completionRequest struct {
	Model            string              `json:"model" jsonschema:"A Mind's id or name."`
	Messages         []completionMessage `json:"messages"`
	User             string              `json:"user,omitempty" jsonschema:"The local person who is speaking."`
	SafetyIdentifier string              `json:"safety_identifier,omitempty" jsonschema:"Stands in for user."`
	Stream           bool                `json:"stream,omitempty"`
	StreamOptions    struct {
		IncludeUsage bool `json:"include_usage,omitempty"`
	} `json:"stream_options,omitzero"`
}

type completionMessage struct {
	Role    string          `json:"role"`
	Name    string          `json:"name,omitempty"`
	Content json.RawMessage `json:"content,omitempty"`
}

func (m completionMessage) text() (text string, err error) {
	if json.Unmarshal(m.Content, &text) == nil {
		return text, nil
	}
	var parts []struct{ Type, Text string }
	if json.Unmarshal(m.Content, &parts) != nil {
		return "", invalid("a message's content is text, or a list of parts")
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		if part.Type != "text" {
			return "", invalid("only text is taken here, not %.40q", part.Type)
		}
		texts[i] = part.Text
	}
	return strings.Join(texts, "\n"), nil
}

type completion struct {
	ID      string             `json:"id"`
	Object  string             `json:"object"`
	Created int64              `json:"created"`
	Model   string             `json:"model"`
	Choices []completionChoice `json:"choices"`
	Usage   *completionUsage   `json:"usage,omitempty"`
}

type completionChoice struct {
	Index        int             `json:"index"`
	Message      *completionText `json:"message,omitempty"`
	Delta        *completionText `json:"delta,omitempty"`
	FinishReason *string         `json:"finish_reason"`
}

type completionText struct {
	Role    string `json:"role,omitempty"`
	Content string `json:"content"`
}

type completionUsage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
}

type completionFailure struct {
	Error struct {
		Message string `json:"message"`
		Type    string `json:"type"`
	} `json:"error"`
}

func completionFailureOf(err error) (f completionFailure) {
	if f.Error.Message, f.Error.Type = err.Error(), "server_error"; statusOf(err) < http.StatusInternalServerError {
		f.Error.Type = "invalid_request_error"
	}
	return f
}

type modelList struct {
	Object string       `json:"object"`
	Data   []modelEntry `json:"data"`
}

type modelEntry struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
}

func modelOf(mind string) modelEntry { return modelEntry{ID: mind, Object: "model", OwnedBy: "minds"} }

func (s *Server) routeCompletions(api *router) {
	api.add(tokenOnly, "GET "+completionsPath+"models", "The Minds, as OpenAI's clients list models", answer(func(*http.Request) (modelList, error) {
		list := modelList{Object: "list", Data: []modelEntry{}}
		for _, id := range s.Host.Usable() {
			list.Data = append(list.Data, modelOf(id))
		}
		return list, nil
	}))
	api.add(tokenOnly, "GET "+completionsPath+"models/{mind}", "One Mind, as a model",
		forMind(s, func(_ *http.Request, mind string) (modelEntry, error) { return modelOf(mind), nil }))
	api.add(tokenOnly, "POST "+completionsPath+"chat/completions", "Talk with a Mind in a DM, through OpenAI's protocol",
		endpoint{HandlerFunc: s.complete, in: reflect.TypeFor[completionRequest](), out: reflect.TypeFor[completion](), gives: "text/event-stream"})
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	// A client's automatic retry would be heard as a second message.
	w.Header().Set("X-Should-Retry", "false")
	asked, err := body[completionRequest](r, maxCompletionBytes)
	var d bridges.Delivery
	if err == nil {
		d, err = s.completionDelivery(r, asked)
	}
	if err != nil {
		writeError(w, r, err)
		return
	}
	c := completion{ID: "chatcmpl-" + rand.Text(), Object: "chat.completion", Created: d.Time.Unix(), Model: asked.Model}
	if asked.Stream {
		s.streamCompletion(w, r, d, c, asked.StreamOptions.IncludeUsage)
		return
	}
	text, usage, err := s.converse(r, d)
	if err != nil {
		writeError(w, r, err)
		return
	}
	c.Choices, c.Usage = []completionChoice{{Message: &completionText{"assistant", text}, FinishReason: new("stop")}}, &usage
	writeJSON(w, http.StatusOK, c)
}

func (s *Server) completionDelivery(r *http.Request, asked completionRequest) (bridges.Delivery, error) {
	if asked.Model == "" {
		return bridges.Delivery{}, invalid("model must name a Mind")
	}
	for _, m := range slices.Backward(asked.Messages) {
		if m.Role != "user" {
			continue
		}
		text, err := m.text()
		if err != nil {
			return bridges.Delivery{}, err
		}
		from := cmp.Or(asked.User, asked.SafetyIdentifier, m.Name, anonymous)
		return s.delivery(r, Message{ID: MessageID(r.Header.Get("Idempotency-Key")), From: from, Text: text, DM: asked.Model})
	}
	return bridges.Delivery{}, invalid("messages has none with the role user")
}

// converse returns what the Mind committed in answer, which is empty if it kept silent.
func (s *Server) converse(r *http.Request, d bridges.Delivery) (string, completionUsage, error) {
	outcome, err := s.Host.Post(r.Context(), d)
	if err == nil && len(outcome.Replies) == 0 && len(outcome.Problems) > 0 {
		err = fmt.Errorf("%w: %s", errUnanswered, outcome.Problems[0].Cause)
	}
	answers := append(outcome.Replies, outcome.Reactions...)
	if err != nil || len(answers) == 0 {
		return "", completionUsage{}, err
	}
	trace, err := s.turn(r.Context(), answers[0].Mind, answers[0].ID)
	if errors.Is(err, minds.ErrNotFound) {
		err = nil
	}
	used := trace.Usage
	return strings.TrimSpace(answers[0].Text), completionUsage{used.Input, used.Output, used.Input + used.Output}, err
}

// streamCompletion holds the connection open, and sends the text once it is committed, since a stream cannot take words back.
func (s *Server) streamCompletion(w http.ResponseWriter, r *http.Request, d bridges.Delivery, c completion, withUsage bool) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(choices ...completionChoice) {
		c.Object, c.Choices = "chat.completion.chunk", append([]completionChoice{}, choices...)
		writeEvent(w, c)
	}
	send(completionChoice{Delta: &completionText{Role: "assistant"}})
	stop := keepAlive(w)
	text, usage, err := s.converse(r, d)
	if stop(); err != nil {
		writeEvent(w, completionFailureOf(err))
		return
	}
	send(completionChoice{Delta: &completionText{Content: text}})
	send(completionChoice{Delta: &completionText{}, FinishReason: new("stop")})
	if c.Usage = &usage; withUsage {
		send()
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// keepAlive writes comments to an event stream, which is the caller's again once stop has returned.
func keepAlive(w http.ResponseWriter) (stop func()) {
	stopping := make(chan struct{})
	go func() {
		for {
			select {
			case <-stopping:
				return
			case <-time.After(keepAliveInterval):
				fmt.Fprint(w, ": thinking\n\n")
				flush(w)
			}
		}
	}()
	return func() { stopping <- struct{}{} }
}
