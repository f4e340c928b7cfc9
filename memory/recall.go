package memory

import (
	"context"
	"time"

	"minds/audience"
)

// Utterance is a message that prompts a recall.
type Utterance struct {
	From Person
	Text string
}

// Cue is what a Mind is about to answer, and where.
type Cue struct {
	View audience.View
	// Batch holds the new messages, and Before the lines that led up to them, oldest first.
	Batch, Before []Utterance
	// Aliases are further ids of the batch's senders, for the speaker slot.
	Aliases []string
	// Kinds limits the semantic slot. Empty means all that are recalled.
	Kinds []Kind
	// Shown are records that the prompt holds anyway, and are never returned.
	Shown []string
	Now   time.Time
}

// Hit is a recalled record. Why gives what each signal added to Score.
type Hit struct {
	Record
	Score float64            `json:"score"`
	Why   map[string]float64 `json:"why,omitempty"`
}

// Recollection is the three slots of a turn, each best first, without repeats.
type Recollection struct {
	Semantic, Speaker, Recent []Hit
}

// Search returns the k best records for the semantic slot.
func (m *Memory) Search(ctx context.Context, mind string, cue Cue, k int) ([]Hit, error) {
	return nil, nil
}

// Recall fills the three slots with at most about budget tokens of text.
func (m *Memory) Recall(ctx context.Context, mind string, cue Cue, budget int) (Recollection, error) {
	return Recollection{}, nil
}
