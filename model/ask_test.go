package model

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

type salience int

func (salience) Bounds() (int, int) { return 1, 10 }

type feeling string

func (feeling) Enum() []string { return []string{"warm", "cold"} }

type note struct {
	Text     string   `json:"text"`
	Salience salience `json:"salience"`
	About    []string `json:"about,omitempty"`
}

type reply struct {
	Say      string  `json:"say" jsonschema:"Your words."`
	Remember []note  `json:"remember"`
	Felt     feeling `json:"felt,omitempty"`
	Later    *note   `json:"later,omitempty"`
	Done     bool    `json:"done,omitempty"`
}

func (r reply) Validate() error {
	if r.Say == "forbidden" {
		return errors.New("do not say forbidden")
	}
	return nil
}

type chatFunc func(context.Context, Request) (Response, error)

func (f chatFunc) Complete(ctx context.Context, req Request) (Response, error) { return f(ctx, req) }

func scripted(seen *[]Request, texts ...string) Chat {
	return chatFunc(func(_ context.Context, req Request) (Response, error) {
		*seen = append(*seen, req)
		return Response{Text: texts[len(*seen)-1], Usage: Usage{Calls: 1, Input: 10}}, nil
	})
}

const hi = `{"say":"hi","remember":[]}`

var readable = map[string]reply{
	hi:                         {Say: "hi"},
	"```json\n" + hi + "\n```": {Say: "hi"},
	"Sure {ok}: " + hi + " {":  {Say: "hi"},
	`<think>{"say":"draft","remember":[]}</think>` + hi:        {Say: "hi"},
	`hm {"say":"draft","remember":[]} no</think>` + hi:         {Say: "hi"},
	`hm {"say":"dra</think>` + hi:                              {Say: "hi"},
	`<think>hm {"say":"draft","remember":[]} no ` + hi:         {Say: "hi"},
	hi + `<think>{"say":"draft","remember":[]}</think>`:        {Say: "hi"},
	`{"say":"a </think> b <think>","remember":null}`:           {Say: "a </think> b <think>"},
	"{\"say\":\"a\nb \\_ \\ud83d\\ude00\",\"remember\":[],}":   {Say: "a\nb \\_ 😀"},
	`{"say":"","remember":[],"felt":null,"later":3,"done":[]}`: {},
	`{"say":"","remember":[],"felt":"Warm","done":"true"}`:     {Felt: "warm", Done: true},
	`{"say":"","remember":[],"felt":"odd","other":1}`:          {},
	`{"say":"","remember":[],"later":{"text":"a","salience":1`: {},
	`{"say":"","remember":[{"text":"a","salience":"7"},{"text":"b","salience":99.5,"about":"Ada"},{"text":"c`: {
		Remember: []note{{"a", 7, nil}, {"b", 10, []string{"Ada"}}},
	},
}

var unreadable = []string{
	"", "hello", `{"say":"hi"}`, `{"remember":[],"say":"cut of`, `{"say":["hi"],"remember":[]}`,
	`{"say":"hi","remember":[{"text":"a"}]}`, `{"say":"forbidden","remember":[]}`,
	"<think>perhaps " + hi + " but", hi + " is a draft</think>", strings.Repeat(`{"a":`, 10000),
}

func TestAskReadsWhatModelsWrite(t *testing.T) {
	for text, want := range readable {
		var seen []Request
		got, _, err := Ask[reply](t.Context(), scripted(&seen, text, ""), Request{})
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || len(seen) != 1 || diff != "" {
			t.Errorf("%s: %v after %d calls\n%s", text, err, len(seen), diff)
		}
	}
}

func TestAskRepairsOnce(t *testing.T) {
	for _, text := range unreadable {
		var seen []Request
		got, resp, err := Ask[reply](t.Context(), scripted(&seen, text, hi), Request{})
		if err != nil || got.Say != "hi" || resp.Usage != (Usage{Calls: 2, Input: 20}) {
			t.Errorf("%.60s: got %+v, %+v, %v", text, got, resp.Usage, err)
		}
		seen = nil
		_, resp, err = Ask[reply](t.Context(), scripted(&seen, text, text), Request{})
		if !errors.Is(err, ErrMalformed) || resp.Usage.Calls != 2 || resp.Text != "" || strings.Contains(err.Error(), "forbidden") {
			t.Errorf("%.60s twice: got %+v, %v", text, resp, err)
		}
	}
}

