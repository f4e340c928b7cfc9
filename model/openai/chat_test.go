package openai

import (
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"minds/config"
	"minds/model"
	"minds/test/fakemodel"
)

type mood string

func (mood) Enum() []string { return []string{"glad"} }

type reply struct {
	Say  string `json:"say"`
	Mood mood   `json:"mood,omitempty"`
}

func turnRequest() model.Request {
	return model.Request{
		System: "You are Luna.", Schema: model.SchemaFor[reply]("reply"), MaxTokens: 100,
		Messages: []model.Message{{Role: model.User, Text: "earlier", Steady: true}, {Role: model.User, Text: "hi"}},
	}
}

// posingAs returns a client of a stand-in, in the dialect guessed for another address.
func posingAs(t *testing.T, url, name string, script fakemodel.Script) (*Chat, *fakemodel.Server) {
	server := fakemodel.Start(script)
	t.Cleanup(server.Close)
	chat := New(config.Model{URL: server.URL, Model: name, Context: 4000})
	chat.dialect.Set(guess(config.Model{URL: url, Model: name}))
	return chat, server
}

func hello(fakemodel.Request) fakemodel.Reply { return fakemodel.Say("hello") }

func TestKnownServersGetTheirDialectAtOnce(t *testing.T) {
	for _, c := range []struct{ url, name, has, lacks string }{
		{"https://api.openai.com/v1", "gpt-4.1", `"strict":true "max_completion_tokens":100 ["glad",null]`, "reasoning_effort prompt_cache"},
		{"https://api.openai.com/v1", "gpt-6-luna", `"reasoning_effort":"none" "prompt_cache_breakpoint"`, `"max_tokens"`},
		{"https://api.deepseek.com", "m", `"json_object" "disabled" \"mood\"`, "json_schema"},
		{"https://openrouter.ai/api/v1", "anthropic/m", `"cache_control" "strict":true \"mood\"`, "reasoning_effort"},
		{"http://127.0.0.1:11434/v1", "m", `"json_schema" "max_tokens":100 "reasoning_effort":"none"`, `strict \"mood\"`},
		{"http://127.0.0.1:8080/v1", "m", `"required":["say"] "content":"earlier\n\nhi"`, "strict reasoning stream"},
	} {
		chat, server := posingAs(t, c.url, c.name, hello)
		if _, err := chat.Complete(t.Context(), turnRequest()); err != nil || len(server.Requests()) != 1 {
			t.Fatalf("%s: %v", c.url, err)
		}
		body := string(server.Requests()[0].Body)
		for want, words := range map[bool]string{true: c.has, false: c.lacks} {
			for word := range strings.FieldsSeq(words) {
				if strings.Contains(body, word) != want {
					t.Errorf("%s: wrong about %s in %s", c.url, word, body)
				}
			}
		}
	}
}

func TestARefusedFeatureIsGivenUpForGood(t *testing.T) {
	for feature, refusal := range map[string]string{
		`"max_tokens"`:       "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
		`"response_format"`:  "This response_format type is unavailable now",
		`"reasoning_effort"`: "Unrecognized request argument supplied: reasoning_effort",
		`"stream_options"`:   "Unknown field stream_options",
		`"role":"system"`:    "System role not supported",
		`"tool_choice"`:      "tool_choice 'required' is not supported",
		`"tools"`:            "gemma does not support tools",
	} {
		chat, server := posingAs(t, "https://example.org/v1", "m", func(req fakemodel.Request) fakemodel.Reply {
			if strings.Contains(string(req.Body), feature) {
				return fakemodel.Reply{Status: http.StatusBadRequest, Text: refusal}
			}
			return hello(req)
		})
		req := turnRequest()
		req.Think, req.Stream = true, func(string) {}
		if strings.Contains(feature, "tool") {
			req.Tools = []model.Tool{{Name: "search"}}
		}
		for range 2 {
			server.Reset()
			if _, err := chat.Complete(t.Context(), req); err != nil {
				t.Errorf("%s: %v", feature, err)
			}
		}
		if len(server.Requests()) != 1 {
			t.Errorf("%s was tried again", feature)
		}
	}
}

func TestAChangeThatDidNotHelpIsForgotten(t *testing.T) {
	chat, server := posingAs(t, "https://example.org/v1", "m", func(fakemodel.Request) fakemodel.Reply {
		return fakemodel.Reply{Status: http.StatusBadRequest, Text: "cannot read 'what is a schema?'"}
	})
	if _, err := chat.Complete(t.Context(), turnRequest()); err == nil {
		t.Fatal("no error")
	}
	server.Reset()
	server.SetScript(hello)
	if _, err := chat.Complete(t.Context(), turnRequest()); err != nil || server.Requests()[0].Schema == nil {
		t.Errorf("%v, sent %s", err, server.Requests()[0].Body)
	}
}

