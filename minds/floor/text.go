package floor

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// textEdge is how many bytes are read from each end of a long message, which
// is where people say whom they are talking to.
const textEdge = 2000

// gap says what stands between two words.
type gap uint8

const (
	space      gap = 1 << iota
	pause          // a comma, dash, emoji or the like
	colon          // or ">", as after a name at the start of a line
	stop           // the end of a sentence, or either end of the text
	at             // "@" just before the word
	apostrophe     // as in "Luna's"
	joint          // as inside a path, file name or address
)

// word is a run of letters and digits, or one character of a script that has no spaces.
type word struct {
	start, end    int // in text.letters
	before, after gap
	class         class
	capital       bool
	unspaced      bool
}

// text is a message as words, without case, accents, code, links or quoted lines.
type text struct {
	// letters holds all the words run together, so that a name of several
	// words is found however it is spaced.
	letters string
	words   []word
	// classes is the union of the words' classes.
	classes class
	asks    bool
}

func readText(raw string) text {
	if len(raw) > 2*textEdge {
		raw = raw[:textEdge] + "\n" + raw[len(raw)-textEdge:]
	}
	raw = ownWords(raw)
	t := split(raw)
	for i := range t.words {
		t.words[i].class = lexicon()[t.at(i)]
		t.classes |= t.words[i].class
	}
	t.asks = strings.ContainsAny(raw, "?？؟¿") || t.opensQuestion(t.skip(0, greeting|filler))
	return t
}

// ownWords leaves out code, links and quoted lines.
func ownWords(raw string) string {
	if !strings.ContainsAny(raw, "`>/") {
		return raw
	}
	var kept strings.Builder
	for line := range strings.Lines(withoutSpans(withoutSpans(raw, "```"), "`")) {
		if strings.HasPrefix(line, "> ") {
			continue
		}
		for field := range strings.FieldsSeq(line) {
			if !strings.Contains(field, "://") {
				kept.WriteString(field)
				kept.WriteByte(' ')
			}
		}
		kept.WriteByte('\n')
	}
	return kept.String()
}

func withoutSpans(raw, fence string) string {
	parts := strings.Split(raw, fence)
	for i := 1; i < len(parts)-1; i += 2 {
		parts[i] = "code"
	}
	return strings.Join(parts, " ")
}

// split cuts raw into words, leaving their classes unset.
func split(raw string) text {
	raw = norm.NFKD.String(raw)
	letters := make([]byte, 0, len(raw))
	words := make([]word, 0, len(raw)/5+1)
	between, inWord := stop, false
	for _, r := range raw {
		switch {
		case isAccent(r):
		case !isLetter(r):
			between, inWord = between|gapOf(r, between), false
		default:
			unspaced := isUnspaced(r)
			if !inWord || unspaced {
				between = settle(between, len(words) == 0)
				if len(words) > 0 {
					words[len(words)-1].after = between
				}
				words = append(words, word{start: len(letters), before: between, capital: unicode.IsUpper(r), unspaced: unspaced})
			}
			letters = utf8.AppendRune(letters, unicode.ToLower(r))
			words[len(words)-1].end = len(letters)
			between, inWord = 0, !unspaced
		}
	}
	if len(words) > 0 {
		words[len(words)-1].after = between&^(joint|at) | stop
	}
	return text{letters: string(letters), words: words}
}

// settle decides whether a mark such as "." or "-" parts two words or joins them.
func settle(g gap, first bool) gap {
	switch {
	case first || g&space != 0:
		return g &^ (joint | apostrophe)
	case g&(joint|at) != 0:
		return joint
	}
	return g
}

func gapOf(r rune, before gap) gap {
	switch r {
	case ' ', '\t', '\r':
		return space
	case '*', '"', '“', '”':
		return 0
	case '\n':
		return space | stop
	case '.':
		if before&stop != 0 {
			return space
		}
		return stop | joint
	case '!', '?', '。', '؟', '।':
		return stop
	case ':', '>':
		return colon
	case '@':
		return at
	case '\'', '’':
		return apostrophe
	case '_', '&', '+':
		return joint
	case '/', '\\', '-', '=', '#', '$':
		return pause | joint
	}
	return pause
}

func isAccent(r rune) bool { return 0x300 <= r && r <= 0x36f || r == 0xfe0f || r == 0x200b }

func isLetter(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxLatin1 && unicode.IsMark(r)
}

// isUnspaced includes Hangul, where particles are written onto a name.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// at returns word i, or "" past either end.
func (t *text) at(i int) string {
	if i < 0 || i >= len(t.words) {
		return ""
	}
	return t.letters[t.words[i].start:t.words[i].end]
}

// is reports whether word i exists and is of any class in c.
func (t *text) is(i int, c class) bool { return i >= 0 && i < len(t.words) && t.words[i].class&c != 0 }

func (t *text) has(c class) bool { return t.classes&c != 0 }

// skip returns the first word from i on that is of no class in c.
func (t *text) skip(i int, c class) int {
	for t.is(i, c) {
		i++
	}
	return i
}

// opensQuestion reports whether the words from i are ordered as a question.
func (t *text) opensQuestion(i int) bool {
	return t.is(i, asking) && (t.is(i+1, auxiliary) || t.is(i+2, auxiliary) && !t.is(i+1, pronoun|you) || t.at(i+1) == "s") ||
		t.is(i, auxiliary) && t.is(i+1, pronoun|you|anyone) || t.is(i, anyone)
}
