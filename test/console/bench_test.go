package console_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"minds/audience"
	"minds/memory"
	"minds/test/rig"
)

func crowd() []string {
	names := []string{"Luna"}
	for i := range 199 {
		names = append(names, fmt.Sprint("Mind", i))
	}
	return names
}

// crowdedSite has 200 Minds that have all been in a room, and 100,000 memories for Luna.
func crowdedSite(t testing.TB) (s *site, someRecord string) {
	s = newSite(t, rig.Options{Names: crowd()})
	s.Say("Ada", "hall", "Luna, hello")
	random := rand.New(rand.NewPCG(1, 1))
	vocabulary := rand.NewZipf(random, 1.1, 10, 20_000)
	for batch := range 100 {
		records := make([]memory.Record, 1000)
		for i := range records {
			n, who := batch*1000+i, fmt.Sprint("P", random.IntN(200))
			words := make([]string, 20)
			for w := range words {
				words[w] = fmt.Sprint("w", vocabulary.Uint64())
			}
			records[i] = memory.Record{
				ID: memory.NewID(fmt.Sprint(n)), Kind: memory.Line, Status: memory.Durable, Audience: audience.Community("local"), Salience: 5,
				Time: rig.Start.Add(-time.Duration(n) * time.Minute), From: memory.Person{ID: "local:" + who, Name: who}, Text: strings.Join(words, " "),
			}
			if n%5 == 1 {
				records[i].Audience = audience.Direct("local:" + who)
			}
			if n%10 == 0 {
				records[i].Kind, records[i].Sources = memory.Note, []string{memory.NewID(fmt.Sprint(n + 2))}
			}
		}
		rig.Must(t, s.Host.Memory.Store.Put(t.Context(), "luna", records))
	}
	for range 30 {
		s.DM(operator, "luna", "w5 w500")
	}
	s.Settle()
	return s, memory.NewID("50000")
}

// BenchmarkPages times the routes that the pages call, through a session.
func BenchmarkPages(b *testing.B) {
	s, record := crowdedSite(b)
	visitor := s.visitor()
	for _, route := range []struct {
		name, path string
		body       any
	}{
		{"minds", "/api/v1/minds", nil},
		{"overview", "/api/v1/overview", nil},
		{"room", "/api/v1/messages?room=hall", nil},
		{"turns", luna + "turns", nil},
		{"newest", luna + "records", object{}},
		{"person", luna + "records", object{"person": "local:P7"}},
		{"as room", luna + "records", object{"room": "hall"}},
		{"search", luna + "records", object{"query": "w3 w400"}},
		{"search as room", luna + "records", object{"query": "w3 w400", "room": "hall"}},
		{"record", luna + "records/" + record, nil},
		{"character", luna + "character", nil},
		{"desk", luna + "desk", nil},
		{"sleep", luna + "sleep", nil},
		{"usage", luna + "usage?days=90", nil},
	} {
		b.Run(route.name, func(b *testing.B) {
			method := http.MethodGet
			if route.body != nil {
				method = http.MethodPost
			}
			visitor.expect(http.StatusOK, method, route.path, route.body)
			for b.Loop() {
				visitor.expect(http.StatusOK, method, route.path, route.body)
			}
		})
	}
	b.Run("correct", func(b *testing.B) {
		for b.Loop() {
			record = decode[memory.Record](b, visitor.post(luna+"records/"+record+"/correct", object{"text": "not " + record})).ID
		}
	})
}
