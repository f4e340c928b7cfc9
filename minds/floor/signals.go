package floor

import (
	"math/bits"
	"slices"
	"time"
)

const (
	// reach is how many lines back someone may have spoken and still be answered unnamed.
	reach = 40
)

// Signals is a set of facts about one reading of a message. Bit i has weight Weights[i].
type Signals uint64

// Weights gives each signal its points. Whole numbers add up alike on every processor.
type Weights [signalCount]int

// Option is one reading of a message that calls nobody.
type Option struct {
	// Person is the id of whom it would be for, or empty for nobody.
	Person  string
	Signals Signals
}

// Options lists the readings that Decide would weigh, for fitting the weights.
// It is empty if the message is settled without weighing.
func Options(room Room, history []Line, msg Message) []Option {
	s := newScene(room, history, msg)
	for _, rule := range []func() (Decision, bool){s.stated, s.group, s.plainTurn} {
		if _, ok := rule(); ok {
			return nil
		}
	}
	return s.options()
}

func (w *Weights) score(set Signals) int {
	points := 0
	for ; set != 0; set &= set - 1 {
		points += w[bits.TrailingZeros64(uint64(set))]
	}
	return points
}

func (set *Signals) note(signal int, holds bool) {
	if holds {
		*set |= 1 << signal
	}
}

func (set Signals) has(signal int) bool { return set&(1<<signal) != 0 }

func (set Signals) reason() string {
	switch {
	case set.has(unanswered):
		return "answers them"
	case set.has(lastPartner), set.has(stillFacing):
		return "still talking with them"
	case set.has(openQuestion):
		return "answers their open question"
	case set.has(sharesWord):
		return "takes up their topic"
	}
	return "follows what they said"
}

// options lists nobody first, so that nobody wins a tie.
func (s *scene) options() []Option {
	options := []Option{{Signals: s.signalsForNobody()}}
	s.traceTopic()
	for i := range s.people {
		p := &s.people[i]
		if back := min(p.spoke, p.heard); back <= reach && s.within(back, lull) && !s.leftBehind(p) {
			options = append(options, Option{p.id, s.signalsOfExchange(p) | s.signalsOfLatestLine(p) | s.signalsOfTopic(p)})
		}
	}
	return options
}

// leftBehind reports whether p is a Mind that has been quiet since a person called someone else.
func (s *scene) leftBehind(p *person) bool {
	return p.mind != nil && s.msg.Sender.Human() && s.ownCall < p.spoke && s.ownCall < p.heard && s.within(s.ownCall, lull)
}

func (s *scene) signalsForNobody() Signals {
	t := &s.text
	var set Signals
	set.note(forNobody, true)
	set.note(asksAnyone, t.has(anyone))
	set.note(greets, t.is(0, greeting))
	set.note(reacts, t.is(0, response|courtesy))
	set.note(saysYou, t.has(you))
	set.note(longQuestion, t.asks && len(t.words) > 6)
	set.note(long, len(t.words) > 15)
	set.note(asksForSelf, t.asks && !t.has(you) && t.has(self))
	set.note(newcomer, !s.within(s.own, 10*time.Minute))
	set.note(newcomerAsks, set.has(newcomer) && t.asks)
	if !set.has(newcomer) {
		last := s.line(s.own).Verdict
		set.note(wasOpen, len(last.To) == 0 && !last.Called || last.Drawn)
		set.note(goesOnOpenly, set.has(wasOpen) && s.own <= 3 && s.within(s.own, time.Minute))
	}
	return set
}

// signalsOfExchange describes what has passed between the sender and p.
func (s *scene) signalsOfExchange(p *person) Signals {
	var set Signals
	if s.within(p.heard, lull) {
		set.note(pastPartner, true)
		set.note(lastPartner, p.heard == s.own)
		set.note(calledLast, p.heard == s.own && s.line(s.own).Verdict.Called)
		set.note(addsTo, p.heard == s.own && p.heard < p.spoke)
		set.note(goesOn, p.heard == s.own && s.own <= 3 && s.within(s.own, time.Minute))
	}
	if s.within(p.toSender, lull) {
		v := s.line(p.toSender).Verdict
		set.note(stillFacing, p.toSender == p.spoke)
		set.note(unanswered, p.toSender < s.own)
		set.note(unansweredCall, p.toSender < s.own && v.Called)
		set.note(unansweredQuestion, p.toSender < s.own && v.Asks)
		set.note(reactsToThem, p.toSender < s.own && s.text.is(0, response|courtesy))
		set.note(lastToSpeak, !slices.ContainsFunc(s.people, func(q person) bool { return q.toSender < p.toSender }))
	}
	if exchange := min(p.heard, p.toSender); set != 0 {
		set.note(exchangeWarm, s.within(exchange, 2*time.Minute))
		set.note(exchangeCold, !s.within(exchange, 6*time.Minute))
		set.note(onceCalled, s.within(p.called, lull))
		set.note(latelyCalled, p.called <= 10)
		set.note(longExchange, p.lines >= 5)
	}
	return set
}

// signalsOfLatestLine describes what p last said, to anyone.
func (s *scene) signalsOfLatestLine(p *person) Signals {
	var set Signals
	set.note(namedInPassing, s.names(p, unclear) || s.opensWithName() && s.uses[0].who == p)
	if p.spoke == never {
		return set
	}
	line := s.line(p.spoke)
	open := len(line.Verdict.To) == 0 && !line.Verdict.Called || line.Verdict.Drawn
	near := p.spoke <= 6 && p.spoke < s.own
	set.note(spokeLast, p.spoke == 1)
	set.note(spokeWithin3, p.spoke <= 3)
	set.note(spokeWithin8, p.spoke <= 8)
	set.note(spokeJustNow, s.within(p.spoke, time.Minute))
	set.note(spokeSince, p.spoke < s.own)
	set.note(openRemark, open && near)
	set.note(openQuestion, open && line.Verdict.Asks && p.spoke < s.own && !s.text.has(anyone))
	set.note(busyElsewhere, !open && p.toSender != p.spoke)
	set.note(cutIn, p.spoke == 1 && p.human && s.fewVoices())
	return set
}

// fewVoices reports whether at most two other people have spoken lately, so
// that the room holds one conversation and not several.
func (s *scene) fewVoices() bool {
	voices := 0
	for i := range s.people {
		if p := &s.people[i]; p.human && p.spoke <= 20 && s.within(p.spoke, lull) {
			voices++
		}
	}
	return voices <= 2
}