func TestAskReturnsToolCalls(t *testing.T) {
	chat := chatFunc(func(context.Context, Request) (Response, error) {
		return Response{Calls: []ToolCall{{Name: "search"}}, Usage: Usage{Calls: 1}}, nil
	})
	if _, resp, err := Ask[reply](t.Context(), chat, Request{}); err != nil || len(resp.Calls) != 1 || resp.Usage.Calls != 1 {
		t.Errorf("got %+v, %v", resp, err)
	}
}

func TestOmittedFieldsAreNeitherShownNorRead(t *testing.T) {
	schema := SchemaFor[reply]("reply", "later", "done")
	want := `{"type":"object","properties":{"say":{"type":"string","description":"Your words."},` +
		`"remember":{"type":"array","items":{"type":"object","properties":{"text":{"type":"string"},` +
		`"salience":{"type":"integer","minimum":1,"maximum":10},"about":{"type":"array","items":{"type":"string"}}},` +
		`"required":["text","salience"],"additionalProperties":false}},"felt":{"type":"string","enum":["warm","cold"]}},` +
		`"required":["say","remember"],"additionalProperties":false}`
	if string(schema.JSON) != want || schema != SchemaFor[reply]("reply", "later", "done") {
		t.Errorf("got %s", schema.JSON)
	}
	if got, err := read[reply](`{"say":"","remember":[],"done":true}`, schema); err != nil || got.Done {
		t.Errorf("got %+v, %v", got, err)
	}
}

type fewNotes []note

func (fewNotes) Bounds() (int, int) { return 0, 1 }

func TestABoundedListIsCapped(t *testing.T) {
	type capped struct {
		Notes fewNotes `json:"notes"`
	}
	schema := SchemaFor[capped]("capped")
	got, err := read[capped](`{"notes":[{"text":"a","salience":11},{"text":"b"}]}`, schema)
	if err != nil || !cmp.Equal(got.Notes, fewNotes{{"a", 10, nil}}) || !strings.Contains(string(schema.JSON), `"maxItems":1`) {
		t.Errorf("got %+v, %v for %s", got, err, schema.JSON)
	}
}

func TestPartialShowsOnlySpeech(t *testing.T) {
	const answer = `{"remember":[{"say":"no"}],"say":"caf\u00e9 \"é\" \ud83d\ude00\n"}`
	const want = "café \"é\" 😀\n"
	for _, lead := range []string{"", "```json\n", `<think>{"say":"no"}</think>`, `hm {"say":"no"}</think>`} {
		whole := lead + answer
		for end := range len(whole) {
			if got := Partial(whole[:end], "say"); !strings.HasPrefix(want, got) {
				t.Errorf("%s: got %q", whole[:end], got)
			}
		}
		if got := Partial(whole[:len(whole)-2], "say"); got != want {
			t.Errorf("%s: got %q", whole, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for text := range readable {
		f.Add(text)
	}
	schema := SchemaFor[reply]("reply")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := read[reply](text, schema)
		for _, n := range got.Remember {
			if err == nil && (n.Salience < 1 || n.Salience > 10) {
				t.Errorf("salience %d", n.Salience)
			}
		}
		if !utf8.ValidString(Partial(text, "say")) {
			t.Error("the preview is not UTF-8")
		}
		if !utf8.ValidString(text) || text == "forbidden" {
			return
		}
		encoded, _ := json.Marshal(reply{Say: text})
		if got, err := read[reply](string(encoded), schema); err != nil || got.Say != text || Partial(string(encoded), "say") != text {
			t.Errorf("%s read as %q, %v", encoded, got.Say, err)
		}
	})
}
