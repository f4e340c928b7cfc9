package persona

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"minds/config"
)

const (
	defaultScanDepth = 4
	maxPatternLength = 500
	maxPatternSteps  = 50_000 // in a book; matching takes time in proportion
)

// Lorebook is background that reaches the prompt only when it comes up.
type Lorebook struct {
	Name      string      `json:"name,omitempty" jsonschema:"A label for people."`
	ScanDepth int         `json:"scan_depth,omitempty" jsonschema:"How many of the latest messages are searched for keys. The default is 4."`
	Budget    int         `json:"token_budget,omitempty" jsonschema:"The most tokens that this book adds to a prompt."`
	Recursive bool        `json:"recursive,omitempty" jsonschema:"Whether one entry's text can bring in another."`
	Entries   []LoreEntry `json:"entries,omitempty" jsonschema:"The pieces of background."`
}

// LoreEntry is one piece of background.
type LoreEntry struct {
	Name          string   `json:"name,omitempty" jsonschema:"A label for people."`
	Keys          []string `json:"keys,omitempty" jsonschema:"Words that bring the entry in. /pattern/ is a regular expression."`
	SecondaryKeys []string `json:"secondary_keys,omitempty" jsonschema:"One of these must appear as well."`
	ExceptKeys    []string `json:"except_keys,omitempty" jsonschema:"Any of these keeps the entry out."`
	NeedsAll      bool     `json:"needs_all,omitempty" jsonschema:"Whether secondary and except keys count only when all of them appear."`
	CaseSensitive bool     `json:"case_sensitive,omitempty" jsonschema:"Whether letter case matters in keys."`
	Constant      bool     `json:"constant,omitempty" jsonschema:"Whether the entry is always brought in."`
	Disabled      bool     `json:"disabled,omitempty" jsonschema:"Whether the entry is switched off."`
	Order         int      `json:"order,omitempty" jsonschema:"Lower comes earlier in the prompt."`
	Priority      int      `json:"priority,omitempty" jsonschema:"Lower is dropped first when there is no room."`
	Content       string   `json:"content,omitempty" jsonschema:"What the Mind is told."`
}

// Check refuses negative sizes, and patterns that would slow every turn.
func (b *Lorebook) Check() error {
	var errs []error
	if b.ScanDepth < 0 {
		errs = append(errs, config.Invalid("scan_depth", "cannot be negative"))
	}
	if b.Budget < 0 {
		errs = append(errs, config.Invalid("token_budget", "cannot be negative"))
	}
	steps := 0
	for i, e := range b.Entries {
		for _, key := range slices.Concat(e.Keys, e.SecondaryKeys, e.ExceptKeys) {
			if steps += patternSteps(key); steps > maxPatternSteps {
				return errors.Join(append(errs, config.Invalid(fmt.Sprint("entries.", i), "the book's regular expressions are too many or too complex"))...)
			}
		}
	}
	return errors.Join(errs...)
}

func patternSteps(key string) int {
	pattern, _ := Pattern(strings.TrimSpace(key))
	if pattern == nil {
		return 0
	}
	parsed, _ := syntax.Parse(pattern.String(), syntax.Perl) // it has just compiled
	program, _ := syntax.Compile(parsed.Simplify())
	return len(program.Inst)
}

// Lorebooks lists the persona's own book and those in its lore folder.
func (p *Persona) Lorebooks() []*Lorebook {
	if p.Lorebook == nil {
		return p.shelf
	}
	return append([]*Lorebook{p.Lorebook}, p.shelf...)
}

// Pattern reads a key of the form /pattern/flags. It returns nil for an
// ordinary key, and an error for a pattern that can never match.
func Pattern(key string) (*regexp.Regexp, error) {
	end := strings.LastIndexByte(key, '/')
	if end < 2 || key[0] != '/' || strings.Trim(key[end+1:], "gimsuy") != "" {
		return nil, nil
	}
	if len(key) > maxPatternLength {
		return nil, errors.New("the pattern is too long")
	}
	flags := ""
	for _, flag := range "ims" {
		if strings.ContainsRune(key[end:], flag) {
			flags += "(?" + string(flag) + ")"
		}
	}
	return regexp.Compile(flags + key[1:end])
}

// scanned is text that keys are looked for in.
type scanned struct{ text, lower string }

func scan(text string) scanned { return scanned{text, strings.ToLower(text)} }

type loreKey func(scanned) bool

func compileKeys(keys []string, caseSensitive bool) []loreKey {
	var compiled []loreKey
	for _, key := range keys {
		key = strings.TrimSpace(key)
		switch pattern, err := Pattern(key); {
		case key == "":
		case err != nil:
			compiled = append(compiled, func(scanned) bool { return false })
		case pattern != nil:
			compiled = append(compiled, func(s scanned) bool { return pattern.MatchString(s.text) })
		case caseSensitive:
			compiled = append(compiled, func(s scanned) bool { return containsWord(s.text, key) })
		default:
			key = strings.ToLower(key)
			compiled = append(compiled, func(s scanned) bool { return containsWord(s.lower, key) })
		}
	}
	return compiled
}

// containsWord finds "dragon" in "dragons", but not "art" in "party".
func containsWord(text, word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	last, _ := utf8.DecodeLastRuneInString(word)
	for from := 0; ; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		from += i
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		for _, ending := range []string{"", "s", "es"} {
			rest, ends := strings.CutPrefix(text[from+len(word):], ending)
			after, _ := utf8.DecodeRuneInString(rest)
			if ends && !joined(before, first) && !joined(last, after) {
				return true
			}
		}
	}
}

// joined reports whether two characters are in one word, in scripts where that can be told.
func joined(a, b rune) bool {
	inWord := func(r rune) bool {
		return unicode.IsDigit(r) || unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek)
	}
	return inWord(a) && inWord(b)
}
