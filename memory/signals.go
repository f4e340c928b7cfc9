package memory

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"

	"minds/memory/terms"
)

// longestPause is the silence that ends a stretch of talk.
const longestPause = time.Hour

// signal is one reason for a record's score.
type signal int

const (
	byKeyword signal = iota
	byMeaning
	byAnswer
	byBefore
	byAfter
	byNearby
	byCover
	bySpeaker
	byDate
	byStretch
	byStretchCover
	byTimeWords
	bySubstance
	byAsking
	byLink
	bySalience
	byRecency
	byPin
	byHistory
	xOwnCover
	xSal
	xNamed
	xB2
	xStretchMeaning
	xPrevQ
	xYou
	signalCount
)

// signals gives each its name in Hit.Why, and its weight. See docs/recall.md for how they were chosen.
var signals = [signalCount]struct {
	name   string
	weight float64
}{
	byKeyword:      {"keyword", 1},
	byMeaning:      {"meaning", 0.8},
	byAnswer:       {"answer", 0.6},
	byBefore:       {"before", 0.2},
	byAfter:        {"after", 0.3},
	byNearby:       {"nearby", 0.3},
	byCover:        {"cover", 0.5},
	bySpeaker:      {"speaker", 0.6},
	byDate:         {"date", 1},
	byStretch:      {"stretch", 0.3},
	byStretchCover: {"stretchcover", 0.3},
	byTimeWords:    {"time", 0.4},
	bySubstance:    {"substance", 0.4},
	byAsking:       {"asking", -0.1},
	byLink:         {"link", 0.8},
	bySalience:     {"salience", 0.8},
	byRecency:      {"recency", 0.2},
	byPin:          {"pinned", 0.6},
	byHistory:      {"history", -1},
	xOwnCover:      {"own", 0.01}, xSal: {"sal", 0.01}, xNamed: {"named", 0.01}, xB2: {"b2", 0.01}, xStretchMeaning: {"sm", 0.01}, xPrevQ: {"prevq", 0.01}, xYou: {"you", 0.01},
}

func (c *contender) add(s signal, strength float64) {
	c.added[s] += signals[s].weight * strength
	c.score += signals[s].weight * strength
}

// weigh scores every contender.
func (f *field) weigh() {
	rarity := f.weighSpeakersAndTerms()
	for _, c := range f.all {
		c.add(byKeyword, c.keyword)
		c.add(byMeaning, c.meaning)
		c.add(byDate, f.query.period.nearness(c.Time))
		c.weighNeighbours(rarity)
		c.weighWording(f.query)
	}
	f.weighStretches(rarity)
	f.weighStanding()
	f.markRelevant(rarity)
	f.weighLinks()
	f.weighHistory()
}

// termShares holds how much of a query each of its terms stands for. They add up to 1.
type termShares []float64

func (t termShares) of(held uint64) (share float64) {
	for ; held != 0; held &= held - 1 {
		share += t[bits.TrailingZeros64(held)]
	}
	return share
}

