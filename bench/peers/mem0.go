// Package peers runs other memory systems on the benchmarks' data, with the same embedder.
package peers

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"minds/model"
)

// Line is one thing to be found.
type Line struct {
	ID     string    `json:"id"`
	Text   string    `json:"text"`
	Vector []float32 `json:"-"`
}

// Answer is what one query found, best first.
type Answer struct {
	IDs  []string
	Took time.Duration
}

//go:embed run_mem0.py
var mem0Script string

// Mem0 stores lines in a new mem0, and returns its k best for each query. It
// embeds them itself, through a loopback endpoint that embedder answers.
func Mem0(ctx context.Context, embedder model.Embedder, lines []Line, queries []string, k int) ([]Answer, error) {
	python, err := mem0Python()
	if err != nil {
		return nil, err
	}
	sample, err := embedder.Embed(ctx, model.Query, []string{"width"})
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "mem0")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	endpoint := httptest.NewServer(embeddings(embedder, queries))
	defer endpoint.Close()

	job, err := json.Marshal(map[string]any{
		"url": endpoint.URL, "folder": folder, "dimensions": len(sample[0]), "lines": lines, "queries": queries, "k": k,
	})
	if err != nil {
		return nil, err
	}
	var log bytes.Buffer
	script := exec.CommandContext(ctx, python, "-c", mem0Script)
	script.Dir, script.Stdin, script.Stderr = folder, bytes.NewReader(job), &log
	output, err := script.Output()
	if err != nil {
		return nil, fmt.Errorf("mem0: %w\n%s", err, &log)
	}
	var answers []Answer
	err = json.Unmarshal(output, &answers)
	return answers, err
}

func mem0Python() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	venv := filepath.Join(cache, "minds-dev", "peers")
	python := filepath.Join(venv, "bin", "python")
	if _, err := os.Stat(python); err != nil {
		return "", fmt.Errorf("mem0 is not installed: run python3 -m venv %s && %s -m pip install -r bench/peers/requirements.txt", venv, python)
	}
	return python, nil
}

// embeddings speaks OpenAI's protocol, which cannot say that a text is a query, so they are listed.
func embeddings(embedder model.Embedder, queries []string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Input) == 0 {
			http.Error(w, "expected a list of texts", http.StatusBadRequest)
			return
		}
		purpose := model.Passage
		if slices.Contains(queries, request.Input[0]) {
			purpose = model.Query
		}
		vectors, err := embedder.Embed(r.Context(), purpose, request.Input)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		data := make([]map[string]any, len(vectors))
		for i, vector := range vectors {
			data[i] = map[string]any{"object": "embedding", "index": i, "embedding": vector}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"object": "list", "data": data})
	}
}
