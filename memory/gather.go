package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"minds/memory/terms"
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
	*Candidate
	previous, next *contender
	// keyword and meaning are from 0 to 1, relative to the best of this search.
	keyword, meaning float64
	// words are those of its text.
	words []string
	// held is the set of the query's terms that it holds.
	held uint64
	// relevant is set if it bears on the query by some measure that is not relative.
	relevant bool
	// plausible is set if it matches a personal question at all.
	plausible bool
	added     [signalCount]float64
	score     float64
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
	// personal is set for a question about a known person, whose answer can only be in memory.
	personal bool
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
	slices.SortFunc(f.all, func(a, b *contender) int {
		return cmp.Or(cmp.Compare(b.score, a.score), b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID))
	})
	return f.all, nil
}

// gather searches, and then brings in what lies beside the best and what replaced them.
func (m *Memory) gather(ctx context.Context, mind string, f *field, k int) error {
	if err := m.probe(ctx, mind, f, k); err != nil {
		return err
	}
	f.chain()
	beside, replacing := f.filter, f.filter
	beside.Beside, replacing.RestsOn = f.loose()
	replacing.Kinds = slices.DeleteFunc(slices.Clone(f.filter.Kinds), func(k Kind) bool { return k == Line })
	for _, filter := range []Filter{beside, replacing} {
		if len(filter.Beside)+len(filter.RestsOn) == 0 || len(filter.Kinds) == 0 {
			continue
		}
		records, err := m.Store.List(ctx, mind, filter, Page{Limit: leaders * leaders})
		if err != nil {
			return err
		}
		for i := range records {
			f.admit(&Candidate{Record: records[i]})
		}
	}
	f.chain()
	return nil
}

// probe makes one search, and another within any date that the query names.
func (m *Memory) probe(ctx context.Context, mind string, f *field, k int) error {
	// What is shown includes the message itself, whose perfect match would dwarf the rest.
	probe := Probe{Filter: f.filter, Text: f.query.keywords, Except: f.cue.Shown, Limit: min(max(probeDepth, k), MaxPage)}
	if m.Embedder != nil {
		text, err := m.inSpeakersVoice(ctx, mind, f)
		if err != nil {
			return err
		}
		m.addVector(ctx, &probe, model.Query, text)
	}
	found, err := m.Store.Search(ctx, mind, probe)
	if err != nil {
		return err
	}
	f.scale = scaleOf(found, probe.Limit)
	if p := f.query.period; !p.since.IsZero() {
		probe.Filter.Since, probe.Filter.Before, probe.Limit = p.since, p.before.Add(7*dayLength), probeDepth/3
		dated, err := m.Store.Search(ctx, mind, probe)
		if err != nil {
			return err
		}
		found = append(found, dated...)
	}
	for i := range found {
		f.admit(&found[i])
	}
	return m.fillPeriod(ctx, mind, f)
}

// fillPeriod answers "what happened yesterday?", which shares no word with what happened.
func (m *Memory) fillPeriod(ctx context.Context, mind string, f *field) error {
	within := f.filter
	within.Since, within.Before = f.query.period.since, f.query.period.before
	if within.Since.IsZero() || len(f.query.terms) > 3 {
		return nil
	}
	records, err := m.Store.List(ctx, mind, within, Page{Limit: probeDepth / 2, NewestFirst: true})
	for i := range records {
		f.admit(&Candidate{Record: records[i]})
	}
	return err
}

// admit checks the filter again, so that no fault in a store can widen it.
func (f *field) admit(found *Candidate) {
	if f.byID[found.ID] != nil || !f.filter.View.Sees(found.Audience) || slices.Contains(f.cue.Shown, found.ID) ||
		!slices.Contains(f.filter.Kinds, found.Kind) || !slices.Contains(f.filter.Statuses, found.Status) {
		return
	}
	c := &contender{Candidate: found, keyword: f.scale.keyword(found), meaning: f.scale.meaning(found), words: terms.Words(found.Text)}
	f.all, f.byID[c.ID] = append(f.all, c), c
}

// chain joins lines that follow each other within one stretch of talk.
func (f *field) chain() {
	for _, c := range f.all {
		if previous := f.byID[c.Previous]; previous != nil && previous != c && c.Time.Sub(previous.Time) <= longestPause {
			c.previous, previous.next = previous, c
		}
	}
}

// loose lists the ids that bring in the leaders' missing neighbours and links, and the leaders that are superseded.
func (f *field) loose() (ids, superseded []string) {
	slices.SortFunc(f.all, func(a, b *contender) int { return cmp.Or(cmp.Compare(b.match(), a.match()), cmp.Compare(a.ID, b.ID)) })
	for _, c := range f.all[:min(len(f.all), leaders)] {
		if c.Status == Superseded {
			superseded = append(superseded, c.ID)
		}
		if c.Kind == Line && c.next == nil {
			ids = append(ids, c.ID)
		}
		for _, id := range append([]string{c.Previous}, c.Links[:min(len(c.Links), leaders)]...) {
			if id != "" && f.byID[id] == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids, superseded
}