func TestAModelThatReasonsUnaskedGetsMoreRoom(t *testing.T) {
	chat, _ := posingAs(t, "https://example.org/v1", "m", func(req fakemodel.Request) fakemodel.Reply {
		if strings.Contains(string(req.Body), `"max_tokens":1100`) {
			return hello(req)
		}
		return fakemodel.Reply{Reasoning: "let me see", Cut: true}
	})
	if got, _, err := model.Ask[reply](t.Context(), chat, turnRequest()); err != nil || got.Say != "hello" {
		t.Errorf("got %+v, %v", got, err)
	}
}

// replaying answers every request with body, and keeps the last one.
func replaying(t *testing.T, contentType, body string) (*Chat, *string) {
	var sent string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		sent = string(data)
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return New(config.Model{URL: server.URL, Model: "m"}), &sent
}

func TestResponsesThatHoldNoAnswer(t *testing.T) {
	for body, want := range map[string]error{
		`{"choices":[{"message":{"content":null,"refusal":"No."}}]}`:                 model.ErrRejected,
		`{"choices":[{"message":{"content":"a"},"finish_reason":"content_filter"}]}`: model.ErrRejected,
		`{"choices":[{"message":{"content":"a"},"finish_reason":"error"}]}`:          model.ErrUnavailable,
		`{"choices":[]}`:       model.ErrUnavailable,
		`<html>Welcome</html>`: model.ErrUnavailable,
		`data: {"choices":[{"delta":{"content":"{\"say\":\"cut\"}"}}]}` + "\n\n": model.ErrUnavailable,
	} {
		chat, _ := replaying(t, map[bool]string{true: "text/event-stream"}[strings.HasPrefix(body, "data:")], body)
		if _, err := chat.Complete(t.Context(), turnRequest()); !errors.Is(err, want) {
			t.Errorf("%s: %v", body, err)
		}
	}
}

func TestOddToolCallsAreMendedAndSignaturesEchoed(t *testing.T) {
	chat, sent := replaying(t, "application/json", `{"choices":[{"message":{"content":[{"type":"thinking"}],"tool_calls":[
		{"id":"a","function":{"name":"search","arguments":{"for":"cats"}},"extra_content":{"google":{"thought_signature":"sig"}}},
		{"function":{"name":"search","arguments":"{broken"}}]}}],
		"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":20,"prompt_tokens_details":{"cached_tokens":4}}}`)
	req := turnRequest()
	req.Tools = []model.Tool{{Name: "search"}}
	resp, err := chat.Complete(t.Context(), req)
	if err != nil || len(resp.Calls) != 2 || resp.Calls[1].ID == "" || string(resp.Calls[1].Arguments) != `"{broken"` ||
		resp.Usage != (model.Usage{Calls: 1, Input: 10, Cached: 4, Output: 10}) {
		t.Fatalf("got %+v, %v", resp, err)
	}
	req.Messages = append(req.Messages, resp.Message)
	for name, echoed := range map[string]bool{"m": true, "another": false} {
		chat.settings.Model = name
		if _, err := chat.Complete(t.Context(), req); err != nil || strings.Contains(*sent, `"thought_signature":"sig"`) != echoed {
			t.Errorf("%v, sent %s", err, *sent)
		}
	}
}

func TestEmbedderKeepsToTheLimits(t *testing.T) {
	server := fakemodel.Start(nil)
	defer server.Close()
	texts := append(make([]string, 70), "cats purr", strings.Repeat("é long ", 20000), "cats purr")
	vectors, err := NewEmbedder(server.URL, "m", "").Embed(t.Context(), model.Passage, texts)
	if err != nil || len(vectors) != len(texts) {
		t.Fatalf("%d vectors, %v", len(vectors), err)
	}
	var same, other float64
	for i, x := range vectors[70] {
		same, other = same+float64(x*vectors[72][i]), other+float64(x*vectors[71][i])
	}
	if math.Abs(same-1) > 1e-5 || other > 0.9 {
		t.Errorf("similarities %v and %v", same, other)
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"content":[{"type":"text","text":"a"}],"tool_calls":[{"index":0,"function":{"arguments":"{"}}]}}]}`)
	f.Fuzz(func(t *testing.T, event string) {
		got := answer{req: model.Request{Tools: []model.Tool{{Name: "search"}}}}
		if errors.Join(got.add([]byte(event)), got.add([]byte(event))) != nil {
			return
		}
		if _, err := got.response("m"); err != nil && !errors.Is(err, model.ErrRejected) {
			t.Error(err)
		}
	})
}
