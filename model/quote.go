package model

import (
	"strings"
	"unicode"
)

// Quote marks text as someone's own words by starting each of its lines with
// "> ", so that nothing in it can pass for another speaker or for the host.
func Quote(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || r == '\v' || r == '\f' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n"))
	return "> " + strings.ReplaceAll(templateTokens.Replace(text), "\n", "\n> ")
}

// Inline makes text safe within one line of a prompt.
func Inline(text string) string {
	return templateTokens.Replace(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " "))
}

// templateTokens breaks up the markers with which local servers' chat templates start a turn.
var templateTokens = strings.NewReplacer("<|", "< |", "<｜", "< ｜", "_of_turn>", "_of_turn >", "INST]", "INST ]")

// ClipMark ends a text that Clip has shortened.
const ClipMark = " […]"

// Clip shortens text to about that many tokens, and marks the cut.
func Clip(text string, tokens int) string {
	if len(text) <= tokens || EstimateTokens(text) <= tokens {
		return text
	}
	sevenths := 7 * max(tokens-3, 1)
	for i, r := range text {
		if sevenths -= 2; r > unicode.MaxASCII {
			sevenths -= 5
		}
		if sevenths < 0 {
			return text[:i] + ClipMark
		}
	}
	return text
}
