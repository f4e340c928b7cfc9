package bert

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"

	"minds/model/local/matrix"
)

// Input is one text.
type Input struct {
	// Tokens number from 1 to the model's Positions.
	Tokens []int32
	// Patient work lets other goroutines run between its steps.
	Patient bool
}

// Embed returns a unit vector: the mean of the tokens' final states, or with
// firstOnly that of the first token.
func (m *Model) Embed(in Input, firstOnly bool) ([]float32, error) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	if err := m.forward(w, in, firstOnly); err != nil {
		return nil, err
	}
	vector := make([]float32, m.Width)
	for token := range w.state.Count {
		for i, x := range w.state.Row(token) {
			vector[i] += x
		}
	}
	length := math.Sqrt(dot(vector, vector))
	if !(length > 0) || math.IsInf(length, 0) {
		return nil, errors.New("the weights are damaged")
	}
	for i := range vector {
		vector[i] /= float32(length)
	}
	return vector, nil
}

func dot(a, b []float32) (sum float64) {
	for i, x := range a {
		sum += float64(x) * float64(b[i])
	}
	return sum
}

// workspace is the memory of one forward pass.
type workspace struct {
	state, queries, keys, values, attended, inner, change matrix.Rows
	// One head's keys with a column for each token, and one token's attention to them.
	headKeys, scores matrix.Rows
	rounded          matrix.Rounded
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// forward leaves the final states in w.state.
func (m *Model) forward(w *workspace, in Input, firstOnly bool) error {
	if err := m.lookUpTokens(w, in); err != nil {
		return err
	}
	for i, l := range m.layers {
		w.apply(l.key, &w.keys, &w.state)
		l.value.Apply(&w.values, &w.rounded)
		if firstOnly && i == len(m.layers)-1 {
			// The other tokens have been heard, and what becomes of them no longer matters.
			w.state.Count = 1
			w.rounded.Set(&w.state)
		}
		l.query.Apply(&w.queries, &w.rounded)
		w.attend(m.Width / m.Heads)
		w.add(w.apply(l.merge, &w.change, &w.attended), l.attentionNorm)

		w.apply(l.expand, &w.inner, &w.state)
		for token := range w.inner.Count {
			gelu(w.inner.Row(token))
		}
		w.add(w.apply(l.shrink, &w.change, &w.inner), l.outputNorm)
		if in.Patient {
			runtime.Gosched()
		}
	}
	return nil
}

func (m *Model) lookUpTokens(w *workspace, in Input) error {
	w.state.Resize(len(in.Tokens), m.Width)
	for position, token := range in.Tokens {
		state := w.state.Row(position)
		if err := readFloats(state, m.words, int(token)*m.Width); err != nil {
			return fmt.Errorf("read the weights: %w", err)
		}
		for i := range state {
			state[i] += m.segments[i]
		}
		m.norm.addTo(state, m.positions[position*m.Width:])
	}
	return nil
}

// apply returns out, and leaves in's rounding in w.rounded.
func (w *workspace) apply(l *matrix.Linear, out, in *matrix.Rows) *matrix.Rows {
	w.rounded.Set(in)
	l.Apply(out, &w.rounded)
	return out
}

func (w *workspace) add(change *matrix.Rows, norm layerNorm) {
	for token := range w.state.Count {
		norm.addTo(w.state.Row(token), change.Row(token))
	}
}

// attend sets w.attended from the queries, keys and values.
func (w *workspace) attend(headWidth int) {
	tokens, width := w.keys.Count, w.keys.Width
	padded := (tokens + matrix.Block - 1) / matrix.Block * matrix.Block
	w.attended.Resize(w.queries.Count, width)
	w.headKeys.Resize(headWidth, padded)
	w.scores.Resize(1, padded)
	keys, scores := w.headKeys.From(0, 0), w.scores.Row(0)
	scale := float32(1 / math.Sqrt(float64(headWidth)))
	for head := 0; head < width; head += headWidth {
		for token := range tokens {
			for i, x := range w.keys.From(token, head)[:headWidth] {
				keys[i*padded+token] = x
			}
		}
		for token := range w.queries.Count {
			matrix.Mix(scores, w.queries.From(token, head)[:headWidth], keys, padded)
			softmax(scores[:tokens], scale)
			matrix.Mix(w.attended.From(token, head)[:headWidth], scores[:tokens], w.values.From(0, head), width)
		}
	}
}
