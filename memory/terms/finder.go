package terms

import (
	"strings"
	"unicode/utf8"
)

// MaxWanted is the most terms that a Finder looks for.
const MaxWanted = 64

// Finder tells which of some terms a text holds, stemming only the words that
// could be one. It is for one goroutine.
type Finder struct {
	bits map[string]uint64
	// starts holds, by first letter, how the words that may be wanted begin.
	starts [utf8.RuneSelf][]string
	seen   map[string]uint64
}

// NewFinder looks for the first MaxWanted of some terms.
func NewFinder(wanted []string) *Finder {
	f := &Finder{bits: map[string]uint64{}, seen: map[string]uint64{}}
	expect := func(start string) {
		if start[0] < utf8.RuneSelf {
			f.starts[start[0]] = append(f.starts[start[0]], start)
		}
	}
	for i, term := range wanted[:min(len(wanted), MaxWanted)] {
		f.bits[term] |= 1 << i
		expect(term[:max(1, len(term)-2)]) // Stemming rewrites no more of a word than that.
		for _, form := range irregularForms()[term] {
			expect(form)
		}
	}
	return f
}

// In takes the result of Words, and returns a set in which bit i stands for wanted[i].
func (f *Finder) In(words []string) (held uint64) {
	for _, word := range words {
		if !f.possible(word) {
			continue
		}
		bits, known := f.seen[word]
		if !known {
			for _, term := range appendTerms(nil, word) {
				bits |= f.bits[term]
			}
			f.seen[word] = bits
		}
		held |= bits
	}
	return held
}

func (f *Finder) possible(word string) bool {
	if word == "" || word[0] >= utf8.RuneSelf {
		return true
	}
	for _, start := range f.starts[word[0]] {
		if strings.HasPrefix(word, start) {
			return true
		}
	}
	return false
}
