package memory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"minds/desk"
	"minds/memory/terms"
)

// draft gathers the records that some changes touch, to write them together.
type draft struct {
	store   Store
	mind    string
	records map[string]Record
	// worded finds drafted notes by their wording.
	worded map[string][]string
	pruned []string
}

func newDraft(store Store, mind string) *draft {
	return &draft{store: store, mind: mind, records: map[string]Record{}, worded: map[string][]string{}}
}

func (d *draft) apply(ctx context.Context, c Change) error {
	for _, r := range c.Put {
		d.put(r)
		d.pruned = slices.DeleteFunc(d.pruned, func(id string) bool { return id == r.ID })
	}
	for _, note := range c.Remember {
		if err := d.remember(ctx, note); err != nil {
			return err
		}
	}
	if err := d.amend(ctx, c.Amend); err != nil {
		return err
	}
	for _, id := range c.Prune {
		delete(d.records, id)
	}
	d.pruned = append(d.pruned, c.Prune...)
	return nil
}

func (d *draft) amend(ctx context.Context, amendments []Amendment) error {
	var missing []string
	for _, a := range amendments {
		for _, id := range a.IDs {
			if _, drafted := d.records[id]; !drafted && !slices.Contains(d.pruned, id) {
				missing = append(missing, id)
			}
		}
	}
	if len(missing) > 0 {
		stored, err := d.store.Get(ctx, d.mind, missing)
		if err != nil {
			return err
		}
		for _, r := range stored {
			d.put(r)
		}
	}
	for _, a := range amendments {
		for _, id := range a.IDs {
			if r, ok := d.records[id]; ok {
				was := r
				a.apply(&r)
				d.put(r)
				if echo := unsaid(was, r, a.Unsaid); echo.ID != "" && echo.Text != "" {
					d.put(echo)
				}
			}
		}
	}
	return nil
}

// unsaid is a line holding only the words that an edit took out.
func unsaid(was, now Record, id string) Record {
	kept := termSet(now.Text)
	words := slices.DeleteFunc(terms.Words(was.Text), func(word string) bool {
		return !slices.ContainsFunc(terms.Of(word), func(term string) bool { return !kept[term] })
	})
	return Record{
		ID: id, Kind: Line, Status: Retired, Audience: was.Audience, Conversation: was.Conversation,
		Time: was.Time, Ended: was.Time, From: was.From, Text: strings.Join(words, " "),
	}
}

func (d *draft) put(r Record) {
	if d.records[r.ID] = r; r.Kind != Line {
		d.worded[wording(r.Text)] = append(d.worded[wording(r.Text)], r.ID)
	}
}

// save writes the draft to the Store, less what was forgotten while it waited.
func (d *draft) save(ctx context.Context, space desk.Space, ready *embeddings) error {
	records := slices.SortedFunc(maps.Values(d.records), oldestFirst)
	var gone map[string]bool
	err := space.Update(ctx, func(tx *desk.Tx) error {
		gone = tombstoned(tx, IDs(records))
		return nil
	})
	if err != nil {
		return err
	}
	if records = slices.DeleteFunc(records, func(r Record) bool { return gone[r.ID] }); len(records) > 0 {
		for i := range records {
			ready.give(&records[i])
		}
		if err := d.store.Put(ctx, d.mind, records); err != nil {
			return err
		}
	}
	if len(d.pruned) == 0 {
		return nil
	}
	return d.store.Delete(ctx, d.mind, d.pruned)
}

func oldestFirst(a, b Record) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) }
