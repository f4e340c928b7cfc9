package minds

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"minds/audience"
	"minds/memory"
)

const (
	browsePage = 50
	// browseCandidates leaves a full page after the matches that a caller may not show are taken out.
	browseCandidates = 200
)

// Browse selects among a Mind's memories, for the operator. A record must match every field that is set.
type Browse struct {
	Query    string            `json:"query,omitempty" jsonschema:"Words to look for. With room, they are ranked as a turn there would rank them."`
	Room     string            `json:"room,omitempty" jsonschema:"Keeps only what a turn in that room could know."`
	Person   string            `json:"person,omitempty" jsonschema:"The id of someone whom the record is from or about."`
	Audience audience.Audience `json:"audience,omitempty"`
	Kind     memory.Kind       `json:"kind,omitempty"`
	Status   memory.Status     `json:"status,omitempty"`
	After    *Bookmark         `json:"after,omitempty" jsonschema:"The next of the page before."`
}

// Bookmark is a place in a listing.
type Bookmark struct {
	Time time.Time `json:"time"`
	ID   string    `json:"id"`
}

// Browsed is a page of memories: the newest first or, for a query, the best first.
type Browsed struct {
	Records []memory.Hit `json:"records"`
	// Total is given with the first page of a listing.
	Total int       `json:"total,omitempty"`
	Next  *Bookmark `json:"next,omitempty"`
}

// Browse returns a page of memories. A record that fails keep is left out.
func (h *Host) Browse(ctx context.Context, mind string, b Browse, keep func(audience.Audience) bool) (page Browsed, err error) {
	filter, err := h.browseFilter(ctx, mind, b)
	if err == nil {
		err = h.Indexer.Flush(ctx, mind)
	}
	switch {
	case err != nil:
	case strings.TrimSpace(b.Query) == "":
		page, err = h.listRecords(ctx, mind, filter, b.After, keep)
	case b.Room == "":
		page.Records, err = h.matchWords(ctx, mind, filter, b.Query)
	default:
		page.Records, err = h.Search(ctx, mind, b.Room, b.Query, browsePage)
	}
	kept := []memory.Hit{}
	for _, hit := range page.Records {
		if len(kept) < browsePage && b.matches(hit.Record) && keep(hit.Audience) {
			kept = append(kept, hit)
		}
	}
	page.Records = kept
	return page, err
}

func (b Browse) matches(r memory.Record) bool {
	return cmp.Or(b.Audience, r.Audience) == r.Audience && cmp.Or(b.Kind, r.Kind) == r.Kind && cmp.Or(b.Status, r.Status) == r.Status &&
		(b.Person == "" || slices.Contains(r.PersonIDs(), b.Person))
}

func (h *Host) browseFilter(ctx context.Context, mind string, b Browse) (memory.Filter, error) {
	f := memory.Filter{
		Everything: b.Audience == "" && b.Room == "",
		View:       ifSet(b.Audience), People: ifSet(b.Person), Kinds: ifSet(b.Kind), Statuses: ifSet(b.Status),
	}
	if b.Room == "" {
		return f, nil
	}
	room, err := h.FindRoom(ctx, mind, b.Room)
	if err != nil {
		return f, err
	}
	f.View, err = h.View(ctx, room.Place)
	f.View = slices.DeleteFunc(f.View, func(a audience.Audience) bool { return b.Status == memory.Retired || cmp.Or(b.Audience, a) != a })
	if b.Status == "" {
		f.Statuses = []memory.Status{memory.Fresh, memory.Durable, memory.Superseded}
	}
	return f, err
}

func ifSet[T ~string](value T) []T {
	if value == "" {
		return nil
	}
	return []T{value}
}

// listRecords passes over the records that fail keep, so that no bookmark names one.
func (h *Host) listRecords(ctx context.Context, mind string, f memory.Filter, after *Bookmark, keep func(audience.Audience) bool) (page Browsed, err error) {
	wanted := memory.Page{Limit: browsePage + 1, NewestFirst: true}
	if after != nil {
		wanted.After = &memory.Record{Time: after.Time, ID: after.ID}
	} else if page.Total, err = h.Memory.Store.Count(ctx, mind, f); err != nil {
		return page, err
	}
	for {
		records, err := h.Memory.Store.List(ctx, mind, f, wanted)
		for _, r := range records {
			if !keep(r.Audience) {
				continue
			}
			if len(page.Records) == browsePage {
				last := page.Records[browsePage-1]
				page.Next = &Bookmark{last.Time, last.ID}
				return page, err
			}
			page.Records = append(page.Records, memory.Hit{Record: r})
		}
		if err != nil || len(records) < wanted.Limit {
			return page, err
		}
		wanted.After, wanted.Limit = &records[len(records)-1], memory.MaxPage
	}
}

func (h *Host) matchWords(ctx context.Context, mind string, f memory.Filter, words string) ([]memory.Hit, error) {
	found, err := h.Memory.Store.Search(ctx, mind, memory.Probe{Filter: f, Text: words, Limit: browseCandidates})
	hits := make([]memory.Hit, len(found))
	for i, c := range found {
		hits[i] = memory.Hit{Record: c.Record, Score: c.Keyword}
	}
	slices.SortFunc(hits, func(a, b memory.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), b.Time.Compare(a.Time)) })
	return hits, err
}
