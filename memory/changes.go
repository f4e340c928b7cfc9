package memory

import (
	"errors"
	"slices"
	"time"

	"minds/audience"
	"minds/desk"
)

// ChangeLog is the log on a Mind's desk through which every change reaches the Store.
const ChangeLog = "memory"

const (
	// writtenKey is rewritten by every commit that adds text, so that a
	// forgetting under way notices and looks again.
	writtenKey = "memory/written"
	// forgettingsKey counts forgettings, so that a writer reads tombstones only after one.
	forgettingsKey  = "memory/forgettings"
	tombstonePrefix = "forgotten/"
)

// ErrForgotten means that work in flight read something that has since been
// forgotten. Throw the work away and do it again.
var ErrForgotten = errors.New("something that this rests on has been forgotten")

// Change is one entry of the ChangeLog. Its parts apply in the order of its
// fields, and applying it twice is the same as applying it once.
type Change struct {
	// Put writes whole records.
	Put []Record `json:"put,omitempty"`
	// Remember adds notes. One that repeats a note of its audience strengthens that note instead.
	Remember []Record    `json:"remember,omitempty"`
	Amend    []Amendment `json:"amend,omitempty"`
	// Prune removes records that have outlived their use, and nothing else.
	Prune []string `json:"prune,omitempty"`
	// Forget removes records for good, with whatever was derived from them or restates them.
	Forget []string `json:"forget,omitempty"`
	// Scrub also clears the text from the stores' files, which means rewriting them.
	Scrub bool `json:"scrub,omitempty"`
	// Purge is the indexer's own last step of a Forget. It comes after every
	// entry that may hold the text.
	Purge []string `json:"purge,omitempty"`
}

// Amendment changes the fields that are set, on each of the records that still exists.
type Amendment struct {
	IDs  []string `json:"ids"`
	Text *string  `json:"text,omitempty"`
	// Unsaid, if set, is the id for a record of the words that Text takes out, for the same Change to Forget.
	Unsaid string `json:"unsaid,omitempty"`
	// Author and Within, if set, confine the amendment to records from that person and of that audience.
	Author string            `json:"author,omitempty"`
	Within audience.Audience `json:"within,omitempty"`
	// Status also sets Ended, to the value here.
	Status *Status   `json:"status,omitempty"`
	Ended  time.Time `json:"ended,omitzero"`
	// Salience also marks the record as Scored.
	Salience *int               `json:"salience,omitempty"`
	Audience *audience.Audience `json:"audience,omitempty"`
	Pinned   *bool              `json:"pinned,omitempty"`
	Links    *[]string          `json:"links,omitempty"`
	Recalled time.Time          `json:"recalled,omitzero"`
}

func (a Amendment) apply(r *Record) {
	if a.Author != "" && a.Author != r.From.ID || a.Within != "" && a.Within != r.Audience {
		return
	}
	if a.Text != nil && *a.Text != r.Text {
		r.Text, r.Vector, r.Embedder = *a.Text, nil, ""
	}
	if a.Status != nil {
		r.Status, r.Ended = *a.Status, a.Ended
	}
	if a.Salience != nil {
		r.Salience, r.Scored = *a.Salience, true
	}
	if a.Audience != nil {
		r.Audience = *a.Audience
	}
	if a.Pinned != nil {
		r.Pinned = *a.Pinned
	}
	if a.Links != nil {
		r.Links = *a.Links
	}
	if a.Recalled.After(r.Recalled) {
		r.Recalled = a.Recalled
	}
}

// Write stages a change in a commit on a Mind's desk, leaving out any record
// that has been forgotten, and returns how many records remain. Work that read
// memories first also calls Guard.
func Write(tx *desk.Tx, c Change) int {
	gone := tombstoned(tx, append(IDs(c.Put), IDs(c.Remember)...))
	isGone := func(r Record) bool { return gone[r.ID] }
	c.Put = slices.DeleteFunc(slices.Clone(c.Put), isGone)
	c.Remember = slices.DeleteFunc(slices.Clone(c.Remember), isGone)
	if len(c.Put)+len(c.Remember)+len(c.Amend)+len(c.Prune)+len(c.Forget) > 0 {
		tx.Append(ChangeLog, c)
		tx.Put(writtenKey, true)
	}
	return len(c.Put) + len(c.Remember)
}

// Epoch is the number of times that a Mind has forgotten something.
type Epoch int

// CurrentEpoch is read before the memories that some work will rest on.
func CurrentEpoch(tx *desk.Tx) Epoch {
	var epoch Epoch
	tx.Get(forgettingsKey, &epoch)
	return epoch
}

// Guard fails with ErrForgotten if any of the records that some work read has
// been forgotten since the epoch. Every commit of derived text calls it.
func Guard(tx *desk.Tx, since Epoch, read []string) error {
	tx.Put(writtenKey, true)
	if CurrentEpoch(tx) != since && len(tombstoned(tx, read)) > 0 {
		return ErrForgotten
	}
	return nil
}

// Forgotten reports whether a record has been forgotten.
func Forgotten(tx *desk.Tx, id string) bool { return tombstoned(tx, []string{id})[id] }

func tombstoned(tx *desk.Tx, ids []string) map[string]bool {
	if CurrentEpoch(tx) == 0 {
		return nil
	}
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = tombstonePrefix + id
	}
	tx.Fetch(keys...)
	gone := map[string]bool{}
	for i, id := range ids {
		if tx.Get(keys[i], nil) {
			gone[id] = true
		}
	}
	return gone
}

// IDs lists the ids of records.
func IDs(records []Record) []string {
	ids := make([]string, len(records))
	for i, r := range records {
		ids[i] = r.ID
	}
	return ids
}
