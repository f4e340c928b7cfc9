// Package stage is what the benchmarks of the whole program share: made-up
// text, a model and an embedder that answer at once, and ways to measure.
package stage

import (
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// The two speakers of a History.
const (
	Person = "Ada"
	Mind   = "Luna"
)

// Each use of made-up text has its own series, so that no message repeats a memory.
const (
	memories = iota
	messages
	replies
)

// Memory is the nth thing that a Mind already knows, in twenty words.
func Memory(n int) string { return sentence(memories, n, 20) + "." }

// Message is the nth thing that a person asks, in twelve words.
func Message(n int) string { return sentence(messages, n, 12) + "?" }

// Reply is the nth thing that a model writes, in sixteen words.
func Reply(n int) string { return sentence(replies, n, 16) + "." }

// sentence draws from 50,000 words of letters, with a Zipf distribution.
func sentence(series uint64, n, length int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aiou"
	vocabulary := rand.NewZipf(rand.New(rand.NewPCG(series, uint64(n))), 1.1, 20, 50_000)
	var text strings.Builder
	for range length {
		text.WriteByte(' ')
		for rank := int(vocabulary.Uint64()) + len(consonants)*len(vowels); rank > 0; rank /= len(consonants) * len(vowels) {
			text.WriteByte(consonants[rank%len(consonants)])
			text.WriteByte(vowels[rank/len(consonants)%len(vowels)])
		}
	}
	return text.String()[1:]
}

// History is a history file of the first count memories, said a minute apart until now.
func History(count int) string {
	var file strings.Builder
	began := time.Now().Add(-time.Duration(count) * time.Minute)
	for n := range count {
		_ = json.NewEncoder(&file).Encode(map[string]any{
			"id": strconv.Itoa(n), "time": began.Add(time.Duration(n) * time.Minute), "room": "history",
			"from": []string{Person, Mind}[n%2], "text": Memory(n),
		})
	}
	return file.String()
}
