package floor

import (
	"slices"
	"time"
)

const (
	// lull is the longest silence across which an exchange goes on in a shared room.
	lull = 30 * time.Minute
	// burst is the longest pause between the fragments of one thought.
	burst = 20 * time.Second
	// splitBytes is the least length of a message that a network may have cut from a longer reply.
	splitBytes = 1000
)

// partner infers whom a message that calls nobody is for.
func (s *scene) partner(w *Weights) Decision {
	if d, ok := s.plainTurn(); ok {
		return d
	}
	options := s.options()
	best := slices.MaxFunc(options, func(a, b Option) int { return w.score(a.Signals) - w.score(b.Signals) })
	p := s.person(best.Person)
	switch {
	case p == nil:
		return s.unbroken()
	case p.heard == 1:
		return spokenTo("goes on talking to them", s.audienceOf(s.line(1))...)
	}
	return spokenTo(best.Signals.reason(), p)
}

// plainTurn settles the cases that need no weighing.
func (s *scene) plainTurn() (Decision, bool) {
	if s.own == 1 && s.within(1, burst) && s.msg.Sender.Human() && !s.text.has(anyone) {
		if last := s.line(1); last.Verdict.Called && !isCommand(last.Text) || last.Verdict.Drawn {
			d := spokenTo("goes on from their last message", s.audienceOf(last)...)
			d.Verdict.Called, d.Verdict.Drawn = last.Verdict.Called, last.Verdict.Drawn
			return d, true
		}
	}
	if s.own == 1 && continues(s.line(1).Message, s.msg) && len(s.line(1).Text) >= splitBytes {
		return spokenTo("the rest of a long reply", s.audienceOf(s.line(1))...), true
	}
	if p := s.awaitingAnswer(); p != nil {
		return spokenTo("answers them", p), true
	}
	return Decision{}, false
}

// awaitingAnswer finds whom a Mind is answering, when only one has spoken to it
// since it last spoke, and no other person has spoken since.
func (s *scene) awaitingAnswer() *person {
	if !isMind(s.msg.Sender) || s.text.has(anyone) && !s.fewVoices() {
		return nil
	}
	var waiting *person
	for i := range s.people {
		if p := &s.people[i]; p.toSender < s.own && p.toSender <= 2*chorus && s.within(p.toSender, lull) {
			if waiting != nil {
				return nil
			}
			waiting = p
		}
	}
	if waiting != nil && waiting.toSender > s.otherHuman {
		return nil
	}
	return waiting
}

// unbroken keeps up an exchange with a Mind that nobody else has come into. In
// quiet rooms people take far longer over a turn than the weights expect.
func (s *scene) unbroken() Decision {
	nobody := Decision{Why: "for nobody"}
	if !s.msg.Sender.Human() || !s.alone() && s.text.has(anyone) {
		return nobody
	}
	var latest *person
	for _, p := range s.minds() {
		if latest == nil || p.spoke < latest.spoke {
			latest = p
		}
	}
	if latest == nil || latest.spoke >= s.otherHuman || s.turnedAway(latest) {
		return nobody
	}
	last := s.line(latest.spoke).Verdict
	span := lull
	if s.room.Thread || s.alone() && last.Asks {
		span = company
	}
	switch {
	case !s.within(latest.spoke, span):
	case latest.toSender == latest.spoke, s.alone():
		return spokenTo("still talking with them", latest)
	case s.room.Thread:
		return spokenTo("follows them in a thread", latest)
	case last.Asks && len(last.To) == 0 && !last.Called && latest.spoke == 1:
		return spokenTo("answers their open question", latest)
	}
	return nobody
}

// turnedAway reports whether the sender has spoken to someone else, or to the room, since p last spoke.
func (s *scene) turnedAway(p *person) bool { return s.own < p.spoke && p.heard != s.own }
