// Package local runs small BERT models in process, to embed and to rerank.
//
// A model is named as on Hugging Face, or by the absolute path of a folder.
// Nothing is read until it is first used, and its memory is given back after a
// minute without use. Until its files are there, calls fail at once with
// model.ErrUnavailable, and start a download in the background.
package local

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"minds/model"
	"minds/model/local/bert"
)

// DefaultReranker is a cross-encoder trained on questions and passages in English.
const DefaultReranker = "cross-encoder/ms-marco-MiniLM-L6-v2"

// Texts are cut at this many tokens, since these models were trained on short ones.
const longestInput = 256

// Embedder is a sentence-transformers model.
type Embedder struct {
	*Model
	space    string
	prefixes map[model.Purpose]string
}

var _ model.Embedder = (*Embedder)(nil)

// NewEmbedder returns at once. Close it to stop any download.
func NewEmbedder(name string) *Embedder {
	return &Embedder{Model: newModel(name, true), space: spaceOf(name), prefixes: prefixesOf(name)}
}

// prefixesOf gives what a family of models was trained to see before each text.
// Only their model cards state it.
func prefixesOf(name string) map[model.Purpose]string {
	words := strings.Split(strings.ToLower(filepath.Base(name)), "-")
	switch {
	case slices.Contains(words, "e5"):
		return map[model.Purpose]string{model.Query: "query: ", model.Passage: "passage: "}
	case slices.Contains(words, "bge") && slices.Contains(words, "en"):
		return map[model.Purpose]string{model.Query: "Represent this sentence for searching relevant passages: "}
	}
	return nil
}

// Name implements model.Embedder.
func (e *Embedder) Name() string { return e.space }

// Embed implements model.Embedder. It uses every core, and passages give way to queries.
func (e *Embedder) Embed(ctx context.Context, purpose model.Purpose, texts []string) ([][]float32, error) {
	return each(ctx, e.Model, texts, func(n *network, text string) ([]float32, error) {
		tokens := n.appendText([]int32{n.tokenizer.Start}, e.prefixes[purpose]+text, longestInput)
		return n.Embed(bert.Input{Tokens: tokens, Patient: purpose == model.Passage}, n.poolsFirst)
	})
}

// Reranker is a cross-encoder.
type Reranker struct{ *Model }

var _ model.Reranker = (*Reranker)(nil)

// NewReranker returns at once. Close it to stop any download.
func NewReranker(name string) *Reranker { return &Reranker{newModel(name, false)} }

// Rerank implements model.Reranker. Its time is in proportion to the words in
// the passages, plus those of the query once for each.
func (r *Reranker) Rerank(ctx context.Context, query string, passages []string) ([]float64, error) {
	return each(ctx, r.Model, passages, func(n *network, passage string) (float64, error) {
		tokens := n.appendText([]int32{n.tokenizer.Start}, query, min(longestInput, n.Positions)/4)
		return n.Score(bert.Input{Tokens: n.appendText(tokens, passage, longestInput), Second: len(tokens)})
	})
}

// each runs the model on every text, as many at a time as there are cores.
func each[T any](ctx context.Context, m *Model, texts []string, run func(*network, string) (T, error)) ([]T, error) {
	n, err := m.acquire()
	if err != nil {
		return nil, m.unavailable(err)
	}
	defer m.release()
	results := make([]T, len(texts))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(texts) && running.Err() == nil; i++ {
		group.Go(func() (err error) {
			results[i], err = run(n, texts[i])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, m.unavailable(err)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return results, nil
}
