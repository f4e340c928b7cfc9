//go:build servers

package starter

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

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

// TestTheGGUFPathAndItsTemplate has the small model stand in for the preferred one.
func TestTheGGUFPathAndItsTemplate(t *testing.T) {
	root, small := cachedGGUF(t)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".gguf") {
			http.NotFound(w, r)
			return
		}
		http.ServeFile(w, r, small)
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	best := preferred[0]
	best.repo, best.context = "tests/"+rand.Text(), 1024
	t.Cleanup(func() {
		_ = os.RemoveAll(filepath.Join(root, best.name()))
		_ = os.Remove(filepath.Join(root, best.name()+".lock"))
	})

	var progress strings.Builder
	found, err := Serve(t.Context(), &progress, Weights{repo: "tests/refused", files: checkpoint}, best)
	if err != nil {
		t.Fatal(err, &progress)
	}
	defer found.Stop()
	if !strings.Contains(found.Note, best.name()) || !strings.Contains(progress.String(), "does not serve tests/refused") {
		t.Errorf("got %q after %q", found.Note, &progress)
	}

	resp, err := http.Post(strings.TrimSuffix(found.Model.URL, "v1")+"api/chat", "application/json", strings.NewReader(`{
		"model":"`+best.name()+`","stream":false,"_debug_render_only":true,"tools":[{"type":"function","function":{"name":"search"}}],
		"messages":[{"role":"system","content":"S"},{"role":"user","content":"U"},
			{"role":"assistant","tool_calls":[{"function":{"name":"search","arguments":{"a":1}}}]},{"role":"tool","content":"R"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, _ := io.ReadAll(resp.Body)
	prompt := gjson.GetBytes(body, "_debug_info.rendered_template").Str
	for _, want := range []string{
		"<|im_start|>system\nS\n\n# Tools", `"function":{"name":"search"`, "<|im_start|>user\nU<|im_end|>\n",
		"assistant\n<tool_call>\n{\"name\": \"search\", \"arguments\": {\"a\":1}}\n</tool_call><|im_end|>",
		"user\n<tool_response>\nR\n</tool_response><|im_end|>\n<|im_start|>assistant\n",
	} {
		if !strings.Contains(prompt, want) {
			t.Errorf("no %q in %s", want, body)
		}
	}
}

// cachedGGUF returns the server's folder, and the file that Ollama made of the small model.
func cachedGGUF(t *testing.T) (root, file string) {
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	root = filepath.Join(cache, "minds", "server")
	program, err := installOllama(t.Context(), root, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	store, err := Smallest.store(t.Context(), root, program, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	models := filepath.Join(store, ".ollama", "models")
	manifest, err := os.ReadFile(filepath.Join(models, "manifests", "registry.ollama.ai", "library", Smallest.name(), "latest"))
	if err != nil {
		t.Fatal(err)
	}
	return root, filepath.Join(models, "blobs", strings.Replace(gjson.GetBytes(manifest, "layers.0.digest").Str, ":", "-", 1))
}
