package main

import (
	"math"
	"slices"
)

// example is one question's hits: what each signal added to each, and its share of the evidence.
type example struct {
	added  [][]float64
	wanted []float64
}

// fit finds the factors under which a softmax over each question's hits best
// predicts its evidence. They are scaled so that the keyword signal's stays 1.
func fit(answers []answer) map[string]float64 {
	const steps, rate, shrinkage = 600, 0.3, 0.0005
	names := signalNames(answers)
	examples := examplesOf(answers, names)
	factors, squares := slices.Repeat([]float64{1}, len(names)), make([]float64, len(names))
	for range steps {
		gradient := make([]float64, len(names))
		for _, e := range examples {
			e.addGradient(gradient, factors)
		}
		for s := range factors {
			g := gradient[s]/float64(len(examples)) + shrinkage*factors[s]
			squares[s] += g * g
			factors[s] -= rate * g / math.Sqrt(squares[s]+1e-12)
		}
	}
	named := map[string]float64{}
	for s, name := range names {
		named[name] = math.Round(100*factors[s]/factors[slices.Index(names, "keyword")]) / 100
	}
	return named
}

func examplesOf(answers []answer, names []string) []example {
	examples := make([]example, len(answers))
	for i, a := range answers {
		for _, hit := range a.hits {
			added := make([]float64, len(names))
			for s, name := range names {
				added[s] = hit.Why[name]
			}
			examples[i].added = append(examples[i].added, added)
			examples[i].wanted = append(examples[i].wanted, a.recall([]string{hit.Origin}))
		}
	}
	return examples
}

func (e example) addGradient(gradient, factors []float64) {
	odds := make([]float64, len(e.added))
	var total, present float64
	for h, added := range e.added {
		var score float64
		for s, x := range added {
			score += x * factors[s]
		}
		odds[h] = math.Exp(score)
		total, present = total+odds[h], present+e.wanted[h]
	}
	for h, added := range e.added {
		for s, x := range added {
			gradient[s] += (present*odds[h]/total - e.wanted[h]) * x
		}
	}
}
