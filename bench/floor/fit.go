package main

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"minds/bridges"
	"minds/minds/floor"
)

const (
	rounds = 3   // of playing the logs and fitting, since verdicts feed later signals
	steps  = 150 // of gradient ascent in a round
	decay  = 1.0 // the strength of the pull of each weight towards zero
	// unnamedWeight is what an example made by unnamed counts for, beside a labelled one.
	unnamedWeight = 0.5
)

// example is a choice among options, of which any marked right will do. Labels
// name only Minds, so "for no Mind" leaves open whether it was for another person.
type example struct {
	options []floor.Option
	right   []bool
	weight  float64
}

func reportFit(logs []chatLog) {
	var heldOut tally
	for i, l := range logs {
		w := fit(slices.Delete(slices.Clone(logs), i, i+1))
		l.play(w.Decide, func(_ []floor.Line, _ floor.Message, d floor.Decision, want []string) { heldOut.add(d.For, want) })
	}
	fmt.Println("each log left out in turn:", heldOut)
	fmt.Println("weights from all logs, in the order of weights.go:", *fit(logs))
}

// fit starts from zero, so that nothing learned from a left-out log reaches its score.
func fit(logs []chatLog) *floor.Weights {
	var w floor.Weights
	exact := make([]float64, len(w))
	for range rounds {
		ascend(exact, examples(logs, &w))
		for i, x := range exact {
			w[i] = int(math.Round(10 * x))
		}
	}
	return &w
}

func examples(logs []chatLog, w *floor.Weights) []example {
	var all []example
	for _, l := range logs {
		decide := func(room floor.Room, past []floor.Line, msg floor.Message) floor.Decision {
			d := w.Decide(room, past, msg)
			if e := unnamed(room, past, msg, d.Verdict); slices.Contains(e.right, true) {
				all = append(all, e)
			}
			return d
		}
		l.play(decide, func(past []floor.Line, msg floor.Message, _ floor.Decision, want []string) {
			e := example{options: floor.Options(l.room, past, msg), weight: 1}
			for _, o := range e.options {
				mind, isMind := strings.CutPrefix(o.Person, bridges.MindID(""))
				e.right = append(e.right, isMind && slices.Contains(want, mind) || !isMind && len(want) == 0)
			}
			if slices.Contains(e.right, true) {
				all = append(all, e)
			}
		})
	}
	return all
}

// unnamed makes an example of a message that opens with a name, by taking the name
// off. It teaches whom people answer, but not whether they answer anyone.
func unnamed(room floor.Room, past []floor.Line, msg floor.Message, v floor.Verdict) example {
	first, rest, _ := strings.Cut(msg.Text, " ")
	if !v.Called || len(v.To) != 1 || !strings.ContainsAny(first, ":,") {
		return example{}
	}
	msg.Text = rest
	e := example{weight: unnamedWeight}
	for _, o := range floor.Options(room, past, msg) {
		if o.Person != "" {
			e.options, e.right = append(e.options, o), append(e.right, o.Person == v.To[0])
		}
	}
	return e
}

// ascend raises the likelihood of the right options under a softmax, by AdaGrad.
func ascend(w []float64, examples []example) {
	squares := make([]float64, len(w))
	for range steps {
		gradient := make([]float64, len(w))
		for _, e := range examples {
			e.addGradient(gradient, w)
		}
		for i, g := range gradient {
			g -= decay * w[i]
			squares[i] += g * g
			w[i] += 0.5 * g / math.Sqrt(squares[i]+1e-9)
		}
	}
}

func (e example) addGradient(gradient, w []float64) {
	odds := make([]float64, len(e.options))
	var all, right float64
	for i, o := range e.options {
		score := 0.0
		for set := uint64(o.Signals); set != 0; set &= set - 1 {
			score += w[bits.TrailingZeros64(set)]
		}
		odds[i] = math.Exp(score)
		all += odds[i]
		if e.right[i] {
			right += odds[i]
		}
	}
	for i, o := range e.options {
		g := -odds[i] / all
		if e.right[i] {
			g += odds[i] / right
		}
		for set := uint64(o.Signals); set != 0; set &= set - 1 {
			gradient[bits.TrailingZeros64(set)] += g * e.weight
		}
	}
}
