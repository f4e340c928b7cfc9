package config

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func checkRoundTrip(t *testing.T, text string) {
	t.Helper()
	type item struct {
		Text string   `json:"text"`
		List []string `json:"list"`
	}
	var in, out struct {
		Items []item `json:"items"`
		Facts Facts  `json:"facts"`
		Last  string `json:"last"`
	}
	in.Items, in.Last = []item{{text, []string{text, text}}}, text
	if text != "" && text == strings.TrimSpace(text) {
		in.Facts = Facts{{text, text}, {"", text}}
	}
	err := Decode("f", Encode(in), &out)
	if err != nil || out.Last != text || out.Items[0].Text != text || !slices.Equal(out.Items[0].List, in.Items[0].List) || !slices.Equal(in.Facts, out.Facts) {
		t.Fatalf("%q: %v\n%s\n%q", text, err, Encode(in), out)
	}
}

func TestEncodeRoundTripsUntidyText(t *testing.T) {
	pieces := strings.Split("a|word| |  |\n|\n|\n\n|\t|\r|: |#| #|- |---|...|'|\"|\\|{{char}}|[|]|*|&|!|%|@|`|>|?|,|~|null|<<|1|é|🔥|\u00a0|\u200d|\u2028|\x01|\U000e0067", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		for range random.IntN(7) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkRoundTrip(t, text.String())
	}
}

func FuzzEncode(f *testing.F) {
	f.Add("a: b\n  c | d")
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			checkRoundTrip(t, text)
		}
	})
}
