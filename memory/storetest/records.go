package storetest

import (
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"minds/audience"
	"minds/memory"
)

func roundTrip(f *fixture) {
	full := memory.Record{
		ID: memory.NewID("full"), Origin: "D1:3", Kind: memory.Insight, Status: memory.Superseded, Audience: annDM,
		Conversation: "!room:x.org/thread", Previous: "p", Time: epoch.Add(123456789).In(time.FixedZone("", 3600)),
		From: memory.Person{ID: "@ann:x.org", Name: "Ann"}, About: []memory.Person{{Name: "Bén"}, {ID: "c", Name: "Cy"}},
		Text:     "  \"quoted\" \\ <b>\x00\x07\r\n猫 🏴\U000e0067\U000e007f ",
		Salience: 9, Scored: true, Trust: 0.25, Pinned: true, Recalled: epoch.Add(time.Hour), Ended: epoch.Add(2 * time.Hour),
		Sources: []string{"s2", "s1"}, Context: []string{"s1"}, Links: []string{"l"}, Vector: []float32{0.6, 0, -0.8}, Embedder: "e",
	}
	bare := memory.Record{ID: "bare"}
	f.put(full, bare)
	f.put()
	f.equal("listed with vectors", f.all(), []memory.Record{bare, full})
	full.Vector = nil
	f.equal("listed", f.list(everything, memory.Page{Limit: 5}), []memory.Record{bare, full})
	f.equal("got", f.get(full.ID, "absent", "bare"), []memory.Record{full, bare})
	f.equal("got none", f.get(), []memory.Record{})
	f.equal("found", f.search(memory.Probe{Filter: everything, Text: "quoted", Limit: 1})[full.ID].Record, full)
}

func replace(f *fixture) {
	first := note("a", "first")
	first.Links, first.Pinned, first.From.ID = []string{"x"}, true, "ann"
	f.put(first)
	f.put(note("a", "second"), note("a", "third"))
	f.equal("after replacing", f.all(), []memory.Record{note("a", "third")})
	for _, stale := range []memory.Filter{{Everything: true, RestsOn: []string{"x"}}, {Everything: true, People: []string{"ann"}}} {
		f.equal("by a former field", f.list(stale, memory.Page{Limit: 5}), []memory.Record{})
	}
}

func vectors(f *fixture) {
	f.put(embedded(note("a", "one"), "old", 1, 0))
	touched := embedded(note("a", "one"), "old")
	touched.Recalled = epoch
	f.put(touched)
	f.equal("touched", f.all(), []memory.Record{embedded(touched, "old", 1, 0)})

	f.put(embedded(note("a", "one"), "new", 0, 0, 1))
	f.put(embedded(note("a", "reworded"), "old"))
	f.equal("written from a stale copy", f.all(), []memory.Record{embedded(note("a", "reworded"), "new", 0, 0, 1)})
	near := memory.Probe{Filter: inTown, Vector: []float32{0, 0, 1}, Embedder: "new", Limit: 5}
	f.finds(near, "a")
	f.finds(memory.Probe{Filter: inTown, Vector: []float32{1, 0}, Embedder: "old", Limit: 5})

	f.put(note("a", "reworded"), embedded(note("b", "never embedded"), "new"))
	f.equal("without vectors", f.all(), []memory.Record{note("a", "reworded"), note("b", "never embedded")})
	f.finds(near)
}

func deleting(f *fixture) {
	f.ok(f.store.Delete(f.Context(), f.mind, []string{"a"}))
	f.ok(f.store.Scrub(f.Context(), f.mind))
	f.put(note("a", "pear"), note("b", "pear"))
	f.ok(f.store.Delete(f.Context(), f.mind, nil))
	f.ok(f.store.Delete(f.Context(), f.mind, []string{"a", "absent", "a"}))
	f.ok(f.store.Scrub(f.Context(), f.mind))
	f.equal("left", ids(f.all()), []string{"b"})
	f.finds(words("pear"), "b")
}

func refusals(f *fixture) {
	for name, bad := range map[string]memory.Record{
		"no id": note("", "x"), "no embedder": embedded(note("b", "x"), "", 1), "NaN": embedded(note("b", "x"), "e", float32(math.NaN())),
	} {
		if f.store.Put(f.Context(), f.mind, []memory.Record{note("a", "x"), bad}) == nil {
			f.Errorf("a record with %s was taken", name)
		}
	}
	f.equal("written by refused calls", f.all(), []memory.Record{})
	for _, limit := range []int{0, memory.MaxPage + 1} {
		if _, err := f.store.List(f.Context(), f.mind, everything, memory.Page{Limit: limit}); err == nil {
			f.Errorf("a page of %d was taken", limit)
		}
	}
}

