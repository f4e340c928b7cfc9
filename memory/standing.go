package memory

import (
	"math"
	"slices"
	"time"
)

// freshness falls by 0.995 an hour from when r was last recalled, or else made.
func freshness(r *Record, now time.Time) float64 {
	last := r.Time
	if r.Recalled.After(last) {
		last = r.Recalled
	}
	return math.Pow(0.995, max(0, now.Sub(last).Hours()))
}

// weighStanding adds in proportion to the match, so that nothing is recalled for its standing alone.
func (c *contender) weighStanding(now time.Time) {
	c.add(bySalience, c.match()*float64(c.Salience)/10)
	c.add(byRecency, c.match()*freshness(&c.Record, now))
	if c.Pinned {
		c.add(byPin, c.match())
	}
}

// weighLinks lets a record earn from the best that links to it, as far as that one matches better.
func (f *field) weighLinks() {
	lenders := map[*contender]*contender{}
	for _, c := range f.all {
		for _, id := range c.Links {
			if linked := f.byID[id]; linked != nil && c.relevant && c.match() > max(linked.match(), lenders[linked].match()) {
				lenders[linked] = c
			}
		}
	}
	for linked, lender := range lenders {
		linked.add(byLink, lender.match()-linked.match())
		linked.relevant = true
	}
}

// replaces reports whether r is a later record that cites old, or is linked with it.
func (r *Record) replaces(old *Record) bool {
	return old.Status == Superseded && r.Kind != Line && (r.Status != Superseded || r.Time.After(old.Time)) &&
		(slices.Contains(r.Sources, old.ID) || slices.Contains(r.Links, old.ID) || slices.Contains(old.Links, r.ID) && !r.Time.Before(old.Time))
}

// weighHistory lowers each superseded record, and raises what replaced it to just above it.
func (f *field) weighHistory() {
	history := slices.DeleteFunc(slices.Clone(f.all), func(c *contender) bool { return c.Status != Superseded })
	slices.SortFunc(history, func(a, b *contender) int { return a.Time.Compare(b.Time) })
	for _, old := range history {
		old.add(byHistory, max(0, old.score)*0.4)
	}
	for _, old := range history {
		for _, c := range f.all {
			if c.replaces(&old.Record) {
				c.add(byLink, max(0, old.score+0.01-c.score)/signals[byLink].weight)
				c.relevant = c.relevant || old.relevant
			}
		}
	}
}
