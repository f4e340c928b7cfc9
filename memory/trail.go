package memory

import (
	"context"
	"maps"
	"slices"
	"time"

	"minds/audience"
	"minds/bridges"
)

// trail finds what a forgetting must take with it. A record goes if it
//   - was derived from a note or other record that goes, or only from lines that go; or
//   - was written by a Mind that had the forgotten text before it, and restates that text.
//
// Other people's lines, and records that merely shared a prompt with it, stay.
type trail struct {
	store Store
	mind  string
	gone  Gone
	// besides holds, for each line that goes because a note made from it does,
	// the terms that the forgotten notes do not have. Its other notes may keep those.
	besides map[string]map[string]bool
	// exposed holds the conversations whose transcript has shown forgotten text.
	exposed map[string]bool
	// holders maps each forgotten term to the texts that hold it.
	holders map[string][]*forgottenText
	// elsewhere caches whether an audience has a term from a source that stays.
	elsewhere map[termIn]bool
}

type forgottenText struct {
	terms int
	// spares is, for a shared copy, the DM that it came from. Taking a copy back takes nothing there.
	spares audience.Audience
}

type termIn struct {
	term     string
	audience audience.Audience
}

// followTrail is given the Person.ID of every Mind, whose lines may restate what is forgotten.
func followTrail(ctx context.Context, store Store, mind string, c Change, minds []string) (*trail, error) {
	t := &trail{
		store: store, mind: mind, gone: Gone{},
		exposed: map[string]bool{}, holders: map[string][]*forgottenText{}, elsewhere: map[termIn]bool{},
	}
	for _, id := range c.Forget {
		t.gone[id] = Record{ID: id}
	}
	roots, err := store.Get(ctx, mind, c.Forget)
	if err != nil || len(roots) == 0 {
		return t, err
	}
	for _, root := range roots {
		t.take(root)
		own := ownTerms(root)
		text := &forgottenText{terms: len(own), spares: audience.Direct(root.SharedBy)}
		for term := range own {
			t.holders[term] = append(t.holders[term], text)
		}
	}
	t.besides = termsBesides(roots)
	return t, t.spread(ctx, slices.MinFunc(roots, oldestFirst).Time, minds)
}

// spread looks at whatever cites a record that goes, and at what Minds have
// written since in each exposed conversation, until no more go.
func (t *trail) spread(ctx context.Context, since time.Time, minds []string) error {
	cited, searched := map[string]bool{}, map[string]bool{}
	for {
		var filters []Filter
		for ids := range slices.Chunk(notYet(t.gone, cited), 200) {
			filters = append(filters, Filter{Everything: true, RestsOn: ids})
		}
		for _, name := range notYet(t.exposed, searched) {
			filters = append(filters,
				Filter{Everything: true, Conversation: name, Since: since, Kinds: []Kind{Line}, People: minds},
				Filter{Everything: true, Conversation: name, Since: since, Kinds: []Kind{Note, Insight, Profile, FollowUp, Ruling, Goal, Echo}})
		}
		if len(filters) == 0 {
			return nil
		}
		for _, filter := range filters {
			for r, err := range Walk(ctx, t.store, t.mind, filter) {
				if err == nil {
					err = t.follow(ctx, []Record{r})
				}
				if err != nil {
					return err
				}
			}
		}
	}
}

// notYet returns the keys that are not marked as done, and marks them.
func notYet[V any](all map[string]V, done map[string]bool) []string {
	var keys []string
	for key := range all {
		if !done[key] {
			keys, done[key] = append(keys, key), true
		}
	}
	slices.Sort(keys)
	return keys
}

func termsBesides(roots []Record) map[string]map[string]bool {
	lines, besides := map[string]Record{}, map[string]map[string]bool{}
	for _, r := range roots {
		if r.Kind == Line {
			lines[r.ID] = r
		}
	}
	for _, r := range roots {
		for _, id := range r.Sources {
			line, ok := lines[id]
			if !ok || r.Kind != Note {
				continue
			}
			if besides[id] == nil {
				besides[id] = ownTerms(line)
			}
			for term := range termSet(r.Text) {
				delete(besides[id], term)
			}
		}
	}
	return besides
}

func (t *trail) take(r Record) {
	t.gone[r.ID] = r
	if r.Conversation != "" {
		t.exposed[r.Conversation] = true
	}
}

func (t *trail) follow(ctx context.Context, records []Record) error {
	for _, r := range records {
		if t.gone.Any(r.ID) || firstHand(r) {
			continue
		}
		goes, err := t.goes(ctx, r)
		if err != nil {
			return err
		}
		if goes {
			t.take(r)
		}
	}
	return nil
}

// firstHand is true of what a Mind was told or given, as against what any Mind wrote.
func firstHand(r Record) bool {
	return r.Kind == Lore || r.Kind == Line && !bridges.IsMindID(r.From.ID)
}

func (t *trail) goes(ctx context.Context, r Record) (bool, error) {
	var staying []string
	explained, sibling := map[string]bool{}, false
	for _, id := range r.Sources {
		source, gone := t.gone[id]
		switch {
		case !gone:
			staying = append(staying, id)
		case source.Kind != Line || r.Kind == Insight || r.Kind == Profile:
			return true, nil
		case t.besides[id] != nil && r.Kind != Line:
			maps.Copy(explained, t.besides[id])
			sibling = true
		}
	}
	lostSource := len(staying) < len(r.Sources)
	if lostSource && len(staying) == 0 && !sibling {
		return true, nil
	}
	if !lostSource && !t.exposed[r.Conversation] && !t.gone.Any(r.Context...) {
		return false, nil
	}
	borrowed := ownTerms(r)
	maps.DeleteFunc(borrowed, func(term string, _ bool) bool {
		return explained[term] || !slices.ContainsFunc(t.holders[term], func(text *forgottenText) bool { return text.spares != r.Audience })
	})
	if len(staying) > 0 && (lostSource || len(borrowed) > 0) {
		sources, err := t.store.Get(ctx, t.mind, staying)
		if err != nil {
			return false, err
		}
		for _, source := range sources {
			for term := range ownTerms(source) {
				delete(borrowed, term)
			}
		}
	}
	return t.restates(ctx, borrowed, r.Audience)
}

// restates judges the forgotten terms that a record has no source of its own
// for. They restate a text if they make up most of it, or if one is an uncommon
// word that nobody else has said to that audience.
func (t *trail) restates(ctx context.Context, borrowed map[string]bool, in audience.Audience) (bool, error) {
	shared := map[*forgottenText]int{}
	for term := range borrowed {
		for _, text := range t.holders[term] {
			if shared[text]++; shared[text] >= 2 && 4*shared[text] >= 3*text.terms {
				return true, nil
			}
		}
	}
	for term := range borrowed {
		if everydayTerms()[term] {
			continue
		}
		if known, err := t.saidElsewhere(ctx, termIn{term, in}); err != nil || !known {
			return err == nil, err
		}
	}
	return false, nil
}

func (t *trail) saidElsewhere(ctx context.Context, key termIn) (bool, error) {
	if known, ok := t.elsewhere[key]; ok {
		return known, nil
	}
	found, err := t.store.Search(ctx, t.mind, Probe{
		Filter: Filter{View: audience.View{key.audience}, Kinds: []Kind{Line, Lore}},
		Text:   key.term,
		Limit:  50,
	})
	t.elsewhere[key] = slices.ContainsFunc(found, func(c Candidate) bool {
		return firstHand(c.Record) && !t.gone.Any(c.ID) && termSet(c.Text + " " + c.From.Name)[key.term]
	})
	return t.elsewhere[key], err
}
