package starter

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"minds/test/fakemodel"
)

// withOllama leaves the environment with no key, and with a stand-in Ollama.
func withOllama(t *testing.T) {
	for _, provider := range hosted {
		t.Setenv(provider.keyVariable, "")
	}
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"models":[{"name":"nomic-embed-text"},{"name":"all-minilm","details":{"family":"bert"}},
			{"name":"big:cloud","remote_host":"https://example.org"},{"name":"llama3.2:latest"}]}`)
	}))
	t.Cleanup(ollama.Close)
	t.Setenv("OLLAMA_HOST", ollama.Listener.Addr().String())
}

func TestAWorkingKeyComesFirstAndThenOllama(t *testing.T) {
	withOllama(t)
	provider := fakemodel.Start(func(req fakemodel.Request) fakemodel.Reply {
		if req.Header.Get("Authorization") != "Bearer good-key" {
			return fakemodel.Reply{Status: http.StatusUnauthorized}
		}
		return fakemodel.Say("ok")
	})
	defer provider.Close()
	t.Setenv("OPENAI_BASE_URL", provider.URL)
	for _, c := range []struct{ key, note, progress string }{
		{"good-key", "billed to your OPENAI_API_KEY", ""},
		{"bad-key", "llama3.2:latest", "Not using OPENAI_API_KEY"},
		{"", "llama3.2:latest", ""},
	} {
		t.Setenv("OPENAI_API_KEY", c.key)
		var progress strings.Builder
		found, err := Find(t.Context(), &progress)
		if err != nil || !strings.Contains(found.Note, c.note) || !strings.Contains(progress.String(), c.progress) {
			t.Fatalf("%q: got %+v, %v after %q", c.key, found, err, &progress)
		}
		if (found.Model.Key != "") != (c.key == "good-key") || found.Model.Context == 0 {
			t.Errorf("%q: got %+v", c.key, found.Model)
		}
		found.Stop()
	}
}

func TestOllamaHostSpellings(t *testing.T) {
	for given, want := range map[string]string{
		"": "http://127.0.0.1:11434", "0.0.0.0": "http://127.0.0.1:11434", ":9": "http://127.0.0.1:9",
		"[::1]:9": "http://[::1]:9", "box": "http://box:11434", "https://box/": "https://box",
	} {
		t.Setenv("OLLAMA_HOST", given)
		if got := ollamaURL(); got != want {
			t.Errorf("%q: got %s", given, got)
		}
	}
}

func TestAnInstallThatFailedIsDoneAgain(t *testing.T) {
	target, runs := filepath.Join(t.TempDir(), "thing"), 0
	for _, outcome := range []error{io.ErrUnexpectedEOF, nil, nil} {
		err := once(t.Context(), target, func(scratch string) error {
			runs++
			return errors.Join(os.Mkdir(scratch, 0o750), outcome)
		})
		if _, missing := os.Stat(target); !errors.Is(err, outcome) || (missing != nil) != (outcome != nil) {
			t.Errorf("got %v, and the target: %v", err, missing)
		}
	}
	if runs != 2 {
		t.Errorf("%d runs", runs)
	}
}
