package persona

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"minds/model"
)

// shortName keeps a name that someone chose for themselves from reading as more than a name.
func shortName(name string) string {
	runes := []rune(model.Inline(name))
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
