//go:build servers

package weaviate

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"minds/memory"
	"minds/memory/storetest"
	"minds/test/servers"
)

func TestConformance(t *testing.T) {
	store := open(t, servers.SharedWeaviate(t))
	storetest.Run(t, func(*testing.T) memory.Store { return store })
}

func TestPagesAndDeletesPastTheServersLimit(t *testing.T) {
	store := open(t, servers.SharedWeaviate(t))
	records, ids := make([]memory.Record, 10_300), []string{}
	for i := range records {
		records[i] = note(fmt.Sprintf("%05d", i))
		// A long run of one instant, then runs of three, then each its own.
		records[i].Time = records[i].Time.Add(time.Duration(max(1500, i/3*3, 2*i-6000)) * time.Second)
		ids = append(ids, records[i].ID)
	}
	must(t, store.Put(t.Context(), "luna", records))
	for _, newest := range []bool{false, true} {
		var got []string
		for page := (memory.Page{Limit: memory.MaxPage, NewestFirst: newest}); len(got) <= len(ids); {
			some, err := store.List(t.Context(), "luna", everything, page)
			must(t, err)
			if len(some) == 0 {
				break
			}
			for _, r := range some {
				got = append(got, r.ID)
			}
			page.After = &some[len(some)-1]
		}
		if newest {
			slices.Reverse(got)
		}
		if !slices.Equal(got, ids) {
			t.Errorf("newest first %v: listed %d of %d records, or out of order", newest, len(got), len(ids))
		}
	}
	wantCount(t, store, everything, len(ids))
	must(t, store.Delete(t.Context(), "luna", ids[1:]))
	wantCount(t, store, everything, 1)
	wantCount(t, store, memory.Filter{Everything: true, NotEmbeddedBy: "e"}, 1)
}

func wantCount(t *testing.T, store *Store, f memory.Filter, want int) {
	t.Helper()
	if got, err := store.Count(t.Context(), "luna", f); got != want || err != nil {
		t.Fatalf("counted %d records, want %d: %v", got, want, err)
	}
}

func wantNearest(t *testing.T, store *Store, want memory.Record) {
	t.Helper()
	found, err := store.Search(t.Context(), "luna", memory.Probe{Filter: everything, Vector: want.Vector, Embedder: want.Embedder, Limit: 1})
	if err != nil || len(found) != 1 || found[0].ID != want.ID || found[0].Similarity < 0.99 {
		t.Fatalf("found %+v, want %s: %v", found, want.ID, err)
	}
}

func TestProcessesStartTogetherWithDifferentEmbedders(t *testing.T) {
	settings := servers.SharedWeaviate(t)
	var group errgroup.Group
	var stores []*Store
	var records []memory.Record
	for i := range 3 {
		store, r := open(t, settings), note(fmt.Sprint(i))
		r.Embedder, r.Vector = "embedder "+r.ID, append(make([]float32, i+1), 1)
		stores, records = append(stores, store), append(records, r)
		group.Go(func() error { return store.Put(t.Context(), "luna", []memory.Record{r}) })
	}
	must(t, group.Wait())
	for _, store := range stores {
		for _, r := range records {
			wantNearest(t, store, r)
		}
	}
}

func TestSurvivesTheServerBeingKilled(t *testing.T) {
	server := servers.Weaviate(t)
	settings := server.Config()
	store, r := open(t, settings), note("kept")
	r.Embedder, r.Vector = "e", []float32{0.6, 0.8}
	must(t, store.Put(t.Context(), "luna", []memory.Record{r, note("deleted")}))
	must(t, store.Delete(t.Context(), "luna", []string{"deleted"}))

	server.Stop()
	openedWhileDown := open(t, settings)
	for _, s := range []*Store{store, openedWhileDown} {
		_, err := s.Get(t.Context(), "luna", []string{"kept"})
		wantError(t, err, "refused")
		wantError(t, s.Put(t.Context(), "luna", []memory.Record{note("late")}), "refused")
	}

	server.Start()
	for _, s := range []*Store{store, openedWhileDown} {
		wantCount(t, s, everything, 1)
		wantNearest(t, s, r)
		if found, err := s.Search(t.Context(), "luna", memory.Probe{Filter: everything, Text: "pears", Limit: 5}); len(found) != 1 {
			t.Errorf("found %d by keyword: %v", len(found), err)
		}
	}
}

func TestCheckNamesTheCause(t *testing.T) {
	settings := servers.SharedWeaviate(t)
	store := open(t, settings)
	must(t, store.Check(t.Context()))
	if _, err := store.readCollection(t.Context()); !hasStatus(err, http.StatusNotFound) {
		t.Errorf("a check made the collection: %v", err)
	}
	settings.Key = "wrong"
	wantError(t, open(t, settings).Check(t.Context()), "weaviate.key")
}

func TestRefusesCollectionsThatItCannotRead(t *testing.T) {
	for described, want := range map[string]string{fmt.Sprintf(description, format+1): "upgrade", "Products": "weaviate.collection"} {
		store := open(t, servers.SharedWeaviate(t))
		class := store.definition()
		class.Description = described
		must(t, store.request(t.Context(), http.MethodPost, "/schema", class, nil))
		_, reading := store.Count(t.Context(), "luna", everything)
		writing := store.Put(t.Context(), "luna", []memory.Record{note("a")})
		for _, err := range []error{store.Check(t.Context()), reading, writing, store.Delete(t.Context(), "luna", []string{"a"})} {
			wantError(t, err, want)
		}
	}
}

func TestReportsErrorsInsideASuccessfulReply(t *testing.T) {
	store := open(t, servers.SharedWeaviate(t))
	class := store.definition()
	class.MultiTenancyConfig.AutoTenantCreation, class.MultiTenancyConfig.AutoTenantActivation = false, false
	must(t, errors.Join(
		store.request(t.Context(), http.MethodPost, "/schema", class, nil),
		store.request(t.Context(), http.MethodPost, "/schema/"+store.class+"/tenants",
			[]map[string]string{{"name": tenant("luna"), "activityStatus": "COLD"}}, nil),
	))
	wantError(t, store.Put(t.Context(), "luna", []memory.Record{note("a")}), "write record a")
	_, err := store.Get(t.Context(), "luna", []string{"a"})
	wantError(t, err, "not active")
	wantError(t, store.Delete(t.Context(), "luna", []string{"a"}), "not active")
}

func TestRemakesADroppedCollection(t *testing.T) {
	store := open(t, servers.SharedWeaviate(t))
	must(t, store.Put(t.Context(), "luna", []memory.Record{note("a")}))
	must(t, store.request(t.Context(), http.MethodDelete, "/schema/"+store.class, nil, nil))
	must(t, store.Put(t.Context(), "luna", []memory.Record{note("b")}))
	must(t, store.Check(t.Context()))
	wantCount(t, store, everything, 1)
}
