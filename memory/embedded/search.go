package embedded

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"runtime"
	"slices"
	"sync"

	"minds/audience"
	"minds/memory"
	"minds/memory/terms"
)

// Search implements memory.Store. Every candidate has both of its scores, and
// term statistics come from the audiences in view alone.
func (s *Store) Search(ctx context.Context, mind string, q memory.Probe) (found []memory.Candidate, err error) {
	if err := (memory.Page{Limit: q.Limit}).Check(); err != nil {
		return nil, err
	}
	err = s.with(ctx, mind, false, func(sh *shelf) error {
		search, err := sh.prepareSearch(ctx, &q)
		if err != nil {
			return err
		}
		byKeyword, byVector := search.run(&sh.index)
		if byVector, err = sh.db.settle(ctx, byVector, &q); err != nil {
			return err
		}
		matches := append(byKeyword, byVector...)
		slices.SortFunc(matches, func(a, b match) int { return int(a.seq - b.seq) })
		found, err = sh.db.candidates(ctx, slices.Compact(matches))
		return err
	})
	return found, err
}

// search is one probe on its way through the index.
type search struct {
	*memory.Probe
	parts []*part
	// only, unless nil, holds the seqs that pass the filters for which the index has no field.
	only map[int64]bool
	// except holds the seqs of Probe.Except.
	except []int64
}

// part is a partition with room to work.
type part struct {
	*partition
	*scratch
	// holding is the postings of the term that is being scored.
	holding []posting
}

