package floor

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// role is how a message uses a name.
type role int

const (
	notAName  role = iota // the same letters, meaning something else
	possessed             // "Orin's idea"
	spokenOf              // "I asked Orin"
	unclear               // nothing around it says which
	calling               // "Orin, look"
)

// use is one appearance of someone's name, in words first to last.
type use struct {
	who         *person
	first, last int
	role        role
	// partial marks a part of the name or a misspelling, which counts only when calling.
	partial bool
}

// findNames lists the names in the message, in order.
func (s *scene) findNames() []use {
	var found []use
	for i := range s.people {
		p := &s.people[i]
		found = s.text.findName(found, p, p.name)
		if p.mind != nil {
			for _, alias := range p.mind.Aliases {
				found = s.text.findName(found, p, alias)
			}
		}
	}
	uses := s.nearMiss(s.disentangle(found))
	s.text.assignRoles(uses)
	return slices.DeleteFunc(uses, func(u use) bool { return u.role == notAName || u.partial && u.role != calling })
}

// findName appends each use of the name, and of each word in a longer one.
func (t *text) findName(found []use, who *person, name string) []use {
	if !t.mayHold(name) {
		return found
	}
	n := split(name)
	for i := 0; i < len(t.words) && n.letters != ""; i++ {
		if last, ok := t.spells(i, n.letters, len(n.words)); ok {
			found = append(found, use{who: who, first: i, last: last})
			continue
		}
		for j := 0; j < len(n.words) && len(n.words) > 1; j++ {
			if part := n.at(j); part == t.at(i) && len(part) >= 3 && !n.words[j].unspaced && !t.is(i, ^wordName) {
				found = append(found, use{who: who, first: i, last: i, partial: true})
			}
		}
	}
	return found
}

// mayHold quickly rules out most names that are one plain word.
func (t *text) mayHold(name string) bool {
	var lower [32]byte
	if len(name) > len(lower) {
		return true
	}
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf || !isLetter(rune(name[i])) {
			return true
		}
		lower[i] = byte(unicode.ToLower(rune(name[i])))
	}
	return strings.Contains(t.letters, string(lower[:len(name)]))
}

// spells reports whether at most n whole words from i spell letters, and the last of them.
func (t *text) spells(i int, letters string, n int) (last int, ok bool) {
	start := t.words[i].start
	if !strings.HasPrefix(t.letters[start:], letters) {
		return 0, false
	}
	for last = i; last < min(i+n, len(t.words)); last++ {
		if t.words[last].end == start+len(letters) {
			return last, true
		}
	}
	return 0, false
}

// disentangle keeps one reading of each stretch of words: the longest, then
// a whole name, then whoever last dealt with the sender. A Mind wins a tie, so
// taking its name does not silence it.
func (s *scene) disentangle(found []use) []use {
	rank := func(u use) int {
		r := min(u.who.toSender, u.who.heard)
		if u.who.mind != nil {
			r -= never
		}
		if u.partial {
			r += 3 * never
		}
		return r
	}
	slices.SortStableFunc(found, func(a, b use) int {
		return cmp.Or(a.first-b.first, b.last-a.last, rank(a)-rank(b))
	})
	var uses []use
	for _, u := range found {
		if len(uses) == 0 || u.first > uses[len(uses)-1].last {
			uses = append(uses, u)
		}
	}
	return uses
}

// nearMiss reads the word in the calling position as a clipped or mistyped name.
func (s *scene) nearMiss(uses []use) []use {
	t := &s.text
	i := t.skip(0, greeting|courtesy|filler)
	if i >= len(t.words) || t.words[i].class != 0 || t.words[i].unspaced || len(uses) > 0 && uses[0].first <= i {
		return uses
	}
	if t.words[i].after&(pause|colon|stop) == 0 && !t.is(i-1, greeting) && !t.speaksTo(i+1) && len(t.at(i)) < 6 {
		return uses
	}
	for j := range s.people {
		p := &s.people[j]
		names := []string{p.name}
		if p.mind != nil {
			names = append(names, p.mind.Aliases...)
		}
		if slices.ContainsFunc(names, func(name string) bool { return resembles(t.at(i), split(name).letters) }) {
			return slices.Insert(uses, 0, use{who: p, first: i, last: i, partial: true})
		}
	}
	return uses
}

// resembles reports whether typed is name clipped, drawn out, or with one slip.
// Short names differ from each other by little, so they are allowed less.
func resembles(typed, name string) bool {
	if len(typed) < 3 || name == "" || typed[0] != name[0] {
		return false
	}
	a, b := []rune(typed), []rune(name)
	if len(a) >= 3 && strings.HasPrefix(name, typed) {
		return true
	}
	length := len(b)
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped && length >= 4 || len(a)+len(b) == 1 && length >= 5 || len(a) == 1 && len(b) == 1 && length >= 6 ||
		len(typed) > len(name) && slices.Equal(slices.Compact([]rune(typed)), slices.Compact([]rune(name)))
}
