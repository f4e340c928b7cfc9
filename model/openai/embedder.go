package openai

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"minds/config"
	"minds/model"
	"minds/model/internal/wire"
)

const (
	// A byte is at most one token, so these keep a batch inside OpenAI's limits.
	embedBatch, embedBytes = 32, 8000
	// Servers with a smaller limit get shorter texts, down to this.
	leastEmbedBytes = 250
	embedTimeout    = time.Minute
)

// Embedder is a model.Embedder at any OpenAI-compatible endpoint.
type Embedder struct {
	model    string
	endpoint wire.Endpoint
}

// NewEmbedder returns the named model at a base address. The key may be empty.
func NewEmbedder(url, name string, key config.Secret) *Embedder {
	return &Embedder{model: name, endpoint: wire.NewEndpoint(url, "embeddings", key)}
}

// Name implements model.Embedder. It leaves out the address, so moving the server keeps the vectors.
func (e *Embedder) Name() string { return "openai:" + e.model }

// Embed implements model.Embedder. It does not retry an outage.
func (e *Embedder) Embed(ctx context.Context, _ model.Purpose, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, embedBatch) {
		more, err := e.fit(ctx, batch)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	return vectors, nil
}

// fit halves the longest texts for as long as the server finds them too long.
func (e *Embedder) fit(ctx context.Context, texts []string) ([][]float32, error) {
	for limit := embedBytes; ; limit /= 2 {
		inputs := make([]string, len(texts))
		for i, text := range texts {
			if inputs[i] = strings.ToValidUTF8(text[:min(len(text), limit)], ""); inputs[i] == "" {
				inputs[i] = " "
			}
		}
		vectors, err := e.send(ctx, inputs)
		failure, failed := errors.AsType[*model.Failure](err)
		if !failed || limit <= leastEmbedBytes || (failure.Fault != model.Overlong && !wire.Mentions(failure, "too large", "too long")) {
			return vectors, err
		}
	}
}

func (e *Embedder) send(ctx context.Context, inputs []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, embedTimeout)
	defer cancel()
	raw, err := e.endpoint.Post(ctx, object{"model": e.model, "input": inputs})
	if err != nil {
		return nil, err
	}
	defer func() { _ = raw.Body.Close() }()
	body, err := io.ReadAll(raw.Body)
	if err != nil {
		return nil, wire.Unreadable(err)
	}
	type item struct {
		Index     int
		Embedding []float32
	}
	var got struct {
		Error any
		Data  []item
	}
	err = json.Unmarshal(body, &got)
	if got.Error != nil {
		return nil, wire.Refusal(http.StatusOK, body)
	}
	if err != nil || len(got.Data) != len(inputs) {
		return nil, wire.Unreadable(io.ErrUnexpectedEOF)
	}
	slices.SortStableFunc(got.Data, func(a, b item) int { return a.Index - b.Index })
	vectors := make([][]float32, len(inputs))
	for i, item := range got.Data {
		if vectors[i] = item.Embedding; len(vectors[i]) == 0 || len(vectors[i]) != len(vectors[0]) {
			return nil, wire.Unreadable(io.ErrUnexpectedEOF)
		}
		normalise(vectors[i])
	}
	return vectors, nil
}

func normalise(vector []float32) {
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	if squares == 0 {
		return
	}
	scale := 1 / math.Sqrt(squares)
	for i, x := range vector {
		vector[i] = float32(float64(x) * scale)
	}
}
