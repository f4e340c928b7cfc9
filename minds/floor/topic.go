package floor

import (
	"math/bits"
	"slices"
)

const (
	// maxStems bounds the words of a message that are compared for topic.
	maxStems = 64
	// topicLines and topicBytes are how many lines back, and how much of each, are compared.
	topicLines = 24
	topicBytes = 400
)

// traceTopic finds which of the message's stems each person has used lately.
func (s *scene) traceTopic() {
	stems := s.text.stems(maxStems)
	for back := 1; back <= topicLines && len(stems) > 0 && s.within(back, lull); back++ {
		line := s.line(back)
		p := s.person(identity(line.Sender))
		if p == nil {
			continue
		}
		said := readText(line.Text[:min(len(line.Text), topicBytes)])
		for _, stem := range said.stems(maxStems) {
			if i := slices.Index(stems, stem); i >= 0 {
				p.echoes |= 1 << i
			}
		}
	}
}

func (s *scene) signalsOfTopic(p *person) Signals {
	var others uint64
	for i := range s.people {
		if q := &s.people[i]; q != p && p.echoes != 0 {
			others |= q.echoes
		}
	}
	var set Signals
	set.note(sharesWord, p.echoes != 0)
	set.note(sharesAlone, p.echoes&^others != 0)
	set.note(sharesWords, bits.OnesCount64(p.echoes) >= 2)
	return set
}

// overlap counts the distinct stems that a and b share.
func overlap(a, b []string) int {
	n := 0
	for i, stem := range a {
		if slices.Contains(b, stem) && !slices.Contains(a[:i], stem) {
			n++
		}
	}
	return n
}
