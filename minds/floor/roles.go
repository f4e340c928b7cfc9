package floor

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const breaks = pause | colon | stop

// assignRoles decides how each name is used. Names in a list share a role.
func (t *text) assignRoles(uses []use) {
	for i := 0; i < len(uses); {
		j := i
		for j+1 < len(uses) && t.listed(uses[j], uses[j+1]) {
			j++
		}
		r := t.roleOf(uses[i].first, uses[j].last)
		for ; i <= j; i++ {
			uses[i].role = r
		}
	}
}

// listed reports whether b follows a as in "Luna and Orin" or "Luna, Orin: look",
// and not as in "Luna, Orin is wrong".
func (t *text) listed(a, b use) bool {
	if t.words[a.last].after&(stop|colon) != 0 || t.possessive(b.last) {
		return false
	}
	if b.first == a.last+2 {
		joiner := t.at(a.last + 1)
		return t.is(a.last+1, and) || joiner == "と" || joiner == "和"
	}
	if t.is(a.first-1, governs) && t.words[b.last].after&stop != 0 {
		return false // "I agree with Luna, Orin"
	}
	subject := t.words[b.last].after&breaks == 0 && !t.is(b.last+1, and) && !t.opensQuestion(b.last+1) && !t.is(b.last+1, you|request|asking)
	return b.first == a.last+1 && (!subject || t.words[a.last].after&pause == 0)
}

func (t *text) possessive(last int) bool {
	return t.words[last].after&apostrophe != 0 && last+1 < len(t.words) || t.particle(last, possessiveParticles) > last
}

// particle returns the last word of the particle that follows word i, or i if none does.
func (t *text) particle(i int, particles []string) int {
	if i+1 < len(t.words) && t.words[i+1].unspaced && t.words[i].after == 0 {
		for _, p := range particles {
			if last, ok := t.spells(i+1, norm.NFKD.String(p), len(p)); ok {
				return last
			}
		}
	}
	return i
}

// roleOf judges the name in words first to last by what stands on each side of it.
func (t *text) roleOf(first, last int) role {
	if t.embedded(first, last) {
		return notAName
	}
	titled := t.particle(last, callingParticles)
	before, after := t.words[first].before, t.words[titled].after
	everyday := first == last && t.words[first].class != 0
	opens, greeted, closes := t.opensClause(first), t.greeted(first), after&breaks != 0
	switch {
	case t.possessive(titled):
		return possessed
	case before&at != 0 && (opens || !t.is(first-1, governs)):
		return calling
	case before&breaks == 0 && t.is(first-1, article) && !t.is(first-1, governs):
		return notAName
	case everyday:
		return t.roleOfEverydayWord(first, opens, greeted, closes)
	case closes && (opens || greeted || before&breaks != 0), opens && titled > last && after&space != 0:
		return calling
	case opens || greeted:
		return t.roleOfOpener(titled, greeted)
	case before&breaks != 0 && t.speaksTo(last+1):
		return calling
	case before&breaks == 0 && t.is(first-1, governs) && !t.trailsQuestion(first, last), !closes && t.reportsOf(last+1):
		return spokenOf
	case after&stop != 0 && (t.has(you) || t.is(0, response|courtesy|request)) && !t.is(first-1, and):
		return calling
	case before&breaks == 0 && t.is(first-2, article) && t.words[first-1].before&breaks == 0:
		return spokenOf
	}
	return unclear
}

// reportsOf reports whether word i is a verb whose subject is the name before it.
func (t *text) reportsOf(i int) bool {
	w := t.at(i)
	inflected := strings.HasSuffix(w, "ed") || strings.HasSuffix(w, "s") && !t.asks
	return t.is(i, reports) || len(w) > 4 && inflected && !t.is(i, ^class(0)) && t.has(common|article|governs)
}

// trailsQuestion spots "what do you think Luna?", where the verb does not govern the name.
func (t *text) trailsQuestion(first, last int) bool {
	return t.words[last].after&stop != 0 && t.is(first-2, you) && (t.at(first-1) == "think" || t.at(first-1) == "say")
}

// roleOfOpener judges a name that opens a sentence with no punctuation after it.
func (t *text) roleOfOpener(last int, greeted bool) role {
	next := t.at(last + 1)
	switch {
	case t.speaksTo(last + 1):
		return calling
	case t.is(last+1, and), t.reportsOf(last + 1):
		return spokenOf
	case !greeted && t.words[last+1].capital && t.nameLike(last+1) && t.reportsOf(last+2):
		return notAName // the first name of someone else
	case greeted, t.is(last+1, ^class(0)), next == "你" || next == "您":
		return calling
	}
	return unclear
}

