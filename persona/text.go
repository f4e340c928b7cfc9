package persona

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"minds/model"
)

// controlTokens are the marks with which chat templates change speaker. A local
// model server honours them even inside a message.
var controlTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<[|｜][^<>\s]{1,40}[|｜]>|\[/?(?:INST|SYSTEM_PROMPT)\]|<</?SYS>>|</?s>|<(?:start|end)_of_turn>|</?think>`)
})

// plain removes what would act on a terminal or a chat template instead of being read.
func plain(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	if strings.ContainsAny(text, "<[") {
		text = controlTokens().ReplaceAllString(text, " ")
	}
	return strings.TrimSpace(text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(plain(text)), " ") }

// shortName keeps a name that someone chose for themselves from reading as more than a name.
func shortName(name string) string {
	runes := []rune(oneLine(name))
	return string(runes[:min(len(runes), 40)])
}

// join leaves out empty parts.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// led puts lead before text, unless text is empty.
func led(lead, text string) string {
	if text == "" {
		return ""
	}
	return lead + text
}

// sentence ends text with a full stop if it has no ending of its own.
func sentence(text string) string {
	text = strings.TrimSpace(text)
	if last, _ := utf8.DecodeLastRuneInString(text); text == "" || strings.ContainsRune(".!?…。！？\"”*]>`;:", last) {
		return text
	}
	return text + "."
}

func sentences(texts []string) string {
	var all []string
	for _, text := range texts {
		all = append(all, sentence(text))
	}
	return join(" ", all...)
}

// series is "a, b and c".
func series(items []string) string {
	var tidy []string
	for _, item := range items {
		if item = strings.TrimSuffix(strings.TrimSpace(item), "."); item != "" {
			tidy = append(tidy, item)
		}
	}
	if len(tidy) < 2 {
		return join("", tidy...)
	}
	return strings.Join(tidy[:len(tidy)-1], ", ") + " and " + tidy[len(tidy)-1]
}

// shorten cuts text to a number of tokens, at the end of a sentence or word if one is near.
func shorten(text string, tokens int) string {
	if model.EstimateTokens(text) <= tokens {
		return text
	}
	end := sort.Search(min(len(text), 4*max(0, tokens)), func(i int) bool {
		return model.EstimateTokens(strings.ToValidUTF8(text[:i+1], "")) > tokens
	})
	text = strings.ToValidUTF8(text[:end], "")
	for _, boundary := range []string{".!?\n。", " "} {
		if i := strings.LastIndexAny(text, boundary); i > len(text)*2/3 {
			_, size := utf8.DecodeRuneInString(text[i:])
			return strings.TrimSpace(text[:i+size])
		}
	}
	return text
}
