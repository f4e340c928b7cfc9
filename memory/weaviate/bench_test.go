//go:build servers

package weaviate

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"minds/audience"
	"minds/memory"
	"minds/test/servers"
)

// BenchmarkTurn times what one turn asks of a Mind with 10,000 records.
func BenchmarkTurn(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := rand.NewZipf(random, 1.1, 20, 20_000)
	record := func(i int) memory.Record {
		r := note(fmt.Sprint(i))
		r.Time, r.Embedder, r.Text = r.Time.Add(time.Duration(i)*time.Minute), "e", ""
		for range 20 {
			r.Text += fmt.Sprintf("w%d ", vocabulary.Uint64())
		}
		for range 384 {
			r.Vector = append(r.Vector, float32(random.NormFloat64()/20))
		}
		return r
	}
	store, ctx := open(b, servers.SharedWeaviate(b)), b.Context()
	records := make([]memory.Record, 10_000)
	for i := range records {
		records[i] = record(i)
	}
	must(b, store.Put(ctx, "luna", records))
	inView := memory.Filter{View: audience.View{records[0].Audience}, Kinds: []memory.Kind{memory.Note, memory.Line}}

	b.Run("Search", func(b *testing.B) {
		for b.Loop() {
			r := record(0)
			_, err := store.Search(ctx, "luna", memory.Probe{
				Filter: inView, Text: strings.Join(strings.Fields(r.Text)[:8], " "), Vector: r.Vector, Embedder: "e", Limit: 50,
			})
			must(b, err)
		}
	})
	b.Run("Newest", func(b *testing.B) {
		for b.Loop() {
			_, err := store.List(ctx, "luna", inView, memory.Page{Limit: 10, NewestFirst: true})
			must(b, err)
		}
	})
	b.Run("Put", func(b *testing.B) {
		for i := len(records); b.Loop(); i++ {
			must(b, store.Put(ctx, "luna", []memory.Record{record(i)}))
		}
	})
}
