//go:build servers

package local

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"minds/config"
	"minds/model"
)

// reference holds what Hugging Face's tokenizers library and a float32 forward
// pass in NumPy make of the published models.
type reference struct {
	Tokens []struct {
		Text string
		IDs  []int32
	}
	Vectors []struct {
		Model, Text string
		Query       bool
		Vector      []float32
	}
}

func readReference(t *testing.T) (r reference) {
	t.Helper()
	data, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func prepare(t testing.TB, m *Embedder) {
	t.Helper()
	t.Cleanup(func() { _ = m.Close() })
	if err := m.Prepare(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
}

func TestTokensMatchTheReference(t *testing.T) {
	e := NewEmbedder(config.DefaultEmbedder)
	prepare(t, e)
	dir, _ := e.source.locate()
	tokenizer, err := readTokenizer(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range readReference(t).Tokens {
		if got := tokenizer.Append(nil, want.Text, longestInput); !slices.Equal(got, want.IDs) {
			t.Errorf("%q: got %v, want %v", want.Text, got, want.IDs)
		}
	}
}

func TestVectorsMatchTheReference(t *testing.T) {
	embedders := map[string]*Embedder{}
	for _, want := range readReference(t).Vectors {
		if embedders[want.Model] == nil {
			embedders[want.Model] = NewEmbedder(want.Model)
			prepare(t, embedders[want.Model])
		}
		purpose := model.Passage
		if want.Query {
			purpose = model.Query
		}
		got, err := embedders[want.Model].Embed(t.Context(), purpose, []string{want.Text})
		if err != nil {
			t.Fatal(err)
		}
		var cosine float64
		for i, x := range got[0] {
			cosine += float64(x * want.Vector[i])
		}
		t.Logf("%s, %.20q: cosine %.5f", want.Model, want.Text, cosine)
		tolerance := 0.002
		if want.Text == "" {
			tolerance = 0.005 // with two tokens, rounding errors do not average out
		}
		if !(math.Abs(cosine-1) < tolerance) {
			t.Errorf("%s, %.20q: too far from the reference", want.Model, want.Text)
		}
	}
}

const (
	sampleQuery   = "What did Ada say her dog was called?"
	samplePassage = "Ada: We adopted a beagle last spring, and after a week of arguing we named him Biscuit."
)

func BenchmarkLoad(b *testing.B) {
	e := NewEmbedder(config.DefaultEmbedder)
	prepare(b, e)
	for b.Loop() {
		if _, err := e.Embed(b.Context(), model.Query, nil); err != nil {
			b.Fatal(err)
		}
		e.unload()
	}
}

func benchmarkEmbed(b *testing.B, purpose model.Purpose, texts ...string) {
	e := NewEmbedder(config.DefaultEmbedder)
	prepare(b, e)
	_, _ = e.Embed(b.Context(), purpose, nil)
	for b.Loop() {
		if _, err := e.Embed(b.Context(), purpose, texts); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkQuery(b *testing.B) { benchmarkEmbed(b, model.Query, sampleQuery) }

func BenchmarkLongestPassage(b *testing.B) {
	benchmarkEmbed(b, model.Passage, strings.Repeat(samplePassage, 20))
}

func Benchmark100Passages(b *testing.B) {
	benchmarkEmbed(b, model.Passage, slices.Repeat([]string{samplePassage}, 100)...)
}

func BenchmarkQueryDuringImport(b *testing.B) {
	importer := NewEmbedder(config.DefaultEmbedder)
	prepare(b, importer)
	ctx := b.Context()
	go func() { _, _ = importer.Embed(ctx, model.Passage, slices.Repeat([]string{samplePassage}, 100_000)) }()
	BenchmarkQuery(b)
}
