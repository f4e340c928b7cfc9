package minds_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"minds/bridges"
	"minds/memory/history"
	"minds/minds"
	"minds/test/fakemodel"
	"minds/test/rig"
)

// BenchmarkTurn times a DM turn that leaves a note, with an instant model and
// keyword recall. It includes the stand-in's own time.
func BenchmarkTurn(b *testing.B) {
	for _, memories := range []int{100, 10_000} {
		b.Run(fmt.Sprint(memories, " memories"), func(b *testing.B) {
			r := rig.New(b, rig.Options{Settings: "budget: {person: 2000000000, mind: 2000000000, host: 2000000000}"})
			random := rand.New(rand.NewPCG(1, 1))
			vocabulary := rand.NewZipf(random, 1.1, 20, 20_000)
			sentence := func() string {
				words := make([]string, 14)
				for i := range words {
					words[i] = fmt.Sprint("w", vocabulary.Uint64())
				}
				return strings.Join(words, " ")
			}
			step := minds.ImportStep{Room: "dm:Ada"}
			for i := range memories {
				step.Lines = append(step.Lines, history.Line{
					ID: fmt.Sprint(i), Time: rig.Start.Add(time.Duration(i-memories) * time.Minute), From: bridges.Person{Name: "Ada"}, Text: sentence(),
				})
			}
			_, err := r.Host.Import(b.Context(), "luna", step)
			rig.Must(b, err)
			for b.Loop() {
				r.Model.Reset()
				r.Answer(fakemodel.Say(sentence(), sentence()).Text)
				r.DM("Ada", "luna", sentence())
			}
		})
	}
}
