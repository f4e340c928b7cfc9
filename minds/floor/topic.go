package floor

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxStems bounds the words of a message that are compared for topic.
	maxStems = 64
	// stemRunes is where a word is cut short, so that its inflections match.
	stemRunes = 6
	// topicLines and topicBytes are how many lines back, and how much of each, are compared.
	topicLines = 24
	topicBytes = 400
)

// traceTopic finds which of the message's stems each person has used lately.
func (s *scene) traceTopic() {
	for back := 1; back <= topicLines && len(s.stems) > 0 && s.within(back, lull); back++ {
		line := s.line(back)
		p := s.person(identity(line.Sender))
		if p == nil {
			continue
		}
		p.echoes |= echoes(s.stems, line.Text[:min(len(line.Text), topicBytes)])
	}
}

func (s *scene) signalsOfTopic(p *person) Signals {
	var others uint64
	for i := range s.people {
		if q := &s.people[i]; q != p && p.echoes != 0 {
			others |= q.echoes
		}
	}
	var set Signals
	set.note(sharesWord, p.echoes != 0)
	set.note(sharesAlone, p.echoes&^others != 0)
	set.note(sharesWords, bits.OnesCount64(p.echoes) >= 2)
	return set
}

// stems lists the distinct words that carry the topic. In a script without
// spaces, each pair of characters stands for a word.
func (t *text) stems() []string {
	var stems []string
	for i := 0; i < len(t.words) && len(stems) < maxStems; i++ {
		w, stem := t.words[i], ""
		switch {
		case w.unspaced && w.after == 0 && i+1 < len(t.words):
			stem = t.letters[w.start:t.words[i+1].end]
		case !w.unspaced && w.class&^wordName == 0 && w.end-w.start >= 3:
			stem = shorten(strings.TrimSuffix(t.at(i), "s"))
		}
		if stem != "" && !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	return stems
}

func shorten(word string) string {
	runes := 0
	for i := range word {
		if runes++; runes > stemRunes {
			return word[:i]
		}
	}
	return word
}

// echoes sets a bit for each of the stems that raw uses.
func echoes(stems []string, raw string) (found uint64) {
	folded := fold(raw)
	for i, stem := range stems {
		if holdsStem(folded, stem) {
			found |= 1 << i
		}
	}
	return found
}

func fold(raw string) string {
	if len(raw) == utf8.RuneCountInString(raw) {
		return strings.ToLower(raw)
	}
	return strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(raw))
}

func holdsStem(folded, stem string) bool {
	for {
		before, after, ok := strings.Cut(folded, stem)
		if !ok {
			return false
		}
		first, _ := utf8.DecodeRuneInString(stem)
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, "s"))
		if isUnspaced(first) || !isLetter(previous) && (!isLetter(next) || utf8.RuneCountInString(stem) == stemRunes) {
			return true
		}
		folded = after
	}
}
