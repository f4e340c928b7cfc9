package memory

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"minds/audience"
	"minds/model"
)

// embedPatience is how long a search waits for its vector before it goes by keyword alone.
const embedPatience = 2 * time.Second

// Memory is the way to every Mind's records. It applies each rule once, above
// whichever Store holds them.
type Memory struct {
	Store Store
	// Embedder is nil when recall is by keyword only.
	Embedder model.Embedder
}

// Passage returns the text to embed for r. It depends on no other record, and
// leaves out the speaker, whose name would outweigh what they said.
func (m *Memory) Passage(r Record) string {
	return r.Text
}

// Nearest returns up to k other notes and insights in force that are most like
// note, within its own audience, the nearest first.
func (m *Memory) Nearest(ctx context.Context, mind string, note Record, k int) ([]Candidate, error) {
	view := audience.View{note.Audience}
	probe := Probe{Filter: Filter{View: view, Kinds: notedKinds, Statuses: inForce}, Text: note.Text, Limit: min(k+1, MaxPage)}
	if m.Embedder != nil && note.Embedder == m.Embedder.Name() && len(note.Vector) > 0 {
		probe.Vector, probe.Embedder = note.Vector, note.Embedder
	} else {
		m.addVector(ctx, &probe, model.Passage, m.Passage(note))
	}
	found, err := m.Store.Search(ctx, mind, probe)
	found = slices.DeleteFunc(found, func(c Candidate) bool { return c.ID == note.ID || !view.Sees(c.Audience) })
	scale := scaleOf(found, probe.Limit)
	nearness := func(c *Candidate) float64 { return scale.keyword(c)/2 + scale.meaning(c) }
	slices.SortFunc(found, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(nearness(&b), nearness(&a)), cmp.Compare(a.ID, b.ID))
	})
	return found[:min(k, len(found))], err
}

// addVector leaves the probe as it is if the embedder is absent, failing or slow.
func (m *Memory) addVector(ctx context.Context, probe *Probe, purpose model.Purpose, text string) {
	if m.Embedder == nil {
		return
	}
	patience := embedPatience
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	vectors, err := m.Embedder.Embed(ctx, purpose, []string{text})
	if err == nil && len(vectors) == 1 {
		probe.Vector, probe.Embedder = vectors[0], m.Embedder.Name()
	} else if !errors.Is(err, model.ErrUnavailable) {
		slog.WarnContext(ctx, "recalling by keyword only", "error", err)
	}
}
