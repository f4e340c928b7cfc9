package local

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"minds/model"
	"minds/model/hub"
)

// tinyModel is a sentence model of one layer, with random weights.
func tinyModel(seed uint64) fstest.MapFS {
	const width = 32
	random := rand.New(rand.NewPCG(seed, 0))
	index, values := map[string]any{}, []byte{}
	add := func(name string, shape ...int) {
		start, count := len(values), 1
		for _, n := range shape {
			count *= n
		}
		for range count {
			values, _ = binary.Append(values, binary.LittleEndian, float32(random.NormFloat64()/4))
		}
		index[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(values)}}
	}
	add("embeddings.word_embeddings.weight", 5, width)
	add("embeddings.position_embeddings.weight", 16, width)
	add("embeddings.token_type_embeddings.weight", 2, width)
	const layer = "encoder.layer.0."
	for _, name := range []string{"embeddings", layer + "attention.output", layer + "output"} {
		add(name+".LayerNorm.weight", width)
		add(name+".LayerNorm.bias", width)
	}
	for name := range strings.FieldsSeq("attention.self.query attention.self.key attention.self.value attention.output.dense intermediate.dense output.dense") {
		add(layer+name+".weight", width, width)
		add(layer+name+".bias", width)
	}
	header, _ := json.Marshal(index)
	return fstest.MapFS{
		configFile: {Data: []byte(`{"model_type":"bert","hidden_act":"gelu","hidden_size":32,"intermediate_size":32,"num_attention_heads":1,
			"num_hidden_layers":1,"max_position_embeddings":16,"type_vocab_size":2,"vocab_size":5,"layer_norm_eps":1e-12}`)},
		tokenizerFile:  {Data: []byte(`{}`)},
		vocabularyFile: {Data: []byte("[UNK]\n[CLS]\n[SEP]\ncat\ndog\n")},
		modulesFile:    {Data: []byte(`[{"type":"sentence_transformers.models.Pooling"}]`)},
		poolingFile:    {Data: []byte(`{"pooling_mode_cls_token":true,"pooling_mode_mean_tokens":false}`)},
		weightsFile:    {Data: slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, values)},
	}
}

func folder(t *testing.T, files fstest.MapFS) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "tiny")
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func embedder(t *testing.T, name string) *Embedder {
	e := NewEmbedder(name)
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func embed(t *testing.T, e *Embedder, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := e.Embed(t.Context(), model.Passage, texts)
	if err != nil {
		t.Fatal(err)
	}
	return vectors
}

func wantUnavailable(t *testing.T, err error, words string) {
	t.Helper()
	if !errors.Is(err, model.ErrUnavailable) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want unavailable with %q", err, words)
	}
}

// serveHub serves files as test/tiny, into an empty cache, calling before first.
func serveHub(t *testing.T, files fstest.MapFS, before func()) {
	serve := http.StripPrefix("/test/tiny/resolve/main", http.FileServerFS(files))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		before()
		serve.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
}

func TestAVectorDependsOnItsTextAlone(t *testing.T) {
	e := embedder(t, folder(t, tinyModel(1)))
	long := strings.Repeat("dog ", 14)
	got := embed(t, e, "cat", long, "CAT", long+"cat", "")
	if !slices.Equal(got[0], got[2]) || !slices.Equal(got[0], embed(t, e, "cat")[0]) || slices.Equal(got[0], got[1]) {
		t.Error("equal texts should have equal vectors, and only they")
	}
	if !slices.Equal(got[1], got[3]) {
		t.Error("a long text should be cut at the model's last position")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Embed(ctx, model.Passage, []string{"cat"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}

func TestAFolderIsNamedByItsWeights(t *testing.T) {
	name := func(seed uint64) string { return embedder(t, folder(t, tinyModel(seed))).Name() }
	if first, moved, retrained := name(1), name(1), name(2); first != moved || first == retrained {
		t.Errorf("first %s, moved %s, retrained %s", first, moved, retrained)
	}
}

func TestAnIdleModelLeavesMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := embedder(t, folder(t, tinyModel(1)))
		loaded := func() bool {
			e.mu.Lock()
			defer e.mu.Unlock()
			return e.network != nil
		}
		if e.Status() != nil || loaded() {
			t.Fatal("a model should be ready, and not loaded, before its first use")
		}
		before := embed(t, e, "cat")
		if time.Sleep(idleLimit / 2); !loaded() {
			t.Error("dropped too soon")
		}
		if time.Sleep(idleLimit); loaded() {
			t.Error("still loaded")
		}
		if !slices.Equal(embed(t, e, "cat")[0], before[0]) {
			t.Error("the vector changed on reloading")
		}
	})
}

