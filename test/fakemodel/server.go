// Package fakemodel is a stand-in for hosted model APIs. It speaks the OpenAI
// chat and embeddings protocols and the Anthropic messages protocol, refuses
// what their documentation says they refuse, and answers from a script.
package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Request is a chat request in either protocol.
type Request struct {
	Header http.Header
	Body   []byte
	Model  string
	// Messages has the system text first, with the role "system".
	Messages []Message
	// Prompt is the text of all the messages, tool calls and results included.
	Prompt string
	// Schema is the shape asked for, as a format or as the answer tool.
	Schema json.RawMessage
	// SchemaName is its name. Anthropic's format has none.
	SchemaName string
	// Tools are the names of the tools on offer, the answer tool included.
	Tools  []string
	Images int
	Stream bool
}

// Message is the role and text of one message.
type Message struct{ Role, Text string }

// Reply is what the script wants the server to do.
type Reply struct {
	// Text is the message's content, sent exactly as given.
	Text  string
	Calls []Call
	// Reasoning is sent in the protocol's own field for it.
	Reasoning string
	// Cut reports that the token limit was reached.
	Cut bool
	// Status, if set, makes this an error whose message is Text. With 200, the
	// error comes inside a successful response.
	Status     int
	RetryAfter time.Duration
	// Hang holds the request until the client leaves or the server closes.
	Hang bool
}

// Call is a tool call. Arguments is JSON.
type Call struct{ Name, Arguments string }

// Script decides each reply. It is called concurrently, and may block.
type Script func(Request) Reply

// JSON is a reply whose text is value, encoded.
func JSON(value any) Reply { return Reply{Text: string(encode(value))} }

// Say is a turn's reply that says text and remembers each of notes.
func Say(text string, notes ...string) Reply {
	remember := []object{}
	for _, note := range notes {
		remember = append(remember, object{"text": note, "salience": 7})
	}
	return Reply{Text: fmt.Sprintf(`{"say":%s,"remember":%s}`, encode(text), encode(remember))}
}

// Server is a running stand-in.
type Server struct {
	// URL is the base address for either provider. It ends in /v1.
	URL string

	http    *httptest.Server
	closing chan struct{}
	close   sync.Once

	mu       sync.Mutex
	script   Script
	requests []Request
}

// Start serves script on a free loopback port until Close.
func Start(script Script) *Server {
	s := &Server{script: script, closing: make(chan struct{})}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", s.chat(openAI{}))
	mux.Handle("POST /v1/messages", s.chat(anthropic{}))
	mux.HandleFunc("POST /v1/embeddings", embeddings)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + "/v1"
	return s
}

// Close stops the server, and releases requests that hang.
func (s *Server) Close() {
	s.close.Do(func() { close(s.closing) })
	s.http.Close()
}

// SetScript replaces the script for later requests.
func (s *Server) SetScript(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Requests returns the chat requests so far, oldest first, refused ones included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Reset forgets the recorded requests.
func (s *Server) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

type object = map[string]any

type protocol interface {
	// decode fills req from its Body, and returns the rule that it breaks, if any.
	decode(req *Request) error
	whole(req Request, reply Reply) object
	stream(w http.ResponseWriter, req Request, reply Reply)
}

func (s *Server) chat(p protocol) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		req := Request{Header: r.Header, Body: body}
		broken := p.decode(&req)
		req.Prompt = promptOf(req.Messages)
		s.mu.Lock()
		s.requests = append(s.requests, req)
		script := s.script
		s.mu.Unlock()
		if broken != nil {
			refuse(w, http.StatusBadRequest, broken.Error())
			return
		}
		switch reply := script(req); {
		case reply.Hang:
			select {
			case <-r.Context().Done():
			case <-s.closing:
			}
			panic(http.ErrAbortHandler)
		case reply.Status == http.StatusOK && req.Stream:
			send(w, "error", failure(http.StatusBadGateway, reply.Text))
		case reply.Status == http.StatusOK:
			respond(w, http.StatusOK, failure(http.StatusBadGateway, reply.Text))
		case reply.Status != 0:
			if reply.RetryAfter > 0 {
				w.Header().Set("Retry-After", strconv.Itoa(int((reply.RetryAfter+time.Second-1)/time.Second)))
			}
			refuse(w, reply.Status, reply.Text)
		case req.Stream:
			p.stream(w, req, reply)
		default:
			respond(w, http.StatusOK, p.whole(req, reply))
		}
	}
}
