package floor_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"minds/bridges"
	"minds/minds/floor"
)

func room(mode floor.Mode, names ...string) floor.Room {
	r := floor.Room{Mode: mode}
	for _, name := range names {
		r.Minds = append(r.Minds, floor.Mind{ID: name, Name: name, Extraversion: 0.5, Agreeableness: 0.5})
	}
	return r
}

// stage plays scripts. A script's line is "[+DELAY] Sender[ @Tagged][ ^RepliedTo]| text",
// optionally followed by " => A,B", the Minds that take the turn, or " => -" for none.
type stage struct {
	floor.Replay
	now  time.Time
	said int
}

func newStage(r floor.Room) *stage {
	return &stage{Room: r, now: time.Date(2026, 5, 8, 12, 0, 0, 0, time.UTC)}
}

func (s *stage) person(name string) bridges.Person {
	for _, m := range s.Room.Minds {
		if m.ID == name {
			return bridges.Person{ID: bridges.MindID(name), Name: m.Name, Mind: name}
		}
	}
	return bridges.Person{ID: "discord:" + name, Name: name, Bot: strings.HasSuffix(name, "bot")}
}

func (s *stage) message(line string) floor.Message {
	head, text, _ := strings.Cut(line, "| ")
	s.said++
	msg, delay := floor.Message{ID: fmt.Sprint(s.said), Text: text}, 25*time.Second
	for field := range strings.FieldsSeq(head) {
		switch field[0] {
		case '+':
			delay, _ = time.ParseDuration(field[1:])
		case '@':
			msg.Mentions = append(msg.Mentions, s.person(field[1:]))
		case '^':
			msg.ReplyTo = &bridges.Quote{Event: "old", Sender: s.person(field[1:])}
		default:
			msg.Sender = s.person(field)
		}
	}
	s.now = s.now.Add(delay)
	msg.Time = s.now
	return msg
}

// say returns the Minds that take the turn, and the reason.
func (s *stage) say(line string) (answering []string, why string) {
	msg, before := s.message(line), s.History
	d := s.Add(msg)
	why = d.Why
	for _, mind := range d.For {
		if ok, reason := floor.Pace(s.Room, before, msg, mind); ok {
			answering = append(answering, mind)
		} else {
			why = reason
		}
	}
	return answering, why
}

func play(t *testing.T, r floor.Room, script string) {
	t.Helper()
	s := newStage(r)
	for line := range strings.Lines(strings.TrimSpace(script)) {
		said, want, checked := strings.Cut(strings.TrimSpace(line), " => ")
		answering, why := s.say(said)
		got := strings.Join(answering, ",")
		if strings.HasPrefix(want, "#") {
			got = fmt.Sprint("#", len(answering))
		}
		if checked && got != strings.TrimPrefix(want, "-") {
			t.Errorf("%s: got %q (%s), want %q", said, got, why, want)
		}
	}
}
