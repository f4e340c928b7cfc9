// Command recall scores the semantic slot on LoCoMo, and refits its weights.
//
//	go run ./bench/recall [flags] DIR
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"time"

	"minds/bench/rig"
	"minds/memory"
)

// tuningSet is how many conversations, in order of name, the weights were fitted on.
const tuningSet = 3

// depth is how many hits are kept for reordering. Up to this, k does not change the ranking.
const depth = 60

var (
	refit  = flag.Bool("fit", false, "print the factor by which the tuning conversations would change each weight")
	others = flag.Bool("peers", false, "also score mem0 and Weaviate's plain hybrid query")
	timing = flag.Bool("time", false, "also time whole recalls, embedding included")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	paths, _ := filepath.Glob(filepath.Join(flag.Arg(0), "*.history.jsonl"))
	if flag.NArg() != 1 || len(paths) == 0 {
		log.Fatal("usage: recall [flags] DIR, where DIR holds NAME.history.jsonl and NAME.questions.jsonl")
	}
	if err := run(context.Background(), paths); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, paths []string) (err error) {
	place, err := rig.NewPlace()
	if err != nil {
		return err
	}
	defer place.Remove()
	m := &memory.Memory{}
	if m.Store, err = place.Open(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Store.Close()) }()
	cache, err := rig.Embedder(ctx)
	if err != nil {
		return err
	}
	if cache != nil {
		m.Embedder = cache
		defer func() { err = errors.Join(err, cache.Save()) }()
	}

	var conversations []*conversation
	for _, path := range paths {
		c, err := readConversation(path)
		if err == nil {
			err = c.store(ctx, m)
		}
		if err != nil {
			return err
		}
		conversations = append(conversations, c)
	}
	if err := report(ctx, m, conversations); err != nil || !*timing {
		return err
	}
	if cache != nil {
		m.Embedder = cache.Embedder
	}
	return timeRecalls(ctx, m, conversations[0])
}

func report(ctx context.Context, m *memory.Memory, conversations []*conversation) error {
	full, err := ask(ctx, m, conversations)
	if err != nil {
		return err
	}
	byKeyword, err := ask(ctx, &memory.Memory{Store: m.Store}, conversations)
	if err != nil {
		return err
	}
	printHeading()
	printRow("Every signal", full)
	idleHits, err := printFloor(ctx, m, conversations)
	if err != nil {
		return err
	}
	defer fmt.Printf("\nIdle talk recalls %.2f records a message\n", idleHits)
	printRow("No embedder", byKeyword)
	for _, name := range signalNames(full) {
		printRow("Without `"+name+"`", reweighed(full, map[string]float64{name: 0}))
	}
	if *refit {
		factors := fit(slices.DeleteFunc(slices.Clone(full), func(a answer) bool { return !a.tuning }))
		printRow("Refitted", reweighed(full, factors))
		defer fmt.Printf("\nFactors: %v\n", factors)
	}
	if *others {
		if err := printPeers(ctx, m, conversations); err != nil {
			return err
		}
	}
	return nil
}

func ask(ctx context.Context, m *memory.Memory, conversations []*conversation) (answers []answer, err error) {
	for i, c := range conversations {
		for _, q := range c.questions {
			hits, err := m.Search(ctx, c.name, q.cue(), depth)
			if err != nil {
				return nil, err
			}
			answers = append(answers, answer{question: q, tuning: i < tuningSet, hits: hits})
		}
	}
	return answers, nil
}

func timeRecalls(ctx context.Context, m *memory.Memory, c *conversation) error {
	var times []time.Duration
	for _, q := range c.questions {
		start := time.Now()
		if _, err := m.Recall(ctx, c.name, q.cue(), 1000); err != nil {
			return err
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	fmt.Printf("\nA whole recall: median %v, 95th percentile %v\n", times[len(times)/2], times[len(times)*95/100])
	return nil
}
