package floor

import (
	"hash/fnv"
	"math/bits"
	"slices"
	"time"
)

const (
	// chorus is the most Minds that answer a message to everyone.
	chorus = 4
	// restLines and restTime are how long a Mind waits, by either measure, before it
	// joins in again. Both double each time that nobody takes it up.
	restLines = 4
	restTime  = 10 * time.Minute
	// eager is the appeal at which a Mind joins in.
	eager = 60
	// spokenOfAppeal is added for a Mind whose name comes up.
	spokenOfAppeal = 60
)

// toSeveral reports whether the message speaks to a group, and to how many at most.
func (t *text) toSeveral() (n int) {
	for i := range t.words {
		w := t.at(i)
		hailed := t.is(i-1, greeting|courtesy) || t.words[i].before&breaks != 0 && t.words[i].after&breaks != 0
		ofYou := t.at(i+1) == "of" && t.is(i+2, you)
		switch {
		case (w == "both" || w == "two" || w == "either") && (t.is(i-1, you|greeting|courtesy) || ofYou):
			return 2
		case t.is(i, plural) && (t.at(i-1) == "you" || t.at(i-1) == "y" || hailed || ofYou) && t.at(i+1) != "right",
			t.is(i, everyone) && (hailed || t.asks || t.is(i+1, request) || t.words[i].before&at != 0),
			w == "each" && ofYou:
			n = chorus
		}
	}
	return n
}

// group finds the Minds that "you both" or "everyone" means.
func (s *scene) group() (Decision, bool) {
	n := s.text.toSeveral()
	if n == 0 || !s.msg.Sender.Human() {
		return Decision{}, false
	}
	// Those who have spoken since any other person did are the ones being talked with.
	minds := s.byAppeal()
	talking := slices.DeleteFunc(slices.Clone(minds), func(p *person) bool {
		return p.spoke > s.otherHuman || !s.within(p.spoke, lull)
	})
	slices.SortStableFunc(talking, func(a, b *person) int { return a.spoke - b.spoke })
	if len(talking) >= 2 && s.text.has(you) && (n == 2 || !s.alone()) {
		talking = talking[:min(n, len(talking))]
		slices.Reverse(talking)
		return spokenTo("speaks to the Minds who just spoke", talking...), true
	}
	if !s.alone() {
		return Decision{Why: "speaks to the room"}, s.room.Mode != Lively
	}
	return spokenTo("speaks to everyone, and only Minds are here", minds[:min(n, len(minds))]...), true
}

// volunteer finds the one Mind, if any, that takes up a message for nobody.
func (s *scene) volunteer() (Decision, bool) {
	t := &s.text
	if !s.msg.Sender.Human() || t.mayCallStranger() {
		return Decision{}, false
	}
	opening := t.asks || t.is(t.skip(0, filler), greeting|request)
	if s.alone() && (opening || s.room.Mode == Lively) {
		minds := s.byAppeal()
		return spokenTo("only Minds are here to answer", minds[:min(1, len(minds))]...), len(minds) > 0
	}
	if s.room.Mode != Lively {
		return Decision{}, false
	}
	for _, p := range s.byAppeal() {
		if p.appeal >= eager && s.rested(p) {
			d := spokenTo("open talk that suits them", p)
			d.Verdict.Drawn = true
			return d, true
		}
	}
	return Decision{}, false
}

// byAppeal lists the Minds, from the one that the message suits best.
func (s *scene) byAppeal() []*person {
	minds := s.minds()
	for _, p := range minds {
		p.appeal = s.appeal(p.mind)
		if slices.ContainsFunc(s.uses, func(u use) bool { return u.who == p }) {
			p.appeal += spokenOfAppeal
		}
	}
	slices.SortStableFunc(minds, func(a, b *person) int { return b.appeal - a.appeal })
	return minds
}

// appeal is how much the message draws a Mind: its interests most, then its
// temper, with a little variety so that equals take turns.
func (s *scene) appeal(m *Mind) int {
	points := int(m.Extraversion * 40)
	if shared := bits.OnesCount64(echoes(s.stems, m.Interests)); shared > 0 {
		points += 40 + 10*min(shared, 3)
	}
	if s.text.asks || s.text.is(0, greeting) {
		points += 15 + int(m.Agreeableness*20)
	}
	variety := fnv.New32a()
	_, _ = variety.Write([]byte(s.msg.Text + m.ID)) // a hash cannot fail
	return points + int(variety.Sum32()>>16%10)
}

// rested reports whether enough has passed since Minds last joined in unasked.
func (s *scene) rested(p *person) bool {
	last, ignored := never, 0
	for back := 1; back <= len(s.history); back++ {
		v := s.line(back).Verdict
		switch {
		case v.Drawn && back <= restLines && s.within(back, restTime):
			return false
		case !slices.Contains(v.To, p.id) || !s.line(back).Sender.Human():
		case v.Drawn:
			last, ignored = min(last, back), ignored+1
		default:
			back = len(s.history)
		}
	}
	ignored = min(ignored, 6)
	return last > restLines<<ignored || !s.within(last, restTime<<ignored)
}
