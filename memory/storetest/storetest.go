// Package storetest is the conformance suite of memory.Store.
package storetest

import (
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"minds/audience"
	"minds/memory"
)

// Run checks the stores that open returns. Each case uses Minds of its own, so
// open may return the same store every time. Closing is left to open's cleanup.
func Run(t *testing.T, open func(*testing.T) memory.Store) {
	for name, check := range map[string]func(*fixture){
		"RoundTrip": roundTrip, "Replace": replace, "Vectors": vectors, "Delete": deleting, "Refusals": refusals,
		"MindsApart": mindsApart, "Audiences": audiences, "Paging": paging, "Concurrent": concurrent,
		"Filters": filters, "Keywords": keywords, "Languages": languages, "OddQueries": oddQueries,
		"Similarity": similarity, "FilterBeforeRanking": filterBeforeRanking, "SearchFollowsWrites": searchFollowsWrites,
	} {
		t.Run(name, func(t *testing.T) { check(&fixture{T: t, store: open(t), mind: "mind-" + rand.Text()}) })
	}
}

var (
	town       = audience.Community("town")
	annDM      = audience.Direct("@ann:x.org")
	epoch      = time.Date(2024, 5, 8, 13, 56, 0, 0, time.UTC)
	everything = memory.Filter{Everything: true}
	inTown     = memory.Filter{View: audience.View{town}}
)

type fixture struct {
	*testing.T
	store memory.Store
	mind  string
}

func note(id, text string) memory.Record {
	return memory.Record{ID: id, Kind: memory.Note, Status: memory.Durable, Audience: town, Time: epoch, Text: text, Salience: 5}
}

func embedded(r memory.Record, embedder string, vector ...float32) memory.Record {
	r.Embedder, r.Vector = embedder, vector
	return r
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		f.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (f *fixture) put(records ...memory.Record) {
	f.Helper()
	f.ok(f.store.Put(f.Context(), f.mind, records))
}

func (f *fixture) get(ids ...string) []memory.Record {
	f.Helper()
	records, err := f.store.Get(f.Context(), f.mind, ids)
	f.ok(err)
	return records
}

func (f *fixture) list(filter memory.Filter, page memory.Page) []memory.Record {
	f.Helper()
	records, err := f.store.List(f.Context(), f.mind, filter, page)
	f.ok(err)
	return records
}

func (f *fixture) all() []memory.Record {
	f.Helper()
	return f.list(everything, memory.Page{Limit: memory.MaxPage, Vectors: true})
}

func (f *fixture) search(q memory.Probe) map[string]memory.Candidate {
	f.Helper()
	candidates, err := f.store.Search(f.Context(), f.mind, q)
	f.ok(err)
	byID := map[string]memory.Candidate{}
	for _, c := range candidates {
		if _, twice := byID[c.ID]; twice || c.Vector != nil {
			f.Fatalf("candidate %s came twice, or with its vector", c.ID)
		}
		byID[c.ID] = c
	}
	return byID
}

// finds checks that a probe returns just these ids.
func (f *fixture) finds(q memory.Probe, want ...string) {
	f.Helper()
	var got []string
	for id := range f.search(q) {
		got = append(got, id)
	}
	slices.Sort(got)
	f.equal("search for "+q.Text, got, slices.Sorted(slices.Values(want)))
}

func words(text string) memory.Probe { return memory.Probe{Filter: inTown, Text: text, Limit: 10} }

func ids(records []memory.Record) []string {
	found := make([]string, len(records))
	for i := range records {
		found[i] = records[i].ID
	}
	return found
}
