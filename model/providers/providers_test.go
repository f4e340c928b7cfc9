package providers

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"minds/config"
	"minds/model"
	"minds/test/fakemodel"
)

type salience int

func (salience) Bounds() (int, int) { return 1, 10 }

type reply struct {
	Say      string `json:"say"`
	Remember []struct {
		Text     string   `json:"text"`
		Salience salience `json:"salience"`
		About    string   `json:"about,omitempty"`
	} `json:"remember"`
}

// rig is one provider, streaming or not, in front of a stand-in.
type rig struct {
	*fakemodel.Server
	client   *model.Client
	req      model.Request
	previews []string
}

func newRig(t testing.TB, settings config.Model) *rig {
	t.Helper()
	r := &rig{Server: fakemodel.Start(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Say("hello there, Ada", "a note") })}
	t.Cleanup(r.Close)
	settings.URL, settings.Model = r.URL, "some-model"
	if err := settings.Check(); err != nil {
		t.Fatal(err)
	}
	clients, err := Open(map[string]config.Model{"default": settings})
	if err != nil {
		t.Fatal(err)
	}
	r.client = clients["default"]
	r.req = model.Request{System: "You are Luna.", Messages: []model.Message{
		{Role: model.User, Text: "earlier", Steady: true}, {Role: model.User, Text: "Ada: hi"},
	}}
	return r
}

func (r *rig) always(reply fakemodel.Reply) {
	r.SetScript(func(fakemodel.Request) fakemodel.Reply { return reply })
}

func (r *rig) ask(t testing.TB) (reply, model.Response, error) {
	return model.Ask[reply](t.Context(), r.client, r.req)
}

func each(t *testing.T, settings config.Model, test func(*testing.T, *rig)) {
	for _, provider := range []string{config.OpenAI, config.Anthropic} {
		for _, streaming := range []bool{false, true} {
			t.Run(fmt.Sprint(provider, " streaming=", streaming), func(t *testing.T) {
				settings.Provider = provider
				r := newRig(t, settings)
				if streaming {
					r.req.Stream = func(soFar string) { r.previews = append(r.previews, model.Partial(soFar, "say")) }
				}
				test(t, r)
			})
		}
	}
}

func TestAPlainTurnIsOneSmallRequest(t *testing.T) {
	each(t, config.Model{Key: "the-key"}, func(t *testing.T, r *rig) {
		answer := fakemodel.Say("hello there, Ada", "a note")
		answer.Reasoning = "a private thought"
		r.always(answer)
		got, resp, err := r.ask(t)
		if err != nil || got.Say != "hello there, Ada" || len(got.Remember) != 1 || strings.Contains(resp.Text, "private") {
			t.Fatalf("got %+v, %+v, %v", got, resp, err)
		}
		if u := resp.Usage; u.Calls != 1 || u.Input == 0 || u.Output < 10 {
			t.Errorf("usage %+v", u)
		}
		requests := r.Requests()
		sent := requests[0]
		if len(requests) != 1 || len(sent.Body) > 1000 || len(sent.Messages) != 2 || sent.Stream != (r.req.Stream != nil) {
			t.Errorf("%d requests: %s", len(requests), sent.Body)
		}
		if !strings.Contains(string(sent.Schema), `"properties":{"say"`) || !strings.Contains(fmt.Sprint(sent.Header), "the-key") {
			t.Errorf("sent %v %s", sent.Header, sent.Schema)
		}
		if sent.Stream && (len(r.previews) < 3 || r.previews[len(r.previews)-1] != got.Say) {
			t.Errorf("previews %q", r.previews)
		}
	})
}

func TestTheEnvironmentIsNeverSent(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		t.Setenv(name, "from-the-environment")
	}
	each(t, config.Model{}, func(t *testing.T, r *rig) {
		if _, _, err := r.ask(t); err != nil || strings.Contains(fmt.Sprint(r.Requests()[0].Header), "from-the-environment") {
			t.Errorf("%v, sent %v", err, r.Requests())
		}
	})
}

