// Package wordpiece is BERT's tokeniser.
package wordpiece

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A longer word is unknown, whatever it is made of.
const longestWord = 100

// Options are a model's tokenizer_config.json.
type Options struct {
	Lower bool `json:"do_lower_case"`
	// StripAccents follows Lower when it is nil.
	StripAccents *bool `json:"strip_accents"`
}

// Tokenizer turns text into a model's token ids. It is safe for concurrent use.
type Tokenizer struct {
	// Start opens the model's input, and Separator closes each text in it.
	Start, Separator int32
	// Size is one more than the highest id.
	Size int

	ids          map[string]int32
	unknown      int32
	lower, strip bool
}

// New reads a vocab.txt: one token a line, numbered from 0.
func New(vocabulary string, options Options) (*Tokenizer, error) {
	t := &Tokenizer{ids: make(map[string]int32, strings.Count(vocabulary, "\n")), lower: options.Lower, strip: options.Lower}
	if options.StripAccents != nil {
		t.strip = *options.StripAccents
	}
	for line := range strings.Lines(vocabulary) {
		t.ids[strings.TrimRight(line, "\r\n")] = int32(t.Size)
		t.Size++
	}
	for _, token := range []string{"[CLS]", "[SEP]", "[UNK]"} {
		if _, ok := t.ids[token]; !ok {
			return nil, fmt.Errorf("the vocabulary has no %s", token)
		}
	}
	t.Start, t.Separator, t.unknown = t.ids["[CLS]"], t.ids["[SEP]"], t.ids["[UNK]"]
	return t, nil
}

// Append adds the tokens of text to ids, and stops reading once there are
// limit in all. Text that spells a special token, such as [SEP], is plain text.
func (t *Tokenizer) Append(ids []int32, text string, limit int) []int32 {
	for word := range t.words(text) {
		if ids = t.appendPieces(ids, word); len(ids) >= limit {
			return ids[:limit]
		}
	}
	return ids
}

// appendPieces covers word with the longest known pieces, left to right.
func (t *Tokenizer) appendPieces(ids []int32, word []byte) []int32 {
	if utf8.RuneCount(word) > longestWord {
		return append(ids, t.unknown)
	}
	before := len(ids)
	piece := make([]byte, 0, 64)
	for marker := ""; len(word) > 0; marker = "##" {
		piece = append(append(piece[:0], marker...), word...)
		id, known := t.ids[string(piece)]
		for !known {
			if piece = piece[:len(piece)-1]; len(piece) == len(marker) {
				return append(ids[:before], t.unknown)
			}
			id, known = t.ids[string(piece)]
		}
		ids, word = append(ids, id), word[len(piece)-len(marker):]
	}
	return ids
}

// words splits at spaces, and around each punctuation mark and Han character.
// A word is valid until the next one is yielded.
func (t *Tokenizer) words(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var word []byte
		flush := func() bool {
			done := word
			word = word[:0]
			return len(done) == 0 || yield(done)
		}
		for r := range t.normalised(text) {
			space, alone := unicode.IsSpace(r), standsAlone(r)
			if (space || alone) && !flush() {
				return
			}
			if !space && len(word) <= longestWord*utf8.UTFMax {
				word = utf8.AppendRune(word, r)
			}
			if alone && !flush() {
				return
			}
		}
		flush()
	}
}

func (t *Tokenizer) normalised(text string) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for at, r := range text {
			if invisible(r) {
				continue
			}
			parts := text[at : at+utf8.RuneLen(r)]
			if t.strip && r >= utf8.RuneSelf {
				parts = norm.NFD.String(parts)
			}
			for _, part := range parts {
				if t.strip && unicode.Is(unicode.Mn, part) {
					continue
				}
				if t.lower {
					part = unicode.ToLower(part)
				}
				if !yield(part) {
					return
				}
			}
		}
	}
}

func invisible(r rune) bool {
	return r == utf8.RuneError || r != '\t' && r != '\n' && r != '\r' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

func standsAlone(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	return unicode.IsPunct(r) || unicode.Is(unicode.Han, r) && unicode.Is(unicode.Lo, r)
}
