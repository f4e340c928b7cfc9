package maintenance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"minds/audience"
	"minds/model"
)

// Outcome is how a pass ended.
type Outcome string

// The outcomes.
const (
	Idle        Outcome = "idle"        // there was nothing to do
	Done        Outcome = "done"        // nothing is left to do
	Unfinished  Outcome = "unfinished"  // its budget ran out, and the next pass goes on from there
	Partial     Outcome = "partial"     // some work was refused, and the rest was applied
	Failed      Outcome = "failed"      // nothing was changed
	Running     Outcome = "running"     // it has not ended
	Interrupted Outcome = "interrupted" // its process stopped; what it had committed stands
)

// Action is a kind of change.
type Action string

// The kinds of change.
const (
	Kept         Action = "kept"
	Merged       Action = "merged"
	Superseded   Action = "superseded"
	Retired      Action = "retired"
	Revived      Action = "revived"
	Scored       Action = "scored"
	Summarised   Action = "summarised"
	Reflected    Action = "reflected"
	Profiled     Action = "profiled"
	Linked       Action = "linked"
	Unlinked     Action = "unlinked"
	Crystallised Action = "crystallised"
	Shed         Action = "shed"
	Pruned       Action = "pruned"
)

// Run is a pass's entry in the journal. It holds no one's words.
type Run struct {
	// ID sorts by time.
	ID        string    `json:"id"`
	Scheduled bool      `json:"scheduled,omitempty"`
	DryRun    bool      `json:"dry_run,omitempty"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended,omitzero"`
	Outcome   Outcome   `json:"outcome"`
	Problems  []string  `json:"problems,omitempty"`
	// Notes is how many short-term notes it dealt with.
	Notes  int            `json:"notes"`
	Counts map[Action]int `json:"counts,omitempty"`
	// Refused counts the answers that could not be used, and changed nothing.
	Refused int         `json:"refused,omitempty"`
	Usage   model.Usage `json:"usage"`
	Undone  time.Time   `json:"undone,omitzero"`
}

// Tally puts Counts in words, such as "4 kept, 1 merged".
func (r Run) Tally() string {
	var parts []string
	for _, action := range slices.Sorted(maps.Keys(r.Counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", r.Counts[action], action))
	}
	if len(parts) == 0 {
		return "no changes"
	}
	return strings.Join(parts, ", ")
}

// Change is one thing that a pass did.
type Change struct {
	Action   Action            `json:"action"`
	Audience audience.Audience `json:"audience"`
	Detail   string            `json:"detail,omitempty"`
	// Removed are no longer in force, Added are new, and Touched stay with the same words.
	Removed []Item `json:"removed,omitempty"`
	Added   []Item `json:"added,omitempty"`
	Touched []Item `json:"touched,omitempty"`
}

// Item is a record, crystal or summary. Text is empty once it is forgotten or pruned.
type Item struct {
	ID   string `json:"id"`
	Text string `json:"text,omitempty"`
}

// Report is a run with its changes, which the journal keeps for Grace.
type Report struct {
	Run
	Changes []Change `json:"changes"`
}

// Diff shows the changes as text: a heading each, and then lines that start with "-", "+" or a space.
func (r Report) Diff() string {
	var diff strings.Builder
	for _, c := range r.Changes {
		fmt.Fprintf(&diff, "%s in %s", c.Action, model.Inline(string(c.Audience)))
		if c.Detail != "" {
			fmt.Fprintf(&diff, " (%s)", c.Detail)
		}
		diff.WriteByte('\n')
		for i, items := range [][]Item{c.Removed, c.Added, c.Touched} {
			for _, item := range items {
				text := model.Inline(item.Text)
				if text == "" {
					text = "(no longer held)"
				}
				fmt.Fprintf(&diff, "%c %.8s %s\n", "-+ "[i], item.ID, text)
			}
		}
	}
	return diff.String()
}

// withTexts returns changes with each item's text set by textOf.
func withTexts(changes []Change, textOf func(id string) string) []Change {
	fill := func(items []Item) []Item {
		items = slices.Clone(items)
		for i := range items {
			items[i].Text = textOf(items[i].ID)
		}
		return items
	}
	filled := make([]Change, len(changes))
	for i, c := range changes {
		c.Removed, c.Added, c.Touched = fill(c.Removed), fill(c.Added), fill(c.Touched)
		filled[i] = c
	}
	return filled
}
