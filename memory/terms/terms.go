// Package terms turns text into the terms that keyword search compares.
//
// Stores keep terms, so a change to what Of returns needs a new store format.
package terms

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/unicode/norm"
)

// maxWord is the length in bytes past which a word is a hash or a blob, and is not stemmed.
const maxWord = 48

// Of returns the terms of text in order, repeats included. English and Russian
// words are stemmed and their stop words dropped. Scripts written without
// spaces yield pairs of characters.
func Of(text string) []string {
	words := Words(text)
	found := make([]string, 0, len(words))
	for _, word := range words {
		found = appendTerms(found, word)
	}
	return found
}

func appendTerms(found []string, word string) []string {
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case unspaced(first):
		return appendPairs(found, word)
	case word == "" || stopWords()[word]:
		return found
	}
	slot := &stems[maphash.String(stemSeed, word)%uint64(len(stems))]
	known := slot.Load()
	if known == nil || known.word != word {
		// A copy, so that the slot does not keep the whole text.
		word = strings.Clone(word)
		known = &stemmed{word, stem(word, first)}
		if len(word) <= maxWord {
			slot.Store(known)
		}
	}
	return append(found, known.stem)
}

// stems holds words that were met lately, since a turn meets the same ones many times.
var (
	stems    [1 << 15]atomic.Pointer[stemmed]
	stemSeed = maphash.MakeSeed()
)

type stemmed struct{ word, stem string }

// Words splits text into words in lower case, without accents or the endings
// that follow an apostrophe. A run of an unspaced script is one word.
func Words(text string) []string {
	text = strings.ToLower(norm.NFKC.String(text))
	words := make([]string, 0, len(text)/5+1)
	start, inUnspaced := -1, false
	end := func(at int) {
		if start >= 0 {
			words = appendWord(words, text[start:at])
		}
		start = -1
	}
	for i, r := range text {
		switch {
		case start >= 0 && !inUnspaced && 'a' <= r && r <= 'z':
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if unspaced(r) != inUnspaced {
				end(i)
			}
			if start < 0 {
				start, inUnspaced = i, unspaced(r)
			}
		case isApostrophe(r) && !inUnspaced:
		case r >= utf8.RuneSelf && unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r):
		default:
			end(i)
		}
	}
	end(len(text))
	return words
}

// Within reports whether a result of Words is name, or holds it in an unspaced script.
func Within(word, name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return word == name || unspaced(first) && strings.Contains(word, name)
}

func isApostrophe(r rune) bool { return r == '\'' || r == '’' }

// appendWord drops English clitics ("Ada's", "don't") and splits at other apostrophes ("l'école").
func appendWord(words []string, word string) []string {
	if isPlain(word) {
		return append(words, word)
	}
	for i, part := range strings.FieldsFunc(word, isApostrophe) {
		switch {
		case i > 0 && part == "t":
			words[len(words)-1] = "not"
		case i == 0 || !clitics()[part]:
			words = append(words, unaccent(part))
		}
	}
	return words
}

func isPlain(word string) bool {
	for i := range len(word) {
		if word[i] >= utf8.RuneSelf || word[i] == '\'' {
			return false
		}
	}
	return true
}

// plainLetters are the letters that Unicode does not decompose.
var plainLetters = map[rune]string{'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ı': "i", 'ς': "σ"}

// unaccent leaves alone the scripts whose marks tell letters apart.
func unaccent(word string) string {
	if isPlain(word) {
		return word
	}
	first, _ := utf8.DecodeRuneInString(word)
	if unicode.Is(unicode.Cyrillic, first) {
		return strings.ReplaceAll(strings.ReplaceAll(word, "ё", "е"), "\u0301", "")
	}
	if !unicode.In(first, unicode.Latin, unicode.Greek, unicode.Arabic, unicode.Hebrew, unicode.Digit) {
		return word
	}
	var plain strings.Builder
	for _, r := range norm.NFD.String(word) {
		if letters, ok := plainLetters[r]; ok {
			plain.WriteString(letters)
		} else if !unicode.Is(unicode.Mn, r) {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

func stem(word string, first rune) string {
	if len(word) > maxWord {
		return strings.ToValidUTF8(word[:maxWord], "")
	}
	if base, ok := irregular()[word]; ok {
		word = base
	}
	env := snowballstem.NewEnv(word)
	switch {
	case 'a' <= first && first <= 'z' && word[len(word)-1] > '9':
		english.Stem(env)
	case unicode.Is(unicode.Cyrillic, first):
		russian.Stem(env)
	}
	return env.Current()
}

// unspaced includes Korean, whose particles are joined to their nouns.
func unspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// appendPairs adds each pair of neighbouring characters, and each character that can be a word alone.
func appendPairs(found []string, run string) []string {
	previous := -1
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		alone := unicode.Is(unicode.Han, r) || i == 0 && unicode.Is(unicode.Hangul, r)
		if alone && !stopWords()[run[i:end]] {
			found = append(found, run[i:end])
		}
		if previous >= 0 && !stopWords()[run[previous:end]] {
			found = append(found, run[previous:end])
		}
		previous = i
	}
	return found
}
