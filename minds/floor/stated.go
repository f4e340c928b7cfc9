package floor

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"minds/bridges"
)

// stated finds whom the message itself says that it is for.
func (s *scene) stated() (Decision, bool) {
	if s.room.DM {
		d := called("a direct message", s.minds()...)
		if s.msg.Sender.Mind != "" {
			d = called("a direct message")
		}
		return d, true
	}
	named, tagged := s.calledByName(), s.tagged()
	quoted := s.person(identity(s.repliedTo()))
	switch commander := s.commander(); {
	case commander != nil:
		return called("answers a command", append(named, commander)...), true
	case len(named) > 0 && len(tagged) > 0:
		return called("tagged", append(named, tagged...)...), true
	case len(named) > 0:
		return called("called by name", named...), true
	case len(tagged) > 0 && quoted == nil:
		return called("tagged", tagged...), true
	case quoted != nil:
		return called("a reply", append([]*person{quoted}, tagged...)...), true
	case s.quoted() != nil && len(s.quoted().Verdict.To) > 0:
		return spokenTo("adds to their own message", s.audienceOf(s.quoted())...), true
	case s.msg.ReplyTo != nil && identity(s.repliedTo()) == "":
		return called("a reply to someone else"), true
	case isCommand(s.msg.Text):
		return called("a command"), true
	case s.text.callsStranger() && !s.opensWithName() && s.awaitingAnswer() == nil:
		return called("calls someone else"), true
	}
	return Decision{}, false
}

// commander is whoever gave the command that the message answers, if it does.
// A sender not marked as a bot is taken for one if its last line also followed a command.
func (s *scene) commander() *person {
	follows := func(back int) int {
		for earlier := back + 1; earlier <= min(back+2, len(s.history)); earlier++ {
			if isCommand(s.line(earlier).Text) {
				return earlier
			}
		}
		return never
	}
	command := follows(0)
	if command >= s.own || !s.within(command, time.Minute) || !s.msg.Sender.Bot && (follows(s.own) == never || !isMind(s.msg.Sender)) {
		return nil
	}
	return s.person(identity(s.line(command).Sender))
}

func (s *scene) opensWithName() bool {
	return len(s.uses) > 0 && s.uses[0].first <= s.text.skip(0, greeting|courtesy|filler)
}

func (s *scene) calledByName() []*person {
	var named []*person
	for _, u := range s.uses {
		if u.role == calling {
			named = append(named, u.who)
		}
	}
	return named
}

// tagged lists those whom the network's syntax tags. It leaves out the tag that
// networks add to a reply, and a tag that only speaks of someone to someone else.
func (s *scene) tagged() []*person {
	var tagged []*person
	another := len(s.calledByName()) > 0
	for _, mention := range s.msg.Mentions {
		p := s.person(identity(mention))
		if p == nil || p.id == identity(s.repliedTo()) && !s.names(p, calling) {
			continue
		}
		if !another || s.names(p, calling) || !s.names(p, possessed) && !s.names(p, spokenOf) {
			tagged = append(tagged, p)
		}
	}
	return tagged
}

func (s *scene) names(p *person, r role) bool {
	return slices.ContainsFunc(s.uses, func(u use) bool { return u.who == p && u.role == r })
}

// invited finds a Mind that is named without being called, but is plausibly meant
// to answer, as in "what does Orin think?". Otherwise is the decision without it.
func (s *scene) invited(otherwise Decision) (Decision, bool) {
	t := &s.text
	engaged := len(otherwise.Verdict.To) > 0
	var invited []*person
	for _, u := range s.uses {
		if u.who.mind == nil || slices.Contains(otherwise.Verdict.To, u.who.id) && s.room.Mode != Addressed {
			continue
		}
		recounted := t.is(u.last+1, reports) && !t.is(u.last+1, auxiliary) && !strings.HasSuffix(t.at(u.last+1), "s") || t.at(u.first-1) == "did"
		wanted := (t.asks || t.has(musing)) && !t.has(you|anyone) && !recounted && u.role != possessed && !t.opensClause(u.first)
		acted := strings.HasPrefix(s.msg.Text, "*") && !strings.HasPrefix(s.msg.Text, "**") && u.role != possessed // "*waves at Luna*"
		switch {
		case t.words[u.first].before&at != 0 && u.role != possessed,
			u.role == unclear && (t.opensClause(u.first) || s.msg.Sender.Human() && !engaged || s.alone() && !t.has(you)),
			s.msg.Sender.Human() && (wanted || acted):
			invited = append(invited, u.who)
		}
	}
	return called("named", invited...), len(invited) > 0
}

// isCommand reports whether text is addressed to a program, as "!roll 2d6" is.
func isCommand(text string) bool {
	rest, ok := strings.CutPrefix(text, "!")
	r, _ := utf8.DecodeRuneInString(rest)
	return ok && unicode.IsLetter(r)
}

func isMind(p bridges.Person) bool { return p.Mind != "" }
