// Package local embeds text with a small BERT model, in process.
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

// Texts are cut at this many tokens, since these models were trained on short ones.
const longestInput = 256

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
	n, err := e.acquire()
	if err != nil {
		return nil, e.unavailable(err)
	}
	defer e.release()
	vectors := make([][]float32, len(texts))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(texts) && running.Err() == nil; i++ {
		group.Go(func() (err error) {
			tokens := n.appendText([]int32{n.tokenizer.Start}, e.prefixes[purpose]+texts[i], longestInput)
			vectors[i], err = n.Embed(bert.Input{Tokens: tokens, Patient: purpose == model.Passage}, n.poolsFirst)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, e.unavailable(err)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return vectors, nil
}