func TestABadFolderNamesTheCause(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{configFile, `"bert"`, `"mpnet"`, "only BERT"},
		{configFile, `heads":1`, `heads":0`, "impossible size"},
		{configFile, `heads":1`, `heads":2`, "multiples of 32"},
		{configFile, `layers":1`, `layers":2`, "lack encoder.layer.1"},
		{configFile, `"vocab_size":5`, `"vocab_size":6`, "has shape"},
		{configFile, `{`, `<`, configFile},
		{vocabularyFile, "dog", "dog\nowl", "6 tokens"},
		{modulesFile, "Pooling", "Dense", "Dense"},
		{poolingFile, "true", "false", "must pool"},
		{weightsFile, "F32", "F16", "only F32"},
		{weightsFile, "{", "", "not a whole safetensors"},
	} {
		files := tinyModel(1)
		files[c.file].Data = []byte(strings.Replace(string(files[c.file].Data), c.old, c.new, 1))
		e := embedder(t, folder(t, files))
		_, err := e.Embed(t.Context(), model.Query, []string{"cat"})
		wantUnavailable(t, err, c.want)
		wantUnavailable(t, e.Status(), c.want)
	}
	wantUnavailable(t, embedder(t, t.TempDir()).Prepare(t.Context(), nil), configFile)
	wantUnavailable(t, embedder(t, "mine").Status(), "owner/model")
}

func TestCallsDoNotWaitForADownload(t *testing.T) {
	proceed := make(chan struct{})
	serveHub(t, tinyModel(1), func() { <-proceed })
	e := embedder(t, "test/tiny")
	wantUnavailable(t, e.Status(), "not been downloaded")
	_, err := e.Embed(t.Context(), model.Query, []string{"cat"})
	wantUnavailable(t, err, "being downloaded")
	wantUnavailable(t, e.Status(), "being downloaded")
	close(proceed)
	e.background.Wait()
	if err := e.Status(); err != nil {
		t.Error(err)
	}
	embed(t, e, "cat")
}

func TestARefusalIsNotRepeatedWithEveryCall(t *testing.T) {
	var requests atomic.Int32
	serveHub(t, fstest.MapFS{}, func() { requests.Add(1) })
	e := embedder(t, "test/tiny")
	if err := e.Prepare(t.Context(), nil); !errors.Is(err, hub.ErrNotServed) {
		t.Errorf("got %v", err)
	}
	_, err := e.Embed(t.Context(), model.Query, []string{"cat"})
	wantUnavailable(t, err, "404")
	if e.background.Wait(); requests.Load() != 1 {
		t.Errorf("made %d requests", requests.Load())
	}
}

func TestASlowFailureDoesNotStallLaterCommands(t *testing.T) {
	var requests atomic.Int32
	serveHub(t, tinyModel(1), func() {
		if requests.Add(1) == 1 {
			time.Sleep(slowFailure)
			panic(http.ErrAbortHandler)
		}
	})
	wantUnavailable(t, embedder(t, "test/tiny").Prepare(t.Context(), nil), "EOF")
	later := embedder(t, "test/tiny")
	wantUnavailable(t, later.Prepare(t.Context(), nil), "to try again")
	if requests.Load() != 1 {
		t.Errorf("made %d requests", requests.Load())
	}
	dir, _ := hub.Dir("test/tiny")
	old := time.Now().Add(-noteLife)
	if err := errors.Join(os.Chtimes(filepath.Join(dir, noteFile), old, old), later.Prepare(t.Context(), nil)); err != nil {
		t.Fatal(err)
	}
	embed(t, later, "cat")
}
