package embedded

import (
	"cmp"
	"slices"
)

type choice struct {
	part  *part
	slot  int
	score float32
}

// podium keeps the size best choices. Only a score above bar is worth offering.
type podium struct {
	size    int
	bar     float32
	choices []choice
}

func (p *podium) offer(c choice) {
	if p.choices = append(p.choices, c); len(p.choices) == 2*p.size {
		p.choices = p.winners()
		p.bar = p.choices[p.size-1].score
	}
}

// winners are best first, and of equals the later written.
func (p *podium) winners() []choice {
	slices.SortFunc(p.choices, func(a, b choice) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(b.part.docs[b.slot].seq, a.part.docs[a.slot].seq)
	})
	return p.choices[:min(p.size, len(p.choices))]
}
