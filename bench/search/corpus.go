package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"minds/audience"
	"minds/memory"
)

const (
	syntheticDims = 384
	topics        = 500
	people        = 20
)

var (
	town  = audience.Community("town")
	start = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
)

// corpus makes the same records each time. A record has twenty words of a Zipf
// distribution, and a vector that blends three seeds.
type corpus struct {
	seeds [][]float32
	// noise is the length of the random part of a vector, where a seed's is 1.
	noise float64
}

func syntheticCorpus() corpus {
	c, random := corpus{noise: 0.7}, rand.New(rand.NewPCG(0, 0))
	for range topics {
		seed := make([]float32, syntheticDims)
		for i := range seed {
			seed[i] = float32(random.NormFloat64())
		}
		c.seeds = append(c.seeds, normalised(seed))
	}
	return c
}

func normalised(v []float32) []float32 {
	length := float32(math.Sqrt(float64(dot(v, v))))
	for i := range v {
		v[i] /= length
	}
	return v
}

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func (c corpus) sample(n, words int) (string, []float32) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	vocabulary := rand.NewZipf(random, 1.1, 20, 50_000)
	text := make([]string, words)
	for i := range text {
		text[i] = fmt.Sprintf("w%d", vocabulary.Uint64())
	}
	vector := make([]float32, len(c.seeds[0]))
	spread := c.noise * math.Sqrt(12/float64(len(vector)))
	for i := range vector {
		vector[i] = float32((random.Float64() - 0.5) * spread)
	}
	for _, weight := range []float32{1, 0.6, 0.4} {
		for i, x := range c.seeds[random.IntN(len(c.seeds))] {
			vector[i] += weight * x
		}
	}
	return strings.Join(text, " "), normalised(vector)
}

// record makes nine lines to each note.
func (c corpus) record(n int) memory.Record {
	r := memory.Record{
		ID: id(n), Kind: memory.Line, Status: memory.Durable, Audience: town, Conversation: "square", Previous: id(n - 1),
		Time: start.Add(time.Duration(n) * time.Minute), From: person(n / 10), Salience: 3, Embedder: embedderName,
	}
	if n%10 == 9 {
		r.Kind, r.Previous, r.Sources = memory.Note, "", []string{id(n - 1)}
	}
	r.Text, r.Vector = c.sample(n, 20)
	return r
}

func id(n int) string { return memory.NewID(fmt.Sprint(n)) }

func person(n int) memory.Person {
	return memory.Person{ID: fmt.Sprint("local:", n%people), Name: fmt.Sprint("person", n%people)}
}

// probe is an eight-word query.
func (c corpus) probe(n, limit int) memory.Probe {
	q := memory.Probe{Filter: memory.Filter{View: audience.View{town}}, Embedder: embedderName, Limit: limit}
	q.Text, q.Vector = c.sample(-1-n, 8)
	return q
}
