package floor

import (
	"slices"
)

const (
	// maxStems bounds the words of a message that are compared for topic.
	maxStems = 64
	// topicLines and topicBytes are how many lines back, and how much of each, are compared.
	topicLines = 24
	topicBytes = 400
)

// echo is which of the message's stems a person has used lately, one bit for each.
type echo struct {
	id    string
	stems uint64
}

// topic holds an echo for each recent speaker but the sender.
type topic []echo

func (s *scene) topic() topic {
	stems := s.text.stems(maxStems)
	var t topic
	for back := 1; back <= topicLines && len(stems) > 0 && s.within(back, lull); back++ {
		line := s.line(back)
		p := s.person(identity(line.Sender))
		if p == nil {
			continue
		}
		said := readText(line.Text[:min(len(line.Text), topicBytes)])
		var shared uint64
		for _, stem := range said.stems(maxStems) {
			if i := slices.Index(stems, stem); i >= 0 {
				shared |= 1 << i
			}
		}
		if back == p.spoke {
			t = append(t, echo{id: p.id})
		}
		t[slices.IndexFunc(t, func(e echo) bool { return e.id == p.id })].stems |= shared
	}
	return t
}

func (t topic) signals(p *person) Signals {
	var theirs echo
	var others uint64
	for _, e := range t {
		if e.id == p.id {
			theirs = e
		} else {
			others |= e.stems
		}
	}
	var set Signals
	set.note(sharesWord, theirs.stems != 0)
	set.note(sharesAlone, theirs.stems&^others != 0)
	return set
}
