package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"minds/memory"
	"minds/model/local"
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

// printReranked adds the cross-encoder's log-odds to the first n hits' scores, at several weights.
func printReranked(ctx context.Context, answers []answer, n int) error {
	reranker := local.NewReranker(local.DefaultReranker)
	if err := reranker.Prepare(ctx, os.Stderr); err != nil {
		return err
	}
	start := time.Now()
	for i := range answers {
		a := &answers[i]
		a.hits = a.hits[:min(n, len(a.hits))]
		passages := make([]string, len(a.hits))
		for j := range a.hits {
			passages[j] = a.hits[j].From.Name + ": " + a.hits[j].Text
		}
		odds, err := reranker.Rerank(ctx, a.Question, passages)
		if err != nil {
			return err
		}
		for j := range a.hits {
			a.hits[j].Why["rerank"] = odds[j]
			a.hits[j].Score += odds[j]
		}
	}
	each := time.Since(start) / time.Duration(len(answers))
	for _, weight := range []float64{0.03, 0.06, 0.12, 1} {
		printRow(fmt.Sprintf("Reranking %d at weight %v (%v each)", n, weight, each.Round(time.Millisecond)),
			reweighed(answers, map[string]float64{"rerank": weight}))
	}
	return reranker.Close()
}
