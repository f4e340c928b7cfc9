package bridges

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func byteLength(s string) int { return len(s) }

func TestSplitPrefersSensiblePlaces(t *testing.T) {
	for _, c := range []struct {
		text  string
		limit int
		want  []string
	}{
		{" \n", 10, nil},
		{"short\n", 10, []string{"short"}},
		{"One two three.\n\nFour. Five six.", 25, []string{"One two three.", "Four. Five six."}},
		{"One two three. Four five six.", 25, []string{"One two three.", "Four five six."}},
		{"ééééé", 5, []string{"éé", "éé", "é"}},
		{"```go\n  one()\n  two()\n```\nDone.", 18, []string{"```go\n  one()\n```", "```go\n  two()\n```", "Done."}},
		{"Look at this:\n```go\nsomething()\n```", 26, []string{"Look at this:", "```go\nsomething()\n```"}},
	} {
		if got := Split(c.text, c.limit, byteLength); !slices.Equal(got, c.want) {
			t.Errorf("Split(%q, %d) = %q, want %q", c.text, c.limit, got, c.want)
		}
	}
}

// words is what a split must keep: all but white space and fence lines.
func words(text string) string {
	var kept []string
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "```") {
			kept = append(kept, strings.Fields(line)...)
		}
	}
	return strings.Join(kept, "")
}

func TestSplitKeepsEveryWordAndBalancesFences(t *testing.T) {
	pieces := []string{"word ", "A sentence. ", "\n", "\n\n", "🌙", "月亮。", "\n```go\n", "\n```\n", "\n````\n", "  indented\n", strings.Repeat("x", 90)}
	random := rand.New(rand.NewPCG(1, 2))
	uneven := func(s string) int { return len(s) + 3*strings.Count(s, "\n") }
	for range 2000 {
		var text strings.Builder
		for range random.IntN(80) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		limit := 40 + random.IntN(200)
		parts := Split(text.String(), limit, uneven)
		for _, part := range parts {
			if uneven(part) > limit || !utf8.ValidString(part) || openFence(part).marker != "" {
				t.Fatalf("limit %d: bad part %q of %q", limit, part, text.String())
			}
		}
		if words(strings.Join(parts, "\n")) != words(text.String()) {
			t.Fatalf("limit %d: %q became %q", limit, text.String(), parts)
		}
	}
}

func TestSplitMeasuresInProportionToTheText(t *testing.T) {
	text, measured := strings.Repeat("Some words. ", 50_000), 0
	Split(text, 2000, func(s string) int { measured += len(s); return len(s) })
	if measured > 20*len(text) {
		t.Errorf("measured %d bytes for a text of %d", measured, len(text))
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("a\n```go\nb c\n```\n"+strings.Repeat("`", 40), uint8(9))
	f.Fuzz(func(t *testing.T, text string, extra uint8) {
		limit := utf8.UTFMax + int(extra)
		for _, part := range Split(text, limit, byteLength) {
			if len(part) > limit || strings.TrimSpace(part) == "" {
				t.Fatalf("limit %d: bad part %q", limit, part)
			}
		}
	})
}
