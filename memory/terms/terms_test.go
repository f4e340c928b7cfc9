package terms

import (
	"strings"
	"testing"
	"unicode"
)

var samples = map[string]string{
	"She was painting Ada’s fences": "paint ada fenc",
	"I don't know, we WENT":         "know go",
	"Crème brûlée, Straße, l'école": "creme brule strass l ecol",
	"Cafe\u0301 ＣＡＦＥ":               "cafe cafe",
	"Мою собаку зовут Ёжик":         "собак зовут ежик",
	"我的猫叫Tom":                       "猫 的猫 叫 猫叫 tom",
	"ラーメン":                          "ラー ーメ メン",
	"개가":                            "개 개가",
	"dying skies, happily lying":    "die sky happili lie",
	"\xff 👍 -- ''":                  "",
}

func TestOf(t *testing.T) {
	for text, want := range samples {
		if got := strings.Join(Of(text), " "); got != want {
			t.Errorf("Of(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzFinderAgreesWithOf(f *testing.F) {
	for text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, term := range Of(text) {
			if term == "" || strings.ContainsFunc(term, unicode.IsSpace) {
				t.Fatalf("%q yields the term %q", text, term)
			}
			if NewFinder([]string{"\x00", term}).In(Words(text)) != 2 {
				t.Errorf("%q was not found in %q", term, text)
			}
		}
	})
}
