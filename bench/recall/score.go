package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"minds/memory"
)

// answer is what one question found.
type answer struct {
	question
	tuning bool
	hits   []memory.Hit
}

var columns = []string{"All", "Tuning", "Check", "Multi-hop", "Temporal", "Open-domain", "Single-hop"}

func printHeading() {
	fmt.Printf("| Recall@10 | %s |\n|---|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func printRow(name string, answers []answer) {
	fmt.Printf("| %s |", name)
	for column := range columns {
		var sum, n float64
		for _, a := range answers {
			if column == 0 || column == 1 && a.tuning || column == 2 && !a.tuning || column > 2 && a.Category == column-2 {
				ids := make([]string, len(a.hits))
				for i := range a.hits {
					ids[i] = a.hits[i].Origin
				}
				sum, n = sum+a.recall(ids), n+1
			}
		}
		fmt.Printf(" %.3f |", sum/max(n, 1))
	}
	fmt.Println()
}

func signalNames(answers []answer) []string {
	names := map[string]float64{}
	for _, a := range answers {
		for i := range a.hits {
			for name, added := range a.hits[i].Why {
				if max(added, -added) > 1e-6 {
					names[name] = added
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func bestFirst(a, b memory.Hit) int { return cmp.Compare(b.Score, a.Score) }

// reweighed reorders the hits with some signals multiplied.
func reweighed(answers []answer, factors map[string]float64) []answer {
	answers = slices.Clone(answers)
	for i := range answers {
		hits := slices.Clone(answers[i].hits)
		for j := range hits {
			for name, factor := range factors {
				hits[j].Score += (factor - 1) * hits[j].Why[name]
			}
		}
		slices.SortStableFunc(hits, bestFirst)
		answers[i].hits = hits
	}
	return answers
}