// scratch is reused, since it is as long as its partition.
type scratch struct {
	allowed   []bool
	keyword   []float32
	distances []uint32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// match is how one record scored.
type match struct {
	seq                 int64
	keyword, similarity float32
}

func (sh *shelf) prepareSearch(ctx context.Context, q *memory.Probe) (*search, error) {
	s, f := &search{Probe: q}, &q.Filter
	audiences := f.Visible()
	if f.Everything {
		var a audience.Audience
		audiences = nil
		if err := sh.db.each(ctx, valuesOf("audience"), nil, []any{&a}, func() error { audiences = append(audiences, a); return nil }); err != nil {
			return nil, err
		}
	}
	for _, a := range audiences {
		p, err := sh.partition(ctx, a)
		if err != nil {
			return nil, err
		}
		s.parts = append(s.parts, &part{partition: p})
	}
	var seq int64
	if len(q.Except) > 0 {
		const query = "SELECT seq FROM json_each(?) AS wanted CROSS JOIN records ON records.id = wanted.value"
		if err := sh.db.each(ctx, query, []any{jsonList(q.Except)}, []any{&seq}, func() error { s.except = append(s.except, seq); return nil }); err != nil {
			return nil, err
		}
	}
	if len(f.People)+len(f.RestsOn)+len(f.Beside) == 0 && f.Conversation == "" && f.NotEmbeddedBy == "" && !f.Unscored {
		return s, nil
	}
	s.only = map[int64]bool{}
	selection := selecting(f)
	return s, sh.db.each(ctx, selection.text("seq"), selection.args, []any{&seq}, func() error { s.only[seq] = true; return nil })
}

// run returns the best by each measure, best first, and by vector up to closeCalls more than the limit.
func (s *search) run(ix *index) (byKeyword, byVector []match) {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	defer runtime.KeepAlive(s) // The index may have let go of its partitions, and so of their blocks.
	for _, p := range s.parts {
		p.scratch = scratches.Get().(*scratch)
		defer scratches.Put(p.scratch)
		s.filter(p)
	}
	s.scoreKeywords()
	toward := newDirection(s.Vector)
	return s.matches(s.bestByKeyword(), toward), s.matches(s.bestByVector(toward), toward)
}

func (s *search) matches(chosen []choice, toward direction) []match {
	matches := make([]match, len(chosen))
	for i, c := range chosen {
		d := &c.part.docs[c.slot]
		matches[i] = match{seq: d.seq, keyword: c.part.keyword[c.slot]}
		if at := s.spaceIn(c.part); at >= 0 && d.row >= 0 && int(d.space) == at {
			matches[i].similarity = c.part.spaces[at].cosine(int(d.row), toward)
		}
	}
	return matches
}

// closeCalls is how many matches on each side of the limit may be out of order, through the index's rounding.
const closeCalls = 3

// settle cuts matches to the limit, judging those near the cut by their stored vectors.
func (db *database) settle(ctx context.Context, matches []match, q *memory.Probe) ([]match, error) {
	if len(matches) <= q.Limit {
		return matches, nil
	}
	near := matches[max(0, q.Limit-closeCalls):]
	seqs := make([]int64, len(near))
	for i, m := range near {
		seqs[i] = m.seq
	}
	var seq int64
	var encoded sql.RawBytes
	exact := map[int64]float64{}
	err := db.each(ctx, "SELECT seq, vector FROM vectors WHERE seq"+anyOf, []any{jsonList(seqs)}, []any{&seq, &encoded}, func() error {
		var product, squares float64
		if stored := decodeVector(encoded); len(stored) == len(q.Vector) {
			for i, x := range stored {
				product, squares = product+float64(x*q.Vector[i]), squares+float64(x*x)
			}
			exact[seq] = product / math.Sqrt(squares)
		}
		return nil
	})
	slices.SortStableFunc(near, func(a, b match) int { return cmp.Compare(exact[b.seq], exact[a.seq]) })
	return matches[:q.Limit], err
}

func (s *search) spaceIn(p *part) int { return p.spaceOf(hash(s.Embedder), len(s.Vector)) }

func (s *search) filter(p *part) {
	f := &s.Filter
	kinds, statuses := hashAll(f.Kinds), hashAll(f.Statuses)
	since, last := instant(f.Since), int64(math.MaxInt64)
	if !f.Before.IsZero() {
		last = instant(f.Before.Add(-1))
	}
	p.allowed = zeroed(p.allowed, len(p.docs))
	// Neighbouring records mostly share their kind and status.
	var kind, status uint32
	var wanted bool
	for slot := range p.docs {
		d := &p.docs[slot]
		if slot == 0 || d.kind != kind || d.status != status {
			kind, status = d.kind, d.status
			wanted = (len(kinds) == 0 || slices.Contains(kinds, kind)) && (len(statuses) == 0 || slices.Contains(statuses, status))
		}
		p.allowed[slot] = wanted && !d.removed && since <= d.time && d.time <= last && (s.only == nil || s.only[d.seq])
	}
	for _, seq := range s.except {
		if slot, known := p.slot(seq); known {
			p.allowed[slot] = false
		}
	}
}

func (s *search) scoreKeywords() {
	var live, length int
	for _, p := range s.parts {
		live, length = live+p.live, length+p.length
		p.keyword = zeroed(p.keyword, len(p.docs))
	}
	perTerm := float32(memory.BM25K1 * memory.BM25B * float64(live) / float64(max(length, 1)))
	asked := hashAll(terms.Of(s.Text))
	for len(asked) > 0 {
		term, repeats := asked[0], 0
		for ; len(asked) > 0 && asked[0] == term; asked = asked[1:] {
			repeats++
		}
		holders := 0.0
		for _, p := range s.parts {
			p.holding = p.postings.of(term)
			holders += float64(p.holders())
		}
		weight := float32(float64(repeats) * (memory.BM25K1 + 1) * math.Log(1+(float64(live)-holders+0.5)/(holders+0.5)))
		for _, p := range s.parts {
			for _, post := range p.holding {
				if slot, count := post>>countBits, float32(post&maxCount); p.allowed[slot] {
					p.keyword[slot] += weight * count / (count + memory.BM25K1*(1-memory.BM25B) + perTerm*float32(p.docs[slot].length))
				}
			}
		}
	}
}

// holders counts the records of p.holding that have not been removed.
func (p *part) holders() int {
	n := len(p.holding)
	if p.live < len(p.docs) {
		for _, post := range p.holding {
			if p.docs[post>>countBits].removed {
				n--
			}
		}
	}
	return n
}

func (s *search) bestByKeyword() []choice {
	best := podium{size: s.Limit}
	for _, p := range s.parts {
		for slot, score := range slices.Backward(p.keyword) {
			if score > best.bar {
				best.offer(choice{p, slot, score})
			}
		}
	}
	return best.winners()
}

func (s *search) bestByVector(toward direction) []choice {
	best := podium{size: s.Limit + closeCalls, bar: -2}
	for _, p := range s.parts {
		if at := s.spaceIn(p); at >= 0 {
			space := p.spaces[at]
			space.shortlist(toward, s.Limit, p.allowed, p.scratch, func(row int) {
				if score := space.cosine(row, toward); score > best.bar {
					best.offer(choice{p, int(space.slots[row]), score})
				}
			})
		}
	}
	return best.winners()
}

// candidates reads the records of matches, which are in order of seq. It leaves out any deleted since.
func (db *database) candidates(ctx context.Context, matches []match) ([]memory.Candidate, error) {
	seqs := make([]int64, len(matches))
	for i, m := range matches {
		seqs[i] = m.seq
	}
	found := make([]memory.Candidate, 0, len(matches))
	var at int64
	var body []byte
	const query = "SELECT wanted.key, body FROM json_each(?) AS wanted CROSS JOIN records ON seq = wanted.value"
	err := db.each(ctx, query, []any{jsonList(seqs)}, []any{&at, &body}, func() error {
		found = append(found, memory.Candidate{Keyword: float64(matches[at].keyword), Similarity: float64(matches[at].similarity)})
		return decode(body, &found[len(found)-1].Record)
	})
	return found, err
}
