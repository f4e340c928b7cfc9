package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"minds/model"
)

const (
	// probeDepth is how many candidates a store is asked for by each measure.
	probeDepth = 60
	// leaders is how many of the best candidates have their neighbours and links fetched.
	leaders = 16
)

// contender is a record in the running for the semantic slot.
type contender struct {
	Candidate
	previous, next *contender
	// keyword and meaning are from 0 to 1, relative to the best of this search.
	keyword, meaning float64
	// held is the set of the query's terms that it holds.
	held uint64
	// relevant is set if it bears on the query by some measure that is not relative.
	relevant bool
	added    [signalCount]float64
	score    float64
}

// match is how well c answers by itself, from 0 to 1.
func (c *contender) match() float64 {
	if c == nil {
		return 0
	}
	return (c.keyword + c.meaning) / 2
}

// field is the contenders of one search.
type field struct {
	cue   *Cue
	query *query
	// filter is what every contender has passed.
	filter Filter
	all    []*contender
	byID   map[string]*contender
	scale  scoreScale
}

// rank returns the candidates for a query, best first.
func (m *Memory) rank(ctx context.Context, mind string, cue *Cue, q *query, k int) ([]*contender, error) {
	f := &field{cue: cue, query: q, byID: map[string]*contender{}}
	f.filter = Filter{View: cue.View, Statuses: []Status{Fresh, Durable, Superseded}, Kinds: semanticKinds}
	if len(cue.Kinds) > 0 {
		f.filter.Kinds = slices.DeleteFunc(slices.Clone(cue.Kinds), func(k Kind) bool { return !slices.Contains(semanticKinds, k) })
	}
	if len(f.filter.Kinds) == 0 || len(q.words) == 0 {
		return nil, nil
	}
	if err := m.gather(ctx, mind, f, k); err != nil {
		return nil, fmt.Errorf("search memories: %w", err)
	}
	f.weigh()
	ranked := slices.DeleteFunc(f.all, func(c *contender) bool { return slices.Contains(cue.Shown, c.ID) })
	slices.SortFunc(ranked, func(a, b *contender) int {
		return cmp.Or(cmp.Compare(b.score, a.score), b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID))
	})
	return ranked, nil
}

// gather makes a search, another if the query names a date, and a listing of what lies beside the best.
func (m *Memory) gather(ctx context.Context, mind string, f *field, k int) error {
	probe := Probe{Filter: f.filter, Text: f.query.keywords, Limit: min(max(probeDepth, k+len(f.cue.Shown)), MaxPage)}
	m.addVector(ctx, &probe, model.Query, f.query.text)
	found, err := m.Store.Search(ctx, mind, probe)
	if err != nil {
		return err
	}
	f.scale = scaleOf(found, probe.Limit)
	if p := f.query.period; !p.since.IsZero() && len(found) >= probe.Limit {
		probe.Filter.Since, probe.Filter.Before, probe.Limit = p.since, p.before.Add(7*dayLength), probeDepth/3
		dated, err := m.Store.Search(ctx, mind, probe)
		if err != nil {
			return err
		}
		found = append(found, dated...)
	}
	f.admit(found)
	f.chain()

	beside := f.filter
	if beside.Beside = f.loose(); len(beside.Beside) == 0 {
		return nil
	}
	records, err := m.Store.List(ctx, mind, beside, Page{Limit: MaxPage})
	found = make([]Candidate, len(records))
	for i := range records {
		found[i].Record = records[i]
	}
	f.admit(found)
	f.chain()
	return err
}

// admit checks the filter again, so that no fault in a store can widen it.
func (f *field) admit(found []Candidate) {
	contenders := make([]contender, len(found))
	for i := range found {
		c := &contenders[i]
		c.Candidate = found[i]
		if f.byID[c.ID] == nil && f.filter.View.Sees(c.Audience) &&
			slices.Contains(f.filter.Kinds, c.Kind) && slices.Contains(f.filter.Statuses, c.Status) {
			c.keyword, c.meaning = f.scale.keyword(&c.Candidate), f.scale.meaning(&c.Candidate)
			f.all, f.byID[c.ID] = append(f.all, c), c
		}
	}
}

// chain joins lines that follow each other within one stretch of talk.
func (f *field) chain() {
	for _, c := range f.all {
		if previous := f.byID[c.Previous]; previous != nil && previous != c && c.Time.Sub(previous.Time) <= longestPause {
			c.previous, previous.next = previous, c
		}
	}
}

// loose lists the ids that bring in the leaders' missing neighbours and links.
func (f *field) loose() (ids []string) {
	slices.SortFunc(f.all, func(a, b *contender) int { return cmp.Or(cmp.Compare(b.match(), a.match()), cmp.Compare(a.ID, b.ID)) })
	for _, c := range f.all[:min(len(f.all), leaders)] {
		if c.Kind == Line && c.next == nil {
			ids = append(ids, c.ID)
		}
		for _, id := range append([]string{c.Previous}, c.Links[:min(len(c.Links), leaders)]...) {
			if id != "" && f.byID[id] == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// scoreScale brings one search's scores to between 0 and 1, whatever the embedder's range.
type scoreScale struct{ topKeyword, topSimilarity, baseSimilarity float64 }

// scaleOf takes as its base the least similarity that was good enough to be returned.
func scaleOf(found []Candidate, limit int) (s scoreScale) {
	var similarities []float64
	for i := range found {
		s.topKeyword = max(s.topKeyword, found[i].Keyword)
		if found[i].Similarity != 0 {
			similarities = append(similarities, found[i].Similarity)
		}
	}
	if n := len(similarities); n > 0 {
		slices.Sort(similarities)
		s.topSimilarity = similarities[n-1]
		s.baseSimilarity = similarities[max(0, n-limit)]
		if n < limit {
			s.baseSimilarity = min(s.baseSimilarity, s.topSimilarity-0.2) // So few give no range to go by.
		}
	}
	return s
}

func (s scoreScale) keyword(c *Candidate) float64 { return min(1, c.Keyword/max(s.topKeyword, 1e-9)) }

func (s scoreScale) meaning(c *Candidate) float64 {
	if c.Similarity == 0 {
		return 0
	}
	return min(1, max(0, c.Similarity-s.baseSimilarity)/max(s.topSimilarity-s.baseSimilarity, 0.02))
}
