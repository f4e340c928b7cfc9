package memory

import (
	"context"
	"time"

	"minds/audience"
)

// Store keeps each Mind's records apart from every other's, and finds
// candidates among them. It is safe for concurrent use, and a write is visible
// to the next read.
type Store interface {
	// Put writes whole records durably, replacing any of the same id. A record
	// with an Embedder but no Vector keeps the vector that is stored.
	Put(ctx context.Context, mind string, records []Record) error
	// Get returns those of the ids that exist, in the order given, without vectors.
	Get(ctx context.Context, mind string, ids []string) ([]Record, error)
	// Delete removes records. Absent ids are no error.
	Delete(ctx context.Context, mind string, ids []string) error
	// List returns matching records by time, then id.
	List(ctx context.Context, mind string, f Filter, p Page) ([]Record, error)
	// Count returns how many records match.
	Count(ctx context.Context, mind string, f Filter) (int, error)
	// Search filters, and then returns the best matches by keyword and by vector.
	Search(ctx context.Context, mind string, q Probe) ([]Candidate, error)
	// Scrub removes from the store's files whatever is left of deleted or replaced text.
	Scrub(ctx context.Context, mind string) error
	Close() error
}

// Filter selects records. Zero fields match anything, except for View.
type Filter struct {
	// View lists the audiences that match. Empty, it matches nothing unless
	// Everything is set, which is for upkeep and the operator, never a prompt.
	View       audience.View
	Everything bool

	Kinds    []Kind
	Statuses []Status
	// People matches a record that is from or about any of these ids.
	People       []string
	Conversation string
	// RestsOn matches a record with any of these ids in Sources, Context or Links.
	RestsOn []string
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

// Probe is what a store is asked to search for.
type Probe struct {
	Filter Filter
	Text   string
	// Vector, if set, is compared with the vectors that Embedder made.
	Vector   []float32
	Embedder string
	Limit    int
}

// Candidate is a record, without its vector, and how it matched.
type Candidate struct {
	Record
	// Keyword is the BM25 score, and Similarity the cosine.
	Keyword, Similarity float64
}
