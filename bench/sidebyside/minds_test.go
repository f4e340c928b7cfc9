package sidebyside

import (
	"net/http"
	"testing"

	"minds/bench/stage"
	"minds/console"
	"minds/test/harness"
	"minds/test/servers"
)

const dm = "dm:" + stage.Person

// host is the built program, reached over its HTTP API.
type host struct {
	b    *testing.B
	home *harness.Home
	*harness.Host
}

func mindsWith(embeddings func(testing.TB) string) func(*testing.B, *meter, int) system {
	return func(b *testing.B, calls *meter, personas int) system {
		home := stage.Home(b, personas, embeddings(b))
		home.Model.SetScript(calls.watch(stage.Answer))
		return &host{b: b, home: home}
	}
}

func (h *host) start() int {
	if h.Host == nil {
		h.Host = h.home.Serve()
	} else {
		// Serve polls too seldom to time a start by.
		h.Process = servers.Start(h.b, h.home.Command("serve"))
	}
	awaitOK(h.b, h.Process, h.URL+"/readyz")
	return h.Cmd.Process.Pid
}

func (h *host) stop() { h.Stop() }

func (h *host) turn(text string) string {
	replies := h.Post(harness.Message{From: stage.Person, DM: stage.ID(0), Text: text})
	if len(replies) != 1 {
		h.b.Fatalf("got %d replies", len(replies))
	}
	return replies[0].Text
}

func (h *host) fill(count int) {
	h.home.Run("", "memory", "import", stage.ID(0), h.home.Write("history.jsonl", stage.History(count)), "--room", dm)
}

func (h *host) search(query string) (texts []string) {
	path := "/api/v1/minds/" + stage.ID(0) + "/memory/search"
	for _, hit := range call[console.Hits](h.b, http.MethodPost, h.URL+path, console.Search{Room: dm, Query: query}).Hits {
		texts = append(texts, hit.Text)
	}
	return texts
}
