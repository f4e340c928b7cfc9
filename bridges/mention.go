package bridges

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mention replaces each "@Name" of one of people with what spell returns for
// them, and lists those mentioned, once each. Letter case is ignored, and the
// longest name wins. Code, addresses and a name that two people share are left
// as they are, as is a person for whom spell returns "".
func Mention(text string, people []Person, spell func(Person) string) (string, []Person) {
	if len(people) == 0 || !strings.Contains(text, "@") {
		return text, nil
	}
	var mentioned []Person
	text = mapProse(text, func(prose string) string {
		var out strings.Builder
		written := 0
		for at, r := range prose {
			if r != '@' || at < written || endsInAddress(prose[:at]) {
				continue
			}
			person, ok := named(prose[at+1:], people)
			if !ok {
				continue
			}
			if spelled := spell(person); spelled != "" {
				out.WriteString(prose[written:at] + spelled)
				written = at + 1 + len(person.Name)
				if !slices.Contains(mentioned, person) {
					mentioned = append(mentioned, person)
				}
			}
		}
		return out.String() + prose[written:]
	})
	return text, mentioned
}

// named finds the one person whose name text starts with.
func named(text string, people []Person) (best Person, ok bool) {
	for _, p := range people {
		n := len(p.Name)
		if n == 0 || n < len(best.Name) || n > len(text) || !strings.EqualFold(text[:n], p.Name) || continuesName(text[n:]) {
			continue
		}
		if n > len(best.Name) {
			best, ok = p, true
		} else if p.ID != best.ID {
			ok = false
		}
	}
	return best, ok
}

func endsInAddress(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return last == '/' || last == '\\' || inWord(last)
}

func continuesName(text string) bool {
	if text != "" && strings.ContainsRune(".:_", rune(text[0])) {
		text = text[1:]
	}
	first, _ := utf8.DecodeRuneInString(text)
	return inWord(first)
}

// inWord is false for scripts written without spaces, where a name may touch its neighbours.
func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

var massPing = regexp.MustCompile(`(?i)@(everyone|here|room)(\b|_)`)

// Defuse puts a zero-width space into @everyone, @here and @room. It covers
// code too, since older clients and relays ping on the bare text.
func Defuse(text string) string { return massPing.ReplaceAllString(text, "@\u200b$1$2") }