// roleOfEverydayWord asks more of a name such as Will or Hope.
func (t *text) roleOfEverydayWord(i int, opens, greeted, closes bool) role {
	w := t.words[i]
	switch {
	case closes && (opens || greeted || w.before&pause != 0 && w.after&stop != 0), closes && w.capital && w.before&pause != 0:
		return calling
	case (opens || greeted) && t.opensQuestion(i+1) && !t.is(i+1, anyone), greeted && w.capital:
		return calling
	case w.capital && !opens && t.is(i-1, governs) && !t.trailsQuestion(i, i):
		return spokenOf
	case w.capital && !opens && w.after&stop != 0 && t.has(you):
		return calling
	}
	return notAName
}

// speaksTo reports whether the words from i ask or tell someone something.
func (t *text) speaksTo(i int) bool {
	return t.opensQuestion(i) || t.is(i, you|request|asking) || t.asks && t.is(i, auxiliary) && t.is(i+1, article)
}

// opensClause reports whether only words such as "oh hey" stand before word i in its sentence.
func (t *text) opensClause(i int) bool {
	for ; t.words[i].before&stop == 0; i-- {
		if !t.is(i-1, greeting|filler) {
			return false
		}
	}
	return true
}

func (t *text) greeted(i int) bool {
	return t.is(i-1, greeting|courtesy) || t.is(i-2, courtesy) && t.is(i-1, you) || t.is(i-2, greeting) && t.at(i-1) == "there"
}

// embedded reports whether the words are only part of a path, address or longer word.
func (t *text) embedded(first, last int) bool {
	goesOn := t.particle(last, callingParticles) > last || isHonorific(t.at(last+1)) || t.opensQuestion(last+1)
	if t.words[first].before&joint != 0 || t.words[last].after&joint != 0 && !goesOn {
		return true
	}
	return t.words[first].before == 0 && isKatakana(t.at(first-1)) && isKatakana(t.at(first)) ||
		t.words[last].after == 0 && isKatakana(t.at(last+1)) && isKatakana(t.at(last))
}

func isHonorific(w string) bool { return w == "chan" || w == "san" || w == "kun" || w == "sama" }

func isKatakana(w string) bool {
	r, _ := utf8.DecodeRuneInString(w)
	return unicode.Is(unicode.Katakana, r)
}

// callsStranger reports whether the message calls someone whom the floor does not know.
func (t *text) callsStranger() bool {
	i, last := t.skip(0, greeting|courtesy|filler), len(t.words)-1
	if i > last {
		return false
	}
	w := t.words[i]
	switch {
	case w.before&at != 0 && !t.is(i, everyone) && t.at(i) != "here" && t.at(i) != "room":
		return true
	case t.nameLike(i) && t.is(i-1, greeting) && !t.is(i, wordName) && (w.capital || w.after&breaks != 0) && w.before&stop == 0:
		return true
	case t.nameLike(i) && w.after&(pause|colon) != 0 && i+2 <= last:
		asksBack := t.is(i+1, and) || t.at(i+2) == "about"
		return !asksBack && (t.speaksTo(i+1) && w.after&colon == 0 || t.has(you) && t.asks)
	}
	return last > i && t.nameLike(last) && t.words[last].capital && t.words[last].before&pause != 0 &&
		!t.words[last-1].capital && !t.is(last, wordName) && t.has(you) && t.asks
}

// mayCallStranger is a looser test than callsStranger, for when no exchange is at stake.
func (t *text) mayCallStranger() bool {
	return len(t.words) > 1 && t.nameLike(0) && t.letters[0] < utf8.RuneSelf && t.words[0].after&(pause|colon) != 0 && t.words[0].after&joint == 0
}

// nameLike reports whether word i could be a name, and not a remark such as "Honestly,".
func (t *text) nameLike(i int) bool {
	w := t.at(i)
	if t.is(i, ^wordName) || t.words[i].unspaced || len(w) < 2 || unicode.IsDigit(rune(w[0])) {
		return false
	}
	for _, suffix := range [...]string{"ly", "ing", "ed", "ful", "ous", "ive", "ble", "tic", "ish", "tion"} {
		if len(w) > 5 && strings.HasSuffix(w, suffix) {
			return false
		}
	}
	return true
}
