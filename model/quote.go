package model

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Quote marks text as someone's own words by starting each of its lines with
// "> ", so that nothing in it can pass for another speaker or for the host.
func Quote(text string) string { return "> " + strings.ReplaceAll(Plain(text), "\n", "\n> ") }

// Inline makes text safe within one line of a prompt.
func Inline(text string) string { return strings.Join(strings.Fields(Plain(text)), " ") }

// templateTokens matches the markers with which local servers' chat templates start a turn.
var templateTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<[|｜][^<>\s]{1,40}[|｜]>|\[/?(?:INST|SYSTEM_PROMPT)\]|<</?SYS>>|</?s>|<(?:start|end)_of_turn>|</?think>`)
})

// Plain disarms whatever would act on a terminal or a chat template instead of
// being read, and spells every line break as "\n".
func Plain(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case ' ' <= r && r <= '~':
		case r == '\r' || r == '\v' || r == '\f' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	if strings.ContainsAny(text, "<[") {
		text = templateTokens().ReplaceAllStringFunc(text, func(token string) string { return token[:1] + " " + token[1:] })
	}
	return strings.TrimSpace(text)
}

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
