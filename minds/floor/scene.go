package floor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"minds/bridges"
)

// company is how long after speaking a person is taken to be still in the room.
const company = 24 * time.Hour

// never is the distance of a line that is not in the history.
const never = Window + 1

// person is someone whom the message could be for. Distances count lines
// back from the message: 1 is the line just before it.
type person struct {
	id, name string
	mind     *Mind // set for a Mind that is present
	human    bool
	spoke    int    // their latest line
	toSender int    // their latest line to the sender
	heard    int    // the sender's latest line to them
	called   int    // the latest line in which either called the other
	lines    int    // how many lines have passed between the two
	echoes   uint64 // a bit for each of the message's stems that they have used lately
	appeal   int    // set by byAppeal
}

// scene is one message in its setting, as seen from its sender.
type scene struct {
	room    Room
	history []Line
	msg     Message
	text    text
	stems   []string
	// people are the Minds in order of id, then other speakers from the latest.
	// The sender is not among them.
	people []person
	// own is the distance of the sender's latest line, and ownCall of the latest that called someone.
	own, ownCall int
	// otherHuman is the distance of the latest line by a person other than the sender.
	otherHuman int
	uses       []use
}

func newScene(room Room, history []Line, msg Message) *scene {
	s := &scene{room: room, history: recent(history), msg: msg, own: never, ownCall: never, otherHuman: never}
	s.people = make([]person, 0, len(room.Minds)+len(s.history)/3+len(msg.Mentions)+1)
	for i := range room.Minds {
		m := &room.Minds[i]
		if p := s.meet(bridges.Person{Mind: m.ID, Name: m.Name}); p != nil {
			p.mind = m
		}
	}
	slices.SortFunc(s.people, func(a, b person) int { return cmp.Compare(a.id, b.id) })
	s.traceExchanges()
	for _, p := range msg.Mentions {
		s.meet(p)
	}
	s.meet(s.repliedTo())
	s.text = readText(msg.Text)
	s.stems = s.text.stems()
	s.uses = s.findNames()
	return s
}

func recent(history []Line) []Line { return history[max(0, len(history)-Window):] }

// identity is the id by which a speaker is known, even if a log gives only a name.
func identity(p bridges.Person) string {
	if p.ID == "" && p.Mind != "" {
		return bridges.MindID(p.Mind)
	}
	return cmp.Or(p.ID, p.Name)
}

// meet adds someone to the scene once. It returns nil for the sender and for nobody.
func (s *scene) meet(who bridges.Person) *person {
	id := identity(who)
	if id == "" || id == identity(s.msg.Sender) {
		return nil
	}
	if p := s.person(id); p != nil {
		return p
	}
	s.people = append(s.people, person{id: id, name: who.Name, human: who.Human(), spoke: never, toSender: never, heard: never, called: never})
	return &s.people[len(s.people)-1]
}

func (s *scene) person(id string) *person {
	for i := range s.people {
		if s.people[i].id == id {
			return &s.people[i]
		}
	}
	return nil
}

// traceExchanges finds when each person last spoke, and last exchanged words with the sender.
// Commands and the bots' answers to them are no part of an exchange.
func (s *scene) traceExchanges() {
	sender := identity(s.msg.Sender)
	for back := 1; back <= len(s.history); back++ {
		line := s.line(back)
		p := s.meet(line.Sender)
		if p == nil || line.Sender.Bot && back < len(s.history) && isCommand(s.line(back+1).Text) {
			continue
		}
		p.spoke = min(p.spoke, back)
		if p.human {
			s.otherHuman = min(s.otherHuman, back)
		}
		if slices.Contains(line.Verdict.To, sender) || s.calledBeforeSpeaking(line) {
			p.toSender = min(p.toSender, back)
			p.exchanged(back, line.Verdict)
		}
	}
	for back := len(s.history); back >= 1; back-- {
		line := s.line(back)
		if identity(line.Sender) != sender || isCommand(line.Text) && len(line.Verdict.To) == 0 {
			continue
		}
		s.own = back
		if line.Verdict.Called {
			s.ownCall = back
		}
		for _, id := range line.Verdict.To {
			if p := s.person(id); p != nil && !line.Verdict.Drawn {
				p.heard = back
				p.exchanged(back, line.Verdict)
			}
		}
	}
}

func (p *person) exchanged(back int, v Verdict) {
	p.lines++
	if v.Called {
		p.called = min(p.called, back)
	}
}

// calledBeforeSpeaking reports whether the stranger whom a line called was the sender.
func (s *scene) calledBeforeSpeaking(line *Line) bool {
	name := s.msg.Sender.Name
	return line.Verdict.Called && len(line.Verdict.To) == 0 && name != "" &&
		strings.Contains(strings.ToLower(line.Text), strings.ToLower(name))
}

// repliedTo is the author of the message that this one replies to, or zero.
func (s *scene) repliedTo() bridges.Person {
	quote := s.msg.ReplyTo
	if quote == nil {
		return bridges.Person{}
	}
	if line := s.quoted(); line != nil {
		return line.Sender
	}
	return quote.Sender
}

// quoted is the line that the message replies to, if it is in the history.
func (s *scene) quoted() *Line {
	for back := 1; s.msg.ReplyTo != nil && back <= len(s.history); back++ {
		if line := s.line(back); line.ID != "" && line.ID == s.msg.ReplyTo.Event {
			return line
		}
	}
	return nil
}

func (s *scene) line(back int) *Line { return &s.history[len(s.history)-back] }

// within reports whether the line at that distance exists and is no older than span.
func (s *scene) within(back int, span time.Duration) bool {
	return back <= len(s.history) && s.msg.Time.Sub(s.line(back).Time) <= span
}

// alone reports whether the sender is a person with only Minds for company.
func (s *scene) alone() bool { return s.msg.Sender.Human() && !s.within(s.otherHuman, company) }

// minds lists the Minds present, but for the sender.
func (s *scene) minds() []*person {
	var minds []*person
	for i := range s.people {
		if s.people[i].mind != nil {
			minds = append(minds, &s.people[i])
		}
	}
	return minds
}

// audienceOf lists those whom an earlier line was for.
func (s *scene) audienceOf(line *Line) []*person {
	var people []*person
	for _, id := range line.Verdict.To {
		if p := s.person(id); p != nil {
			people = append(people, p)
		}
	}
	return people
}