func mindsApart(f *fixture) {
	f.put(note("a", "pear"))
	for _, suffix := range []string{"x", "X", "/../é ?#%"} {
		other := &fixture{T: f.T, store: f.store, mind: f.mind + suffix}
		other.equal("another Mind's get", other.get("a"), []memory.Record{})
		other.equal("another Mind's list", other.all(), []memory.Record{})
		other.finds(words("pear"))
		other.put(note("a", "plum"))
	}
	f.equal("own records", f.all(), []memory.Record{note("a", "pear")})
}

func audiences(f *fixture) {
	stamps := []audience.Audience{annDM, "dm:@ann.lee:x.org", "dm:@Ann:x.org", "dm:@ann:x.org ", "dm:*", "room:the", town, "", "dm:", "nonsense"}
	for i, a := range stamps {
		r := embedded(note(fmt.Sprint(i), "pear"), "e", 1, 0)
		r.Audience = a
		f.put(r)
	}
	for i, a := range stamps {
		var want []string
		if a.Kind() != audience.None {
			want = []string{fmt.Sprint(i)}
		}
		f.matches(memory.Filter{View: audience.View{a, a}}, want)
	}
	f.matches(memory.Filter{}, nil)
	f.equal("everything", len(f.all()), len(stamps))
}

// matches checks List, Count and both halves of Search, given records that all
// hold "pear". Those with a vector from "e" point the same way.
func (f *fixture) matches(filter memory.Filter, want []string) {
	f.Helper()
	what := fmt.Sprintf("%+v", filter)
	listed := f.list(filter, memory.Page{Limit: memory.MaxPage})
	f.equal("list of "+what, ids(listed), want)
	count, err := f.store.Count(f.Context(), f.mind, filter)
	f.ok(err)
	f.equal("count of "+what, count, len(want))
	f.finds(memory.Probe{Filter: filter, Text: "pear", Limit: 200}, want...)
	f.finds(memory.Probe{Filter: filter, Vector: []float32{1, 0}, Embedder: "e", Limit: 200},
		ids(slices.DeleteFunc(listed, func(r memory.Record) bool { return r.Embedder != "e" }))...)
}

func paging(f *fixture) {
	var records []memory.Record
	for i := range 23 {
		r := note(fmt.Sprintf("%d%02d", 9-i/5, i), "x")
		r.Time, r.From.ID, r.About = epoch.Add(time.Duration(i/5)), "ann", []memory.Person{{ID: "ben"}}
		r.Kind = []memory.Kind{memory.Note, memory.Line}[i%2]
		records = append(records, r)
	}
	f.put(records...)
	for _, filter := range []memory.Filter{everything, inTown, {View: inTown.View, People: []string{"ann", "ben"}}, {Everything: true, NotEmbeddedBy: "e"}} {
		for _, newest := range []bool{false, true} {
			var got []string
			page := memory.Page{Limit: 4, NewestFirst: newest}
			for batch := f.list(filter, page); len(batch) > 0 && len(got) < 50; batch = f.list(filter, page) {
				f.equal("page size", len(batch), min(4, len(records)-len(got)))
				got, page.After = append(got, ids(batch)...), &batch[len(batch)-1]
			}
			if newest {
				slices.Reverse(got)
			}
			f.equal("pages", got, ids(records))
		}
	}
}

func concurrent(f *fixture) {
	var group errgroup.Group
	for worker := range 4 {
		group.Go(func() error {
			for i := range 5 {
				id := fmt.Sprintf("w%dn%d", worker, i)
				if err := f.store.Put(f.Context(), f.mind, []memory.Record{embedded(note(id, id), "e", 1, 0)}); err != nil {
					return err
				}
				if found, err := f.store.Search(f.Context(), f.mind, words(id)); err != nil || len(found) != 1 {
					return fmt.Errorf("found %d of %s just after writing it: %w", len(found), id, err)
				}
			}
			return nil
		})
	}
	f.ok(group.Wait())
	f.equal("records", len(f.all()), 20)
}
