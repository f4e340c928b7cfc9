// Package memory is what a Mind has heard and noted: the records, how they
// reach a store, how they are recalled and how they are forgotten.
package memory

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"
	"time"

	"minds/audience"
)

// Kind says what a record is.
type Kind string

// The kinds of record.
const (
	Line     Kind = "line"     // something said, word for word
	Note     Kind = "note"     // something the Mind chose to remember
	Insight  Kind = "insight"  // a conclusion drawn from other records
	Profile  Kind = "profile"  // what is known of one person, within one audience
	Lore     Kind = "lore"     // a passage of an imported document
	FollowUp Kind = "followup" // something the Mind has promised to come back to
	Ruling   Kind = "ruling"   // a standing decision
	Goal     Kind = "goal"     // a longer aim
	// Echo stands for text that is kept elsewhere, such as a plan, so that
	// forgetting can judge it like any other. It is always Retired.
	Echo Kind = "echo"
)

// Status is where a record stands in its life.
type Status string

// The stages of a record's life.
const (
	Fresh      Status = "fresh"      // short-term: maintenance has not yet looked at it
	Durable    Status = "durable"    // kept
	Superseded Status = "superseded" // was true until Ended; recalled only as history
	Retired    Status = "retired"    // never recalled, and restorable for a time after Ended
)

// Person is someone whom a record involves. ID is empty when only a name is known.
type Person struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
}

// Record is one memory of one Mind.
type Record struct {
	// ID comes from NewID.
	ID string `json:"id"`
	// Origin is the id that an imported line had in its file.
	Origin   string            `json:"origin,omitempty"`
	Kind     Kind              `json:"kind"`
	Status   Status            `json:"status"`
	Audience audience.Audience `json:"audience"`
	// Conversation is the room and thread where it arose.
	Conversation string `json:"conversation,omitempty"`
	// Previous is the line before this one, in the same conversation and audience.
	Previous string `json:"previous,omitempty"`
	// Time is when it was said or noted.
	Time time.Time `json:"time"`
	// From is who said it, or whose words a note rests on.
	From  Person   `json:"from,omitzero"`
	About []Person `json:"about,omitempty"`
	Text  string   `json:"text"`

	// Salience is from 1 to 10. Unless Scored, it is only a heuristic.
	Salience int  `json:"salience"`
	Scored   bool `json:"scored,omitempty"`
	// Trust is from 0 to 1: how far its source may shape what lasts.
	Trust  float64 `json:"trust,omitempty"`
	Pinned bool    `json:"pinned,omitempty"`
	// SharedBy is the person who had this note copied out of their DM.
	SharedBy string `json:"shared_by,omitempty"`
	// Recalled is when it was last in a prompt or repeated, or zero.
	Recalled time.Time `json:"recalled,omitzero"`
	// Ended is when it was superseded or retired.
	Ended time.Time `json:"ended,omitzero"`

	// Sources are the records that it was derived from.
	Sources []string `json:"sources,omitempty"`
	// Context are records that were only in the same prompt. It may restate them.
	Context []string `json:"context,omitempty"`
	// Links are related records, which recall follows one step.
	Links []string `json:"links,omitempty"`

	// Vector is in the space that Embedder names. Both are empty until it is embedded.
	Vector   []float32 `json:"vector,omitempty"`
	Embedder string    `json:"embedder,omitempty"`
}

var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// NewID derives a 20-character id from whatever makes a thing unique, so that
// doing the same work twice yields the same record.
func NewID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return idEncoding.EncodeToString(sum[:12])
}
