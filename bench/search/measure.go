package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"minds/bench/peers"
	"minds/bench/rig"
	"minds/memory"
	"minds/model"
	"minds/test/servers"
)

const (
	mind         = "luna"
	embedderName = "bench"
	rounds       = 200
	exactRounds  = 50
)

func measure(ctx context.Context, c corpus, n int) error {
	place, err := rig.NewPlace()
	if err != nil {
		return err
	}
	defer place.Remove()
	for _, stage := range []func(context.Context, memory.Store, corpus, int) error{write, read} {
		store, err := place.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(stage(ctx, store, c, n), store.Close()); err != nil {
			return err
		}
	}
	if *withPeers {
		return plainHybrid(ctx, c, n)
	}
	return nil
}

func inBatches(c corpus, n int, put func([]memory.Record) error) (took time.Duration, err error) {
	for from := 0; from < n && err == nil; from += 1000 {
		batch := make([]memory.Record, min(1000, n-from))
		for i := range batch {
			batch[i] = c.record(from + i)
		}
		began := time.Now()
		err = put(batch)
		took += time.Since(began)
	}
	return took, err
}

func write(ctx context.Context, store memory.Store, c corpus, n int) error {
	took, err := inBatches(c, n, func(batch []memory.Record) error { return store.Put(ctx, mind, batch) })
	fmt.Printf("| Writing, in thousands | %v a record |\n", (took / time.Duration(n)).Round(time.Microsecond))
	return err
}

// given is an embedder that takes no time.
type given []float32

func (given) Name() string { return embedderName }

func (g given) Embed(context.Context, model.Purpose, []string) ([][]float32, error) {
	return [][]float32{g}, nil
}

func read(ctx context.Context, store memory.Store, c corpus, n int) error {
	recall := func(q memory.Probe) error {
		cue := memory.Cue{View: q.Filter.View, Batch: []memory.Utterance{{From: person(1), Text: q.Text}}}
		_, err := (&memory.Memory{Store: store, Embedder: given(q.Vector)}).Recall(ctx, mind, cue, 1000)
		return err
	}
	debug.FreeOSMemory()
	before, began := resident(), time.Now()
	if err := recall(c.probe(0, 10)); err != nil {
		return err
	}
	fmt.Printf("| First recall after opening | %v |\n", time.Since(began).Round(time.Millisecond))
	err := errors.Join(
		timed("Search for the best 10", c, func(q memory.Probe) error { _, err := store.Search(ctx, mind, q); return err }),
		timed("Recall of three slots", c, recall))
	busy := resident()
	debug.FreeOSMemory()
	fmt.Printf("| Resident bytes a record | %d while searching, %d at rest |\n", (busy-before)/n, (resident()-before)/n)
	for _, listing := range []struct {
		name   string
		filter memory.Filter
	}{
		{"a person's notes", memory.Filter{People: []string{person(1).ID}, Kinds: []memory.Kind{memory.Note}}},
		{"what rests on a line", memory.Filter{RestsOn: []string{id(8)}}},
		{"the unembedded, of none", memory.Filter{NotEmbeddedBy: embedderName}},
		{"the unembedded, of all", memory.Filter{NotEmbeddedBy: "another"}},
		{"the fresh", memory.Filter{Statuses: []memory.Status{memory.Fresh}}},
		{"the unscored", memory.Filter{Unscored: true}},
		{"a conversation", memory.Filter{Conversation: "square"}},
		{"an early hour", memory.Filter{Since: start, Before: start.Add(time.Hour)}},
	} {
		err = errors.Join(err, timed("Listing "+listing.name, c, func(q memory.Probe) error {
			listing.filter.View = q.Filter.View
			_, err := store.List(ctx, mind, listing.filter, memory.Page{Limit: 10, NewestFirst: true})
			return err
		}))
	}
	return errors.Join(err, exactness(ctx, store, c, n))
}

func timed(name string, c corpus, do func(memory.Probe) error) error {
	times := make([]time.Duration, rounds)
	for i := range times {
		q, began := c.probe(i, 10), time.Now()
		if err := do(q); err != nil {
			return err
		}
		times[i] = time.Since(began).Round(10 * time.Microsecond)
	}
	slices.Sort(times)
	fmt.Printf("| %s | %v, 95th percentile %v |\n", name, times[rounds/2], times[rounds*95/100])
	return nil
}

// resident is this process's resident memory. Without /proc it is what Go holds.
func resident() int {
	var size, pages int
	statm, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(statm), &size, &pages); err == nil {
		return pages * os.Getpagesize()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.Sys - stats.HeapReleased)
}

// exactness compares the store's ten nearest with those of a full scan in float32.
func exactness(ctx context.Context, store memory.Store, c corpus, n int) error {
	type neighbour struct {
		id     string
		cosine float32
	}
	probes, nearest := make([]memory.Probe, exactRounds), make([][]neighbour, exactRounds)
	for i := range probes {
		probes[i] = c.probe(i, 10)
		probes[i].Text = ""
	}
	_, _ = inBatches(c, n, func(batch []memory.Record) error {
		for i, q := range probes {
			for _, r := range batch {
				nearest[i] = append(nearest[i], neighbour{r.ID, dot(r.Vector, q.Vector)})
			}
			slices.SortFunc(nearest[i], func(a, b neighbour) int { return cmp.Compare(b.cosine, a.cosine) })
			nearest[i] = nearest[i][:10]
		}
		return nil
	})
	kept := 0
	for i, q := range probes {
		found, err := store.Search(ctx, mind, q)
		if err != nil {
			return err
		}
		for _, candidate := range found {
			if slices.ContainsFunc(nearest[i], func(n neighbour) bool { return n.id == candidate.ID }) {
				kept++
			}
		}
	}
	fmt.Printf("| Of the exact ten nearest | %.1f%% |\n", float64(kept)*10/exactRounds)
	return nil
}

func plainHybrid(ctx context.Context, c corpus, n int) error {
	server, err := servers.LaunchWeaviate()
	if err != nil {
		return err
	}
	defer server.Close()
	hybrid, err := peers.NewHybrid(ctx, server.Config())
	if err != nil {
		return err
	}
	if _, err := inBatches(c, n, func(batch []memory.Record) error {
		lines := make([]peers.Line, len(batch))
		for i, r := range batch {
			lines[i] = peers.Line{ID: r.ID, Text: r.Text, Vector: r.Vector}
		}
		return hybrid.Add(ctx, lines)
	}); err != nil {
		return err
	}
	search := func(q memory.Probe) error { _, err := hybrid.Search(ctx, q.Text, q.Vector, q.Limit); return err }
	if err := timed("Weaviate's plain hybrid query, just after writing", c, search); err != nil {
		return err
	}
	hybrid.Settle()
	return timed("Weaviate's plain hybrid query, at rest", c, search)
}
