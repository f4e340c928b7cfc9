package anthropic

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"minds/config"
	"minds/model"
	"minds/test/fakemodel"
)

func standIn(t *testing.T, name string, script fakemodel.Script) (*Chat, *fakemodel.Server) {
	server := fakemodel.Start(script)
	t.Cleanup(server.Close)
	return New(config.Model{URL: server.URL, Model: name, Context: 100000, TimeoutSeconds: 60}), server
}

func hello(fakemodel.Request) fakemodel.Reply { return fakemodel.Reply{Text: "hello"} }

func TestAnyTranscriptKeepsToTheRules(t *testing.T) {
	chat, server := standIn(t, "m", hello)
	req := model.Request{System: "You are Luna.", MaxTokens: 30000, Messages: []model.Message{{Role: model.User, Text: " "}}}
	for range 6 {
		req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "hi", Steady: true}, model.Message{Role: model.Assistant, Text: "yes"})
	}
	if _, err := chat.Complete(t.Context(), req); err != nil || strings.Count(string(server.Requests()[0].Body), "cache_control") != 4 {
		t.Errorf("%v, sent %v", err, server.Requests())
	}
}

func TestThinkingSuitsTheModel(t *testing.T) {
	for _, c := range []struct {
		name  string
		think bool
		has   string
	}{
		{"claude-haiku-4-5", true, `"budget_tokens":8192`},
		{"claude-haiku-4-5", false, `"max_tokens":100`},
		{"claude-sonnet-5-5", true, `"adaptive"`},
		{"claude-sonnet-5-5", false, `"effort":"low"`},
	} {
		chat, server := standIn(t, c.name, hello)
		_, err := chat.Complete(t.Context(), model.Request{Think: c.think, MaxTokens: 100})
		if body := string(server.Requests()[0].Body); err != nil || !strings.Contains(body, c.has) {
			t.Errorf("%+v: %v, sent %s", c, err, body)
		}
	}
}

func TestThinkingThatNoLongerVerifiesIsLeftOut(t *testing.T) {
	chat, server := standIn(t, "m", hello)
	_, err := chat.Complete(t.Context(), model.Request{MaxTokens: 100, Messages: []model.Message{
		{Role: model.User, Text: "hi"},
		{
			Role: model.Assistant, Calls: []model.ToolCall{{ID: "a", Name: "search"}},
			Native: []byte(`{"model":"m","blocks":[{"type":"thinking","thinking":"hm","signature":"stale"}]}`),
		},
		{Role: model.ToolResult, CallID: "a", Text: "found"},
	}})
	if err != nil || len(server.Requests()) != 2 {
		t.Errorf("%v after %d requests", err, len(server.Requests()))
	}
}

func TestOverloadIsPassing(t *testing.T) {
	chat, _ := standIn(t, "m", func(fakemodel.Request) fakemodel.Reply { return fakemodel.Reply{Status: 529} })
	_, err := chat.Complete(t.Context(), model.Request{MaxTokens: 100})
	if failure, ok := errors.AsType[*model.Failure](err); !ok || failure.Fault != model.Busy {
		t.Errorf("got %v", err)
	}
}

func TestStopReasonsAndUsage(t *testing.T) {
	for reason, want := range map[string]struct {
		text string
		cut  bool
		err  error
	}{
		"end_turn":                      {text: "a"},
		"model_context_window_exceeded": {text: "a", cut: true},
		"schema_enforcement_failed":     {},
		"refusal":                       {err: model.ErrRejected},
	} {
		var message message
		if err := json.Unmarshal([]byte(`{"content":[{"type":"text","text":"a"}],"stop_reason":"`+reason+`",
			"usage":{"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300,"output_tokens":4}}`), &message); err != nil {
			t.Fatal(err)
		}
		resp, err := new(Chat).response(model.Request{}, &message)
		if resp.Text != want.text || resp.Cut != want.cut || !errors.Is(err, want.err) || resp.Usage != (model.Usage{Calls: 1, Input: 321, Cached: 20, Output: 4}) {
			t.Errorf("%s: got %+v, %v", reason, resp, err)
		}
	}
}

type doFunc func(*http.Request) (*http.Response, error)

func (f doFunc) Do(r *http.Request) (*http.Response, error) { return f(r) }

// Anthropic's own client is the reference for what goes out, and for what a stream adds up to.
func TestAgreesWithAnthropicsClient(t *testing.T) {
	server := fakemodel.Start(func(fakemodel.Request) fakemodel.Reply {
		return fakemodel.Reply{Text: "Let me look, one moment.", Reasoning: "The weather needs a tool.", Calls: []fakemodel.Call{
			{Name: "weather", Arguments: `{"city":"Ürümqi","days":3}`}, {Name: "clock", Arguments: `{}`},
		}}
	})
	t.Cleanup(server.Close)
	chat := New(config.Model{URL: server.URL, Model: "m", Key: "key", Context: 100000})
	raw, err := chat.endpoint.Post(t.Context(), chat.body(&dialect{think: "adaptive"}, model.Request{Think: true, MaxTokens: 100, Stream: func(string) {}}))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = raw.Body.Close() }()
	var stream bytes.Buffer
	ours, err := readStream(io.TeeReader(raw.Body, &stream), model.Request{})
	if err != nil {
		t.Fatal(err)
	}

	var sent *http.Request
	service := sdk.NewMessageService(option.WithBaseURL(strings.TrimSuffix(server.URL, "/v1")), option.WithAPIKey("key"),
		option.WithHTTPClient(doFunc(func(r *http.Request) (*http.Response, error) {
			sent = r
			return &http.Response{StatusCode: http.StatusOK, Header: raw.Header, Body: io.NopCloser(&stream)}, nil
		})))
	var whole sdk.Message
	for events := service.NewStreaming(t.Context(), sdk.MessageNewParams{Model: "m", MaxTokens: 100}); events.Next(); {
		if err := whole.Accumulate(events.Current()); err != nil {
			t.Fatal(err)
		}
	}
	var theirs message
	if err := json.Unmarshal([]byte(whole.RawJSON()), &theirs); err != nil || len(theirs.Content) != 4 {
		t.Fatalf("%v, in %s", err, whole.RawJSON())
	}
	if diff := cmp.Diff(&theirs, ours, cmpopts.IgnoreUnexported(block{})); diff != "" {
		t.Error(diff)
	}
	for _, name := range []string{"Authorization", "X-Api-Key", "Anthropic-Version", "Content-Type"} {
		if got, want := raw.Request.Header.Get(name), sent.Header.Get(name); got != want {
			t.Errorf("%s is %q, not %q", name, got, want)
		}
	}
	if got, want := raw.Request.URL.String(), sent.URL.String(); got != want {
		t.Errorf("posted to %s, not %s", got, want)
	}
}

func FuzzReadStream(f *testing.F) {
	f.Add("event: content_block_start\ndata: {}\n\nevent: content_block_delta\ndata: {\"index\":1}\n\nevent: message_stop\ndata: {}\n\n")
	f.Add("event: message_start\ndata: {\"message\":null,\"usage\":null}\n\nevent: message_stop\ndata: {}\n\n")
	f.Fuzz(func(t *testing.T, stream string) {
		m, err := readStream(strings.NewReader(stream), model.Request{Stream: func(string) {}})
		if (m == nil) == (err == nil) || m != nil && !strings.Contains(stream, "message_stop") {
			t.Errorf("got %+v, %v", m, err)
		}
	})
}
