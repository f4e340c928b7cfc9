package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"minds/audience"
	"minds/memory"
)

// filters compares random filters over random records with the contract, written out in passes.
func filters(f *fixture) {
	random := rand.New(rand.NewPCG(1, 2))
	views := []audience.Audience{town, annDM, audience.Room("!a:x.org")}
	kinds := []memory.Kind{memory.Line, memory.Note, memory.Profile}
	statuses := []memory.Status{memory.Fresh, memory.Durable, memory.Retired}
	people := []string{"@ann:x.org", "@ann.lee:x.org", "a"}
	targets := []string{"r00", "r01", "r02", "r03"}
	conversations := []string{"", "!a:x.org", "!a:x.org/the"}

	var records []memory.Record
	for i := range 80 {
		r := note(fmt.Sprintf("r%02d", i), "pear")
		r.Time, r.Scored = epoch.Add(time.Duration(i/2)*time.Second), random.IntN(2) == 0
		r.Audience, r.Kind, r.Status = one(random, views), one(random, kinds), one(random, statuses)
		r.From.ID, r.About = one(random, append(people, "")), []memory.Person{{ID: one(random, append(people, "", ""))}}
		r.Sources, r.Context, r.Links = some(random, targets, 4), some(random, targets, 4), some(random, targets, 4)
		r.Conversation, r.Previous = one(random, conversations), one(random, append(targets, ""))
		if embedder := one(random, []string{"", "e", "other"}); embedder != "" {
			r = embedded(r, embedder, 1, 0)
		}
		records = append(records, r)
	}
	f.put(records...)

	moments := []time.Time{{}, {}, {}, epoch.Add(10 * time.Second), epoch.Add(30 * time.Second)}
	for range 150 {
		filter := memory.Filter{
			View: some(random, views, 1), Everything: random.IntN(3) == 0,
			Kinds: some(random, kinds, 3), Statuses: some(random, statuses, 3), People: some(random, people, 3),
			RestsOn: some(random, targets, 6), Beside: some(random, targets, 6), Unscored: random.IntN(5) == 0,
			Conversation: one(random, append(conversations, "", "", "", "")), NotEmbeddedBy: one(random, []string{"", "", "", "", "e", "other"}),
			Since: one(random, moments), Before: one(random, moments),
		}
		f.matches(filter, ids(slices.DeleteFunc(slices.Clone(records), func(r memory.Record) bool { return !passes(&filter, &r) })))
	}
}

func passes(f *memory.Filter, r *memory.Record) bool {
	return !slices.Contains([]bool{
		f.Everything || f.View.Sees(r.Audience),
		meets(f.Kinds, r.Kind), meets(f.Statuses, r.Status), meets(f.People, r.PersonIDs()...),
		meets(f.RestsOn, slices.Concat(r.Sources, r.Context, r.Links)...), meets(f.Beside, r.ID, r.Previous),
		f.Conversation == "" || f.Conversation == r.Conversation,
		!f.Unscored || !r.Scored,
		f.NotEmbeddedBy == "" || f.NotEmbeddedBy != r.Embedder,
		!r.Time.Before(f.Since), f.Before.IsZero() || r.Time.Before(f.Before),
	}, false)
}

func meets[T comparable](wanted []T, held ...T) bool {
	return len(wanted) == 0 || slices.ContainsFunc(held, func(v T) bool { return slices.Contains(wanted, v) })
}

func one[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// some picks two values, perhaps the same, once in odds times, and otherwise none.
func some[T any](random *rand.Rand, from []T, odds int) []T {
	if random.IntN(odds) > 0 {
		return nil
	}
	return []T{one(random, from), one(random, from)}
}