func TestToolLoop(t *testing.T) {
	each(t, config.Model{}, func(t *testing.T, r *rig) {
		r.req.Tools, r.req.Think = []model.Tool{{Name: "search", Description: "Search."}}, true
		r.always(fakemodel.Reply{Reasoning: "let me look", Calls: []fakemodel.Call{
			{Name: "search", Arguments: `{"for":"cats"}`}, {Name: "reply", Arguments: fakemodel.Say("too soon").Text}, {Name: "search", Arguments: `{}`},
		}})
		_, resp, err := r.ask(t)
		if err != nil || len(resp.Calls) != 2 || string(resp.Calls[0].Arguments) != `{"for":"cats"}` {
			t.Fatalf("got %+v, %v", resp, err)
		}
		r.req.Messages = append(r.req.Messages, resp.Message,
			model.Message{Role: model.ToolResult, CallID: resp.Calls[0].ID, Text: "three cats"},
			model.Message{Role: model.ToolResult, CallID: resp.Calls[1].ID})
		answer := fakemodel.Say("three")
		for _, ending := range []fakemodel.Reply{answer, {Calls: []fakemodel.Call{{Name: "reply", Arguments: answer.Text}}}} {
			r.Reset()
			r.always(ending)
			got, _, err := r.ask(t)
			sent := r.Requests()[0]
			if err != nil || got.Say != "three" || len(r.Requests()) != 1 || fmt.Sprint(sent.Tools) != "[search reply]" {
				t.Errorf("got %+v, %v for %s", got, err, sent.Body)
			}
			if body := string(sent.Body); !strings.Contains(body, "let me look") || !strings.Contains(sent.Prompt, "three cats") || strings.Contains(body, "response_format") {
				t.Errorf("sent %s", body)
			}
			if sent.Stream && r.previews[len(r.previews)-1] != "three" {
				t.Errorf("previews %q", r.previews)
			}
		}
	})
}

func TestImagesGoOnlyWhereTheyAreSeen(t *testing.T) {
	for vision, want := range map[bool]int{false: 0, true: 1} {
		each(t, config.Model{Vision: vision}, func(t *testing.T, r *rig) {
			r.req.Messages[1].Images = []model.Image{{MediaType: "image/png", Data: []byte("png")}, {MediaType: "image/tiff"}}
			r.SetScript(func(req fakemodel.Request) fakemodel.Reply {
				if req.Images > 0 {
					return fakemodel.Reply{Status: http.StatusBadRequest, Text: "Could not process image"}
				}
				return fakemodel.Say("hello")
			})
			if _, _, err := r.ask(t); err != nil || r.Requests()[0].Images != want || len(r.req.Messages[1].Images) != 2 {
				t.Errorf("%v, sent %s", err, r.Requests()[0].Body)
			}
		})
	}
}

func TestAServerWithoutSchemasIsLearnedOnce(t *testing.T) {
	each(t, config.Model{}, func(t *testing.T, r *rig) {
		r.SetScript(func(req fakemodel.Request) fakemodel.Reply {
			if req.Schema != nil {
				return fakemodel.Reply{Status: http.StatusBadRequest, Text: "json_schema is not supported"}
			}
			return fakemodel.Say("hello")
		})
		for range 2 {
			if _, _, err := r.ask(t); err != nil {
				t.Fatal(err)
			}
		}
		if sent := r.Requests(); len(sent) != 3 || !strings.Contains(sent[2].Prompt, `"salience"`) {
			t.Errorf("%d requests, the last %s", len(sent), sent[len(sent)-1].Body)
		}
	})
}

func TestACutAnswerIsRepaired(t *testing.T) {
	each(t, config.Model{}, func(t *testing.T, r *rig) {
		r.SetScript(func(req fakemodel.Request) fakemodel.Reply {
			if strings.Contains(req.Prompt, "shorter") {
				return fakemodel.Say("short")
			}
			return fakemodel.Reply{Text: `{"say":"a long`, Cut: true}
		})
		if got, resp, err := r.ask(t); err != nil || got.Say != "short" || resp.Usage.Calls != 2 {
			t.Errorf("got %+v, %+v, %v", got, resp, err)
		}
	})
}

