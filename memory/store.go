package memory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"minds/audience"
	"minds/memory/terms"
)

// Store keeps each Mind's records apart from every other's, and finds
// candidates among them. It is safe for concurrent use, and a write is visible
// to the next read. A Mind never written to reads as empty. Times come back as
// the same instants, in any zone. Package storetest checks all of this.
type Store interface {
	// Put writes whole records durably, replacing any of the same id; of two in
	// one call the later wins. A record with an Embedder but no Vector keeps the
	// vector and the Embedder that are stored, if any, and one with neither loses
	// them. Vectors of several embedders and lengths may be held side by side.
	// If any record fails Record.Storable, nothing is written.
	Put(ctx context.Context, mind string, records []Record) error
	// Get returns those of the ids that exist, in the order given, without vectors.
	Get(ctx context.Context, mind string, ids []string) ([]Record, error)
	// Delete removes records. Absent ids are no error.
	Delete(ctx context.Context, mind string, ids []string) error
	// List returns matching records by time, then id. It refuses a page that fails Page.Check.
	List(ctx context.Context, mind string, f Filter, p Page) ([]Record, error)
	// Count returns how many records match.
	Count(ctx context.Context, mind string, f Filter) (int, error)
	// Search filters, and then returns the q.Limit best matches by keyword together
	// with the q.Limit best by vector, each record once, in any order.
	Search(ctx context.Context, mind string, q Probe) ([]Candidate, error)
	// Scrub removes from the store's files whatever is left of deleted or replaced text.
	Scrub(ctx context.Context, mind string) error
	Close() error
}

// Filter selects records. Zero fields match anything, except for View.
type Filter struct {
	// View lists the audiences that match. Empty, it matches nothing unless
	// Everything is set, which is for upkeep and the operator, never a prompt.
	// Everything overrides View, and alone finds records of no valid audience.
	View       audience.View
	Everything bool

	Kinds    []Kind
	Statuses []Status
	// People matches a record that is from or about any of these ids.
	People       []string
	Conversation string
	// RestsOn matches a record with any of these ids in Sources, Context or Links.
	RestsOn []string
	// Beside matches a record whose ID or Previous is any of these ids.
	Beside []string
	// Unscored matches records whose salience is only a heuristic.
	Unscored bool
	// NotEmbeddedBy matches records that have no vector from this embedder.
	NotEmbeddedBy string
	// Since is inclusive and Before is exclusive.
	Since, Before time.Time
}

// Page selects a stretch of a listing.
type Page struct {
	// After continues past this record, of which only Time and ID matter.
	After *Record
	// Limit is from 1 to MaxPage.
	Limit       int
	NewestFirst bool
	Vectors     bool
}

// MaxPage is the most records that one List returns.
const MaxPage = 1000

// Check reports a limit that is out of range.
func (p Page) Check() error {
	if p.Limit < 1 || p.Limit > MaxPage {
		return fmt.Errorf("a page holds 1 to %d records, not %d", MaxPage, p.Limit)
	}
	return nil
}

// Probe is what a store is asked to search for.
type Probe struct {
	Filter Filter
	// Text matches records whose Terms include any of terms.Of(Text). A term that
	// occurs n times in Text counts n times. It may be empty, and holds no syntax.
	Text string
	// Vector, if set, is compared with the vectors that Embedder made, and no others.
	Vector   []float32
	Embedder string
	// Except lists records that take no place among the best.
	Except []string
	// Limit is from 1 to MaxPage.
	Limit int
}

// Candidate is a record, without its vector, and how it matched. A store fills
// in both scores where that is cheap. It may leave one at zero if the record is
// not among the best by that measure.
type Candidate struct {
	Record
	// Keyword is the BM25 score, with the parameters below and an inverse document
	// frequency of ln(1 + (N-n+0.5)/(n+0.5)). Only ratios within one search matter.
	Keyword float64
	// Similarity is the cosine, to within 0.01.
	Similarity float64
}

// The BM25 parameters of every store.
const (
	BM25K1 = 1.2
	BM25B  = 0.4
)

// Terms is what a store indexes r under, repeats included. Terms hold no space,
// and a store compares them whole, without analysis of its own.
func (r *Record) Terms() []string {
	found := terms.Of(r.Text)
	for _, p := range r.people() {
		found = append(found, terms.Of(p.Name)...)
	}
	return found
}

// PersonIDs lists, once each, the ids that Filter.People finds r by.
func (r *Record) PersonIDs() []string {
	var ids []string
	for _, p := range r.people() {
		if p.ID != "" && !slices.Contains(ids, p.ID) {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

func (r *Record) people() []Person { return append([]Person{r.From}, r.About...) }

// Storable reports why no store may take r.
func (r *Record) Storable() error {
	switch {
	case r.ID == "":
		return errors.New("a record has no id")
	case len(r.Vector) > 0 && r.Embedder == "":
		return fmt.Errorf("record %s has a vector but names no embedder", r.ID)
	case slices.ContainsFunc(r.Vector, func(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }):
		return fmt.Errorf("record %s has a vector that is not finite", r.ID)
	}
	return nil
}

// Visible lists, once each, the audiences of f.View that can match a record.
func (f *Filter) Visible() []audience.Audience {
	visible := slices.DeleteFunc(slices.Clone(f.View), func(a audience.Audience) bool { return a.Kind() == audience.None })
	slices.Sort(visible)
	return slices.Compact(visible)
}
