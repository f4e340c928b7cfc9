package embedded

// posting is a slot, and in the low bits how often the term occurs there.
type posting uint32

const (
	countBits = 4
	maxCount  = 1<<countBits - 1
	// maxListed is how many postings are quicker to scan for each term than to sort into a map.
	maxListed = 4096
)

// postings finds the records of a partition that hold a term. Most partitions
// are small, and keep one plain list, at a tenth of a map's memory.
type postings struct {
	listed []termPosting
	byTerm map[uint32][]posting
}

type termPosting struct {
	term uint32
	posting
}

func (p *postings) add(term uint32, post posting) {
	if p.byTerm != nil {
		p.byTerm[term] = append(p.byTerm[term], post)
		return
	}
	if p.listed = append(p.listed, termPosting{term, post}); len(p.listed) == maxListed {
		p.byTerm = map[uint32][]posting{}
		for _, l := range p.listed {
			p.add(l.term, l.posting)
		}
		p.listed = nil
	}
}

// of returns a term's postings, which must not be changed.
func (p *postings) of(term uint32) []posting {
	found := p.byTerm[term]
	for _, l := range p.listed {
		if l.term == term {
			found = append(found, l.posting)
		}
	}
	return found
}