func TestFailuresAreToldApartAndQuoteNothing(t *testing.T) {
	for _, c := range []struct {
		reply fakemodel.Reply
		want  error
		cause string
	}{
		{fakemodel.Reply{Status: 401, Text: "bad key the-key"}, model.ErrUnavailable, "check key"},
		{fakemodel.Reply{Status: 402}, model.ErrUnavailable, "credit"},
		{fakemodel.Reply{Status: 400, Text: "Your credit balance is too low"}, model.ErrUnavailable, "credit"},
		{fakemodel.Reply{Status: 404}, model.ErrUnavailable, "no such model"},
		{fakemodel.Reply{Status: 429, RetryAfter: time.Minute}, model.ErrUnavailable, "rate limit"},
		{fakemodel.Reply{Status: 400, Text: "prompt is too long: Ada: hi"}, model.ErrTooLong, "context"},
		{fakemodel.Reply{Status: 200, Text: "maximum context length is 4096"}, model.ErrTooLong, "context"},
		{fakemodel.Reply{Status: 400, Text: "cannot read Ada: hi"}, model.ErrUnavailable, "minds check"},
	} {
		each(t, config.Model{Key: "the-key"}, func(t *testing.T, r *rig) {
			r.always(c.reply)
			_, _, err := r.ask(t)
			if text := fmt.Sprint(err); !errors.Is(err, c.want) || !strings.Contains(text, c.cause) || strings.Contains(text, "the-key") || strings.Contains(text, "Ada") {
				t.Errorf("%+v: %v", c.reply, err)
			}
			if c.reply.RetryAfter > 0 && model.RetryIn(err) < c.reply.RetryAfter/2 {
				t.Errorf("retry in %v", model.RetryIn(err))
			}
			if text := fmt.Sprint(r.client.Check(t.Context())); !strings.Contains(text, "the server said") || strings.Contains(text, "the-key") {
				t.Errorf("check: %s", text)
			}
		})
	}
}

func TestAnErrorInsideSuccessIsRetried(t *testing.T) {
	each(t, config.Model{}, func(t *testing.T, r *rig) {
		r.SetScript(func(fakemodel.Request) fakemodel.Reply {
			if len(r.Requests()) == 1 {
				return fakemodel.Reply{Status: http.StatusOK, Text: "the provider went away"}
			}
			return fakemodel.Say("hello")
		})
		if got, resp, err := r.ask(t); err != nil || got.Say != "hello" || resp.Usage.Calls != 1 {
			t.Errorf("got %+v, %+v, %v", got, resp, err)
		}
	})
}

func TestCheckExplains(t *testing.T) {
	for _, provider := range []string{config.OpenAI, config.Anthropic} {
		r := newRig(t, config.Model{Provider: provider})
		if err := r.client.Check(t.Context()); err != nil {
			t.Error(err)
		}
		r = newRig(t, config.Model{Provider: provider, TimeoutSeconds: 1})
		r.always(fakemodel.Reply{Hang: true})
		if err := r.client.Check(t.Context()); !strings.Contains(fmt.Sprint(err), "timeout_seconds") {
			t.Errorf("a server that hangs: %v", err)
		}
		r = newRig(t, config.Model{Provider: provider})
		r.Close()
		if err := r.client.Check(t.Context()); !strings.Contains(fmt.Sprint(err), "start the server") {
			t.Errorf("a server that is stopped: %v", err)
		}
	}
}

// BenchmarkAsk times a turn's call with a 12,000-character prompt, the stand-in's work included.
func BenchmarkAsk(b *testing.B) {
	for _, provider := range []string{config.OpenAI, config.Anthropic} {
		b.Run(provider, func(b *testing.B) {
			r := newRig(b, config.Model{Provider: provider})
			r.req.System, r.req.Messages = strings.Repeat("You are Luna. ", 285), nil
			for i := range 41 {
				role := []model.Role{model.User, model.Assistant}[i%2]
				r.req.Messages = append(r.req.Messages, model.Message{Role: role, Text: strings.Repeat("some words ", 18)})
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := r.ask(b); err != nil {
					b.Fatal(err)
				}
				r.Reset()
			}
		})
	}
}
