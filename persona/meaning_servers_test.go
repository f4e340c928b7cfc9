//go:build servers

package persona

import (
	"strings"
	"testing"

	"minds/config"
	"minds/model/local"
)

const kingdom = `name: Mari
lorebook:
  entries:
    - {keys: Vorthax, content: "Vorthax is an ancient red dragon who sleeps on gold under the northern peaks."}
    - {keys: Gilded Eel, content: "The Gilded Eel is the harbour tavern, known for cheap ale and dice."}
    - {keys: Aldric, content: "King Aldric rules the realm from a sickbed while his heirs quarrel."}
    - {keys: Greyrot, content: "Greyrot is a plague that stiffens the skin. Only marsh lilies cure it."}
    - {keys: Collegium, content: "The Collegium trains wizards, and forbids spells cast without a licence."}
    - {keys: Tomas, content: "Tomas, {{char}}'s younger brother, drowned in a storm ten years ago."}
`

func TestLoreByMeaningWithTheDefaultEmbedder(t *testing.T) {
	embedder := local.NewEmbedder(config.DefaultEmbedder)
	defer func() { _ = embedder.Close() }()
	must(0, embedder.Prepare(t.Context(), nil))
	p, missed := parsed(kingdom), 0
	for message, want := range map[string]string{
		"Are there any dragons around here?":         "Vorthax",
		"Where can I get a beer near the docks?":     "Eel",
		"Who is the monarch of this country?":        "Aldric",
		"Is there a remedy for the disease?":         "Greyrot",
		"I want to study magic.":                     "Collegium",
		"Did you ever lose a sibling?":               "Tomas",
		"Good morning Mari!":                         "",
		"My laptop will not connect to the printer.": "",
		"lol ok":                              "",
		"Can you help me with my tax return?": "",
		"What is your favourite pizza topping, Mari?": "",
	} {
		got := must(p.Lore(t.Context(), embedder, "", []string{message}, 200))
		if want == "" && got != "" {
			t.Errorf("%q brought in %q", message, got)
		} else if !strings.Contains(got, want) {
			missed++
			t.Logf("%q did not find %s", message, want)
		}
	}
	if missed > 2 {
		t.Errorf("%d of 6 entries were missed", missed)
	}
}
