package memory

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"minds/audience"
)

// maxSources bounds the lines that one note cites, however often it is repeated.
const maxSources = 32

// remember adds a note, or strengthens the one that it repeats. Only the same
// words count as a repeat: a close paraphrase may be a changed fact, which is
// for maintenance to judge.
func (d *draft) remember(ctx context.Context, note Record) error {
	stored, err := d.store.Search(ctx, d.mind, Probe{
		Filter: Filter{View: audience.View{note.Audience}, Kinds: []Kind{note.Kind}, Statuses: []Status{Fresh, Durable}},
		Text:   note.Text,
		Limit:  8,
	})
	if err != nil {
		return err
	}
	var known []Record
	for _, id := range d.worded[wording(note.Text)] {
		known = append(known, d.records[id])
	}
	for _, c := range stored {
		if _, drafted := d.records[c.ID]; !drafted && !slices.Contains(d.pruned, c.ID) {
			known = append(known, c.Record)
		}
	}
	for _, old := range known {
		if old.Kind == note.Kind && old.Audience == note.Audience && (old.Status == Fresh || old.Status == Durable) &&
			SameWords(old.Text, note.Text) && sameSubject(old, note) {
			d.put(strengthened(old, note))
			return nil
		}
	}
	d.put(note)
	return nil
}

// SameWords reports whether two texts differ only in case, punctuation and articles.
func SameWords(a, b string) bool { return wording(a) == wording(b) }

func wording(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsPunct(r) && !strings.ContainsRune("-#%", r)
	})
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "a" || w == "an" || w == "the" || w == "-" }), " ")
}

// sameSubject keeps "likes tea" about one person apart from the same about another.
func sameSubject(old, note Record) bool {
	return slices.Equal(old.About, note.About) || slices.Contains(note.Context, old.ID)
}

// strengthened gains a point of salience only from a new source, so that
// applying one repeat twice changes nothing.
func strengthened(old, note Record) Record {
	fresh := slices.DeleteFunc(slices.Clone(note.Sources), func(id string) bool { return slices.Contains(old.Sources, id) })
	if len(fresh) > 0 && len(old.Sources) < maxSources {
		old.Sources = slices.Concat(old.Sources, fresh)
		old.Salience = max(old.Salience, min(note.Salience+1, 10))
	}
	old.Trust = max(old.Trust, note.Trust)
	if note.Time.After(old.Recalled) && note.ID != old.ID {
		old.Recalled = note.Time
	}
	return old
}
