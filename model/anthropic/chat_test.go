package anthropic

import (
	"errors"
	"strings"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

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
		var message sdk.Message
		if err := message.UnmarshalJSON([]byte(`{"content":[{"type":"text","text":"a"}],"stop_reason":"` + reason + `",
			"usage":{"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300,"output_tokens":4}}`)); err != nil {
			t.Fatal(err)
		}
		resp, err := new(Chat).response(model.Request{}, &message)
		if resp.Text != want.text || resp.Cut != want.cut || !errors.Is(err, want.err) || resp.Usage != (model.Usage{Calls: 1, Input: 321, Cached: 20, Output: 4}) {
			t.Errorf("%s: got %+v, %v", reason, resp, err)
		}
	}
}
