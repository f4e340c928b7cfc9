package minds

import (
	"context"
	"fmt"
	"slices"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/memory"
	"minds/model"
)

const (
	tracePrefix = memory.DerivedPrefix + "trace/"
	// A Mind's last tracesKept turns are kept, each for traceLife at most.
	tracesKept = 30
	traceLife  = 72 * time.Hour
)

// Trace is all that went into one turn and came out of it.
type Trace struct {
	Perishable
	// ID is that of the turn's reply, if it made one.
	ID           string            `json:"id"`
	Time         time.Time         `json:"time"`
	Conversation string            `json:"conversation"`
	Audience     audience.Audience `json:"audience"`
	// Why holds the reason for taking the floor, for each line of the batch.
	Why      []string     `json:"why"`
	Heard    []TracedLine `json:"heard"`
	Recalled []TracedHit  `json:"recalled,omitempty"`
	System   string       `json:"system"`
	Prompt   []string     `json:"prompt"`
	Tools    []ToolUse    `json:"tools,omitempty"`
	Reply    any          `json:"reply,omitempty"`
	Problem  string       `json:"problem,omitempty"`
	Usage    model.Usage  `json:"usage"`
	Timings  Timings      `json:"timings"`
}

// TracedLine is a line that a turn answered.
type TracedLine struct {
	From string `json:"from"`
	Text string `json:"text"`
}

// TracedHit is a record that a turn recalled.
type TracedHit struct {
	ID    string             `json:"id"`
	Slot  string             `json:"slot"`
	Text  string             `json:"text"`
	Score float64            `json:"score"`
	Why   map[string]float64 `json:"why,omitempty"`
}

// Timings are where a turn's time went, in nanoseconds.
type Timings struct {
	Waiting time.Duration `json:"waiting"`
	Recall  time.Duration `json:"recall"`
	Model   time.Duration `json:"model"`
}

func (t *turn) trace(tx *desk.Tx, problem error) {
	if t.unkept {
		return
	}
	trace := Trace{
		ID: t.newReply("reply").ID, Time: t.now, Conversation: t.conversation.Name(), Audience: t.place.Audience,
		System: t.request.System, Tools: t.uses, Reply: t.reply, Usage: t.usage, Timings: t.timings,
	}
	trace.Timings.Waiting = max(0, t.now.Sub(t.batch[0].Claim.Heard))
	trace.RestsOn, trace.Expires = append(t.context(), trace.Conversation), t.now.Add(traceLife)
	for _, l := range t.batch {
		trace.Why = append(trace.Why, l.Claim.Why)
		trace.Heard = append(trace.Heard, TracedLine{From: l.From.Name, Text: model.Clip(l.Text, 60)})
	}
	for _, slot := range []struct {
		name string
		hits []memory.Hit
	}{{"semantic", t.recalled.Semantic}, {"speaker", t.recalled.Speaker}, {"recent", t.recalled.Recent}} {
		for _, hit := range slot.hits {
			trace.Recalled = append(trace.Recalled, TracedHit{hit.ID, slot.name, model.Clip(hit.Text, 60), hit.Score, hit.Why})
		}
	}
	for _, m := range t.request.Messages {
		trace.Prompt = append(trace.Prompt, m.Text)
	}
	if problem != nil {
		trace.Reply, trace.Problem = nil, problem.Error()
	}
	ChangeState(tx, func(s *State) {
		s.Turns++
		tx.Put(fmt.Sprintf("%s%d", tracePrefix, s.Turns%tracesKept), trace)
	})
}

// Traces returns a Mind's recent turns, newest first.
func (h *Host) Traces(ctx context.Context, mind string) ([]Trace, error) {
	docs, err := desk.List[Trace](ctx, h.Space(mind), desk.Range{Prefix: tracePrefix})
	traces := slices.DeleteFunc(values(docs), func(t Trace) bool { return t.Expires.Before(h.Now()) })
	slices.SortFunc(traces, func(a, b Trace) int { return b.Time.Compare(a.Time) })
	return traces, err
}
