package persona

import (
	"context"
	"errors"
	"strings"
	"testing"

	"minds/model"
)

const coast = `name: Mari
lorebook:
  scan_depth: 2
  recursive: true
  entries:
    - {keys: [reef, 珊瑚], content: REEF hides a wreck., order: 2}
    - {keys: wreck, content: WRECK, order: 1, priority: 1}
    - {keys: gull, secondary_keys: night, except_keys: dream, content: GULL}
    - {keys: May, case_sensitive: true, content: MAY}
    - {keys: ['/light(house)?/i', '/(?=x)/'], content: "LAMP of {{char}}"}
    - {keys: fog, disabled: true, content: FOG}
`

func TestLoreByKeys(t *testing.T) {
	p := parsed(coast)
	for recent, want := range map[string]string{
		"Two Reefs.":           "WRECK\nREEF hides a wreck.",
		"那片珊瑚很美":               "WRECK\nREEF hides a wreck.",
		"reef|then|other talk": "",
		"a shipwreck in fog x": "",
		"a gull":               "",
		"a gull|at night":      "GULL",
		"gull night dream":     "",
		"I may":                "",
		"LIGHTHOUSE in May":    "MAY\nLAMP of Mari",
	} {
		if got := must(p.Lore(t.Context(), nil, "", strings.Split(recent, "|"), 100)); got != led(loreLead, want) {
			t.Errorf("%s: got %q, want %q", recent, got, want)
		}
	}
}

func TestLoreBudgetsKeepPriority(t *testing.T) {
	tight := parsed(strings.Replace(coast, "scan_depth: 2", "token_budget: 5", 1))
	for p, budget := range map[*Persona]int{parsed(coast): 13, tight: 100} {
		if got := must(p.Lore(t.Context(), nil, "", []string{"reef"}, budget)); got != loreLead+"WRECK" {
			t.Errorf("budget %d: got %q", budget, got)
		}
	}
}

// coralEmbedder puts texts about reefs and coral on one axis, and all else on another.
type coralEmbedder struct {
	passages int
	err      error
}

func (*coralEmbedder) Name() string { return "coral" }

func (e *coralEmbedder) Embed(_ context.Context, purpose model.Purpose, texts []string) (vectors [][]float32, err error) {
	for _, text := range texts {
		vector := []float32{0, 1}
		if strings.Contains(text, "reef") || strings.Contains(text, "coral") {
			vector = []float32{1, 0}
		}
		if vectors = append(vectors, vector); purpose == model.Passage {
			e.passages++
		}
	}
	return vectors, e.err
}

func TestLoreByMeaningOnlyWhenNoKeyMatches(t *testing.T) {
	p, embedder := parsed(coast+"    - {constant: true, content: ALWAYS}"), &coralEmbedder{}
	for recent, want := range map[string]string{"coral": "ALWAYS\nREEF hides a wreck.", "hello": "ALWAYS", "coral in May": "MAY\nALWAYS"} {
		if got := must(p.Lore(t.Context(), embedder, "", []string{recent}, 100)); got != loreLead+want {
			t.Errorf("%s: got %q", recent, got)
		}
	}
	if want := len(smallTalk) + 5; embedder.passages != want {
		t.Errorf("embedded %d passages, want each of %d once", embedder.passages, want)
	}
	embedder.err = errors.New("down")
	if got, err := p.Lore(t.Context(), embedder, "", []string{"coral"}, 100); got != loreLead+"ALWAYS" || err == nil {
		t.Errorf("with the embedder down: %q, %v", got, err)
	}
}
