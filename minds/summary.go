package minds

import (
	"context"
	"strings"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/memory"
)

const (
	summaryJob = "summary "
	// summarisingAtOnce bounds the summaries that are on their way to the model. Nobody
	// waits for one, so when many fall due together they give way to turns.
	summarisingAtOnce = 8
)

func (m *mind) summariseSoon(conversation string) {
	m.jobs.kick(summaryJob+conversation, func(<-chan struct{}) {
		if prepared, ok := m.host.summarising.enter(m.open); ok {
			defer prepared()
			m.host.Sleep.Summarise(m.open, m.space, conversation, prepared)
		}
	})
}

// Summary stands for the part of a conversation that has left the prompt's window.
type Summary struct {
	Text     string            `json:"text,omitempty"`
	Audience audience.Audience `json:"audience,omitempty"`
	// Through is the time of the last line that it covers, or else Reset.
	Through time.Time `json:"through,omitzero"`
	// Reset is when the conversation was last started afresh. No summary reaches back past it.
	Reset time.Time `json:"reset,omitzero"`
}

// Unsummarised selects the lines that have left the window and that the summary
// does not cover, within the one audience that the window's first line has. It
// also returns the summary's text, if that is of the same audience.
func (c *Conversation) Unsummarised() (lines memory.Filter, soFar string, ok bool) {
	for _, l := range c.Lines {
		if l.Past {
			continue
		}
		lines = memory.Filter{
			View: audience.View{l.Audience}, Kinds: []memory.Kind{memory.Line}, Conversation: c.Name(), Before: l.Time,
		}
		if !c.Summary.Through.IsZero() {
			lines.Since = c.Summary.Through.Add(time.Nanosecond)
		}
		if c.Summary.Audience == l.Audience {
			soFar = c.Summary.Text
		}
		return lines, soFar, true
	}
	return lines, "", false
}

// ReplaceSummary stages a new summary, unless the one that it was built on has
// changed or gone. The caller guards the lines that it read with memory.Guard.
func ReplaceSummary(tx *desk.Tx, conversation string, old, replacement Summary) bool {
	c := getConversation(tx, conversation)
	if c.Summary.Text != old.Text || !c.Summary.Through.Equal(old.Through) {
		return false
	}
	replacement.Reset = old.Reset
	c.Summary = replacement
	c.save(tx)
	return true
}

// Conversations names every conversation that a Mind has been in.
func Conversations(ctx context.Context, space desk.Space) ([]string, error) {
	var names []string
	for r := (desk.Range{Prefix: conversationPrefix, Limit: 100}); ; {
		docs, err := space.Store.List(ctx, space.Name, r)
		for _, doc := range docs {
			names, r.After = append(names, strings.TrimPrefix(doc.Key, conversationPrefix)), doc.Key
		}
		if err != nil || len(docs) < r.Limit {
			return names, err
		}
	}
}
