//go:build servers

package starter

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"minds/config"
	"minds/model"
	"minds/model/providers"
)

type salience int

func (salience) Bounds() (int, int) { return 1, 10 }

type notes []struct {
	Text     string   `json:"text"`
	Salience salience `json:"salience"`
}

func (notes) Bounds() (int, int) { return 0, 2 }

type reply struct {
	Say      string `json:"say"`
	Remember notes  `json:"remember"`
}

func TestARealModelsRepliesParse(t *testing.T) {
	var progress strings.Builder
	found, err := Serve(t.Context(), &progress, Smallest)
	if err != nil {
		t.Fatal(err, &progress)
	}
	defer found.Stop()
	clients, err := providers.Open(map[string]config.Model{"default": found.Model})
	if err != nil {
		t.Fatal(err)
	}
	req := model.Request{
		System: "You are Luna, a lighthouse keeper. Answer in JSON: say is one short sentence, " +
			"and remember lists new facts, each with text and salience.",
		Messages: []model.Message{{Role: model.User, Text: "Ada: Hello! My cat is called Biscuit."}},
	}
	if got, resp, err := model.Ask[reply](t.Context(), clients["default"], req); err != nil || resp.Usage.Output == 0 {
		t.Errorf("got %+v, %+v, %v", got, resp, err)
	}

	// This model can neither think nor call tools, and must answer all the same.
	var preview string
	req.Think, req.Tools = true, []model.Tool{{Name: "search", Description: "Search your memory."}}
	req.Stream = func(soFar string) { preview = model.Partial(soFar, "say") }
	if got, resp, err := model.Ask[reply](t.Context(), clients["default"], req); err != nil || preview != got.Say || resp.Usage.Output == 0 {
		t.Errorf("got %+v, %+v, %v after the preview %q", got, resp, err, preview)
	}

	found.Stop()
	if clients["default"].Check(t.Context()) == nil {
		t.Error("the server outlived Stop")
	}
}

func TestAModelThatTheHubRefusesIsPassedOver(t *testing.T) {
	cached, err := Serve(t.Context(), io.Discard, Smallest)
	if err != nil {
		t.Fatal(err)
	}
	cached.Stop()
	hub := httptest.NewServer(http.NotFoundHandler())
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	var progress strings.Builder
	found, err := Serve(t.Context(), &progress, Weights{repo: "some/model", files: checkpoint}, Smallest)
	if err != nil {
		t.Fatal(err)
	}
	found.Stop()
	if !strings.Contains(found.Note, Smallest.name()) || !strings.Contains(progress.String(), "does not serve some/model") {
		t.Errorf("got %q after %q", found.Note, &progress)
	}
}