// weighSpeakersAndTerms raises what is from or about the first person whom the
// query names, and notes which of its other terms each contender holds.
func (f *field) weighSpeakersAndTerms() termShares {
	mentions, first := map[Person]int{}, math.MaxInt
	topic := slices.Clone(f.query.terms)
	for _, c := range f.all {
		for _, p := range c.people() {
			if _, known := mentions[p]; known {
				continue
			}
			if mentions[p] = f.query.mentionOf(p, f.cue.Aliases); mentions[p] >= 0 {
				first = min(first, mentions[p])
				name := terms.Of(p.Name)
				topic = slices.DeleteFunc(topic, func(t string) bool { return slices.Contains(name, t) })
			}
		}
	}
	topic = topic[:min(len(topic), 64)]
	finder, holders := terms.NewFinder(topic), make([]float64, len(topic))
	for _, c := range f.all {
		if slices.ContainsFunc(c.people(), func(p Person) bool { return mentions[p] == first }) {
			c.add(bySpeaker, 1)
		} else if mentions[c.From] >= 0 {
			c.add(xNamed, 1)
		}
		c.held = finder.In(c.Text)
		for held := c.held; held != 0; held &= held - 1 {
			holders[bits.TrailingZeros64(held)]++
		}
	}
	// A rare term's holders are all here, so counting among the contenders is enough to tell it from a common one.
	shares, total := make(termShares, len(topic)), 0.0
	for i, n := range holders {
		shares[i] = math.Log(1 + 2*probeDepth/max(n, 1))
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

func (c *contender) asks() bool { return c != nil && strings.ContainsAny(c.Text, "?？") }

// weighNeighbours lets a line earn from those around it. Any other record stands in for its own.
func (c *contender) weighNeighbours(rarity termShares) {
	c.add(xOwnCover, rarity.of(c.held))
	if c.Kind != Line {
		for _, s := range []signal{byAnswer, byBefore, byAfter, byNearby} {
			c.add(s, c.match()/2)
		}
		c.add(byCover, rarity.of(c.held))
		return
	}
	held := c.held
	if p := c.previous; p != nil {
		if p.asks() && p.From != c.From {
			c.add(byAnswer, p.match())
			c.add(xPrevQ, 1)
		} else {
			c.add(byBefore, p.match())
		}
		c.add(xB2, p.previous.match())
		held |= p.held
		if p.previous != nil {
			held |= p.previous.held
		}
	}
	if n := c.next; n != nil {
		c.add(byAfter, n.match())
		c.add(byNearby, n.next.match())
		held |= n.held
	}
	c.add(byCover, rarity.of(held))
}

var timeWords = terms.Set(`yesterday today tonight tomorrow ago last next recently since week weeks weekend month months year years
	monday tuesday wednesday thursday friday saturday sunday вчера сегодня завтра назад`)

// weighWording prefers a line that tells something to one that only reacts or asks.
func (c *contender) weighWording(q *query) {
	if q.asksTime && holdsAny(terms.Words(c.Text), timeWords()) {
		c.add(byTimeWords, 1)
	}
	if c.Kind != Line {
		c.add(bySubstance, 1)
		return
	}
	c.add(bySubstance, min(1, math.Log1p(float64(len(c.Text))/40)/2))
	c.add(xSal, float64(c.Salience)/5)
	if strings.HasSuffix(c.Text, "?") || strings.HasSuffix(c.Text, "？") {
		c.add(byAsking, 1)
	}
	var me, you float64
	for _, w := range terms.Words(c.Text) {
		if selfWords()[w] {
			me++
		} else if w == "you" || w == "your" {
			you++
		}
	}
	c.add(xYou, (me-you)/(me+you+1))
}

// weighStretches raises the lines of a stretch of talk that matches as a whole.
func (f *field) weighStretches(rarity termShares) {
	slices.SortFunc(f.all, func(a, b *contender) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Conversation, b.Conversation), a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID))
	})
	for i, c := range f.all {
		held, best, bm := c.held, c.match(), c.meaning
		for _, step := range []int{-1, 1} {
			for j := i + step; j >= 0 && j < len(f.all) && c.sharesStretch(f.all[j]); j += step {
				held, best, bm = held|f.all[j].held, max(best, f.all[j].match()), max(bm, f.all[j].meaning)
			}
		}
		c.add(byStretch, best)
		c.add(xStretchMeaning, bm)
		c.add(byStretchCover, rarity.of(held))
	}
}

func (c *contender) sharesStretch(o *contender) bool {
	return c.Kind == Line && o.Kind == Line && c.Conversation == o.Conversation && c.Time.Sub(o.Time).Abs() <= longestPause/4
}

// freshness falls by 0.995 an hour from when r was last recalled, or else made.
func freshness(r *Record, now time.Time) float64 {
	last := r.Time
	if r.Recalled.After(last) {
		last = r.Recalled
	}
	return math.Pow(0.995, max(0, now.Sub(last).Hours()))
}

// weighStanding adds in proportion to the match, so that nothing is recalled for its standing alone.
func (f *field) weighStanding() {
	for _, c := range f.all {
		c.add(bySalience, c.match()*float64(c.Salience)/10)
		c.add(byRecency, c.match()*freshness(&c.Record, f.cue.Now))
		if c.Pinned {
			c.add(byPin, c.match())
		}
	}
}

// weighLinks lets a record earn from the best that links to it, as far as that one matches better.
func (f *field) weighLinks() {
	lent := map[*contender]*contender{}
	for _, c := range f.all {
		for _, id := range c.Links {
			if linked := f.byID[id]; linked != nil && c.match() > max(linked.match(), lent[linked].match()) {
				lent[linked] = c
			}
		}
	}
	var relevant []*contender
	for linked, c := range lent {
		linked.add(byLink, c.match()-linked.match())
		if c.relevant {
			relevant = append(relevant, linked)
		}
	}
	for _, c := range relevant {
		c.relevant = true
	}
}

// weighHistory lowers a superseded record, and keeps it below any in force that cites it or that it links to.
func (f *field) weighHistory() {
	for _, old := range f.all {
		if old.Status != Superseded {
			continue
		}
		old.add(byHistory, old.score/4)
		for _, c := range f.all {
			replaces := slices.Contains(c.Sources, old.ID) || slices.Contains(c.Links, old.ID) || slices.Contains(old.Links, c.ID)
			if replaces && c.Status != Superseded && c.Kind != Line && c.score <= old.score {
				c.add(byLink, (old.score-c.score+0.01)/signals[byLink].weight)
				c.relevant = c.relevant || old.relevant
			}
		}
	}
}

// explained turns the first k contenders into hits.
func explained(ranked []*contender, k int) []Hit {
	hits := make([]Hit, min(k, len(ranked)))
	for i, c := range ranked[:len(hits)] {
		hits[i] = Hit{Record: c.Record, Score: c.score, Why: map[string]float64{}}
		for s, added := range c.added {
			if added != 0 {
				hits[i].Why[signals[s].name] += added
			}
		}
	}
	return hits
}
