package anthropic

import (
	"encoding/json"
	"io"
	"net/http"

	"minds/model"
	"minds/model/internal/wire"
)

// message is a whole answer.
type message struct {
	Error      any
	Content    []block
	StopReason string `json:"stop_reason"`
	Usage      usage
}

type usage struct {
	Input      int `json:"input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	Output     int `json:"output_tokens"`
}

type block struct {
	Type, Text, Thinking, Signature, Data, ID, Name string
	Input                                           json.RawMessage
	// streamed is the input so far, which replaces the empty one that a stream starts the block with.
	streamed []byte
}

// event is one step of a stream.
type event struct {
	Message *message
	Usage   *usage
	Index   int
	Block   block `json:"content_block"`
	Delta   struct {
		Text, Thinking, Signature string
		Input                     string `json:"partial_json"`
		StopReason                string `json:"stop_reason"`
	}
}

func read(raw *http.Response, req model.Request) (*message, error) {
	if wire.Streamed(raw) {
		return readStream(raw.Body, req)
	}
	body, err := io.ReadAll(raw.Body)
	if err != nil {
		return nil, err
	}
	var m message
	if err := json.Unmarshal(body, &m); err != nil {
		return nil, err
	}
	if m.Error != nil {
		return nil, wire.Refusal(http.StatusOK, body)
	}
	if m.Content == nil {
		return nil, io.ErrUnexpectedEOF
	}
	return &m, nil
}

func readStream(stream io.Reader, req model.Request) (*message, error) {
	var m message
	for received := range wire.Events(stream) {
		switch received.Type {
		case "", "ping":
			continue
		case "error":
			return nil, wire.Refusal(http.StatusOK, []byte(received.Data))
		case "message_stop":
			return &m, nil
		}
		// The message and its usage are decoded in place, so each event changes only the fields that it has.
		e := event{Message: &m, Usage: &m.Usage}
		if err := json.Unmarshal([]byte(received.Data), &e); err != nil {
			return nil, err
		}
		switch received.Type {
		case "message_delta":
			m.StopReason = e.Delta.StopReason
		case "content_block_start":
			m.Content = append(m.Content, e.Block)
		case "content_block_delta":
			if e.Index < 0 || e.Index >= len(m.Content) {
				return nil, io.ErrUnexpectedEOF
			}
			m.Content[e.Index].extend(&e, req)
		}
	}
	return nil, io.ErrUnexpectedEOF
}

// extend adds a delta, and shows the answer so far.
func (b *block) extend(e *event, req model.Request) {
	b.Text, b.Thinking, b.Signature = b.Text+e.Delta.Text, b.Thinking+e.Delta.Thinking, b.Signature+e.Delta.Signature
	if b.streamed = append(b.streamed, e.Delta.Input...); len(b.streamed) > 0 {
		b.Input = b.streamed
	}
	switch {
	case req.Stream == nil:
	case b.Type == "text":
		req.Stream(b.Text)
	case wire.IsAnswer(req, b.Name):
		req.Stream(string(b.Input))
	}
}
