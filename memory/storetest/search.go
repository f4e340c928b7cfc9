package storetest

import (
	"fmt"
	"math"
	"strings"

	"minds/memory"
)

func keywords(f *fixture) {
	byAda := note("ada", "hello")
	byAda.From.Name = "Ada"
	f.put(note("both", "She painted the kiln"), note("rare", "a blue kiln"), note("common", "painting a fence"),
		note("common2", "paints a door"), note("none", "the weather"), byAda)
	f.finds(words("Who paints kilns?"), "both", "rare", "common", "common2")
	f.finds(words("Ada's"), "ada")
	f.finds(memory.Probe{Filter: inTown, Text: "paint kiln", Limit: 2}, "both", "rare")
	if got := f.search(words("paint kiln")); got["both"].Keyword <= got["rare"].Keyword ||
		got["rare"].Keyword <= got["common"].Keyword || got["common"].Keyword <= 0 {
		f.Errorf("more and rarer terms should score higher: %+v", got)
	}
	if got := f.search(words("paint paint paint kiln")); got["common"].Keyword <= got["rare"].Keyword {
		f.Errorf("a repeated term should count for more: %+v", got)
	}
}

func languages(f *fixture) {
	f.put(note("fr", "Le café de Zoë"), note("ru", "Мою собаку зовут Шарик"), note("zh", "我的猫叫小白"),
		note("ja", "東京でラーメンを食べた"), note("ko", "강아지가 아파요"))
	for query, id := range map[string]string{"CAFE": "fr", "zoe": "fr", "собака": "ru", "猫呢？": "zh", "ラーメン": "ja", "강아지는": "ko"} {
		f.finds(words(query), id)
	}
}

func oddQueries(f *fixture) {
	f.put(note("a", "pear"))
	for _, nothing := range []string{"", " ", "the of", "*", "?!"} {
		f.finds(words(nothing))
	}
	for _, odd := range []string{`"} OR \`, "\x00\x07\v", "\xff\xfe", "🏴\U000e0067\U000e007f", "'; --", strings.Repeat("long ", 500)} {
		f.finds(words(odd+" pear"), "a")
	}
}

func similarity(f *fixture) {
	f.put(embedded(note("same", "one"), "e", 1, 0, 0), embedded(note("near", "two"), "e", 0.8, 0.6, 0),
		embedded(note("far", "three"), "e", 0, 0, 1), embedded(note("foreign", "four"), "other", 1, 0, 0),
		embedded(note("short", "five"), "small", 1, 0), note("plain", "six"))
	q := memory.Probe{Filter: inTown, Vector: []float32{1, 0, 0}, Embedder: "e", Limit: 2}
	f.finds(q, "same", "near")
	q.Text = "four six"
	f.finds(q, "same", "near", "foreign", "plain")
	got := f.search(q)
	for id, want := range map[string]float64{"same": 1, "near": 0.8, "foreign": 0, "plain": 0} {
		if math.Abs(got[id].Similarity-want) > 0.01 {
			f.Errorf("similarity of %s is %v, want %v", id, got[id].Similarity, want)
		}
	}
	q.Embedder = "unknown"
	f.finds(q, "foreign", "plain")
}

func filterBeforeRanking(f *fixture) {
	records := []memory.Record{embedded(note("weak", "a pear among many other less telling words"), "e", 0.6, 0.8)}
	for i := range 60 {
		r := embedded(note(fmt.Sprint(i), "pear pear"), "e", 1, 0)
		if i%2 == 0 {
			r.Audience = annDM
		} else {
			r.Status = memory.Retired
		}
		records = append(records, r)
	}
	f.put(records...)
	filter := memory.Filter{View: inTown.View, Statuses: []memory.Status{memory.Durable}}
	f.finds(memory.Probe{Filter: filter, Text: "pear", Limit: 1}, "weak")
	f.finds(memory.Probe{Filter: filter, Vector: []float32{1, 0}, Embedder: "e", Limit: 1}, "weak")

	stronger := append(memory.IDs(records[1:]), "never stored")
	f.finds(memory.Probe{Filter: everything, Text: "pear", Except: stronger, Limit: 1}, "weak")
	f.finds(memory.Probe{Filter: everything, Vector: []float32{1, 0}, Embedder: "e", Except: stronger, Limit: 1}, "weak")
}

func searchFollowsWrites(f *fixture) {
	r := embedded(note("a", "pear"), "e", 1, 0)
	f.put(r)
	f.matches(inTown, []string{"a"})
	r.Vector, r.Status = nil, memory.Retired
	f.put(r)
	f.matches(memory.Filter{View: inTown.View, Statuses: []memory.Status{memory.Durable}}, nil)
	f.matches(inTown, []string{"a"})
	r.Audience = annDM
	f.put(r)
	f.matches(inTown, nil)
	r.Audience, r.Text = town, "plum"
	f.put(r)
	f.finds(words("pear"))
	f.finds(words("plum"), "a")
	f.ok(f.store.Delete(f.Context(), f.mind, []string{"a"}))
	f.finds(memory.Probe{Filter: inTown, Text: "plum", Vector: []float32{1, 0}, Embedder: "e", Limit: 5})
}
