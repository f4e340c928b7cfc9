package memory

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"time"

	"minds/memory/terms"
)

const (
	// longestPause is the silence after which a line no longer follows the one before.
	longestPause = time.Hour
	// stretchReach is how far a line's stretch of talk extends either way.
	stretchReach = 15 * time.Minute
)

// weighSpeakers raises what is from or about a sender who says "my", or the first
// person whom the query names, and by less the others. It returns all their names' terms.
func (f *field) weighSpeakers() (names []string) {
	mentions, first := map[Person]int{}, math.MaxInt
	for _, c := range f.all {
		for _, p := range c.people() {
			if _, known := mentions[p]; known {
				continue
			}
			at := f.query.mentionOf(p, f.cue.Aliases)
			if mentions[p] = at; at != unmentioned {
				names = append(names, terms.Of(p.Name)...)
			}
			if at >= 0 {
				first = min(first, at)
			}
		}
	}
	f.personal = f.query.asks && (first != math.MaxInt || f.query.aboutSelf())
	for _, c := range f.all {
		strength := 0.0
		for _, p := range c.people() {
			if at := mentions[p]; at == first || at == asSelf {
				strength = 1
			} else if at != unmentioned {
				strength = max(strength, 0.4)
			}
		}
		c.add(bySpeaker, strength)
	}
	return names
}

// termShares holds how much of a query each term of its topic stands for. They add up to 1.
type termShares []float64

func (t termShares) of(held uint64) (share float64) {
	for ; held != 0; held &= held - 1 {
		share += t[bits.TrailingZeros64(held)]
	}
	return share
}

// findTerms notes which of the query's terms, names aside, each contender holds.
func (f *field) findTerms(names []string) termShares {
	topic := slices.DeleteFunc(slices.Clone(f.query.terms), func(t string) bool { return slices.Contains(names, t) })
	finder, shares := terms.NewFinder(topic), make(termShares, min(len(topic), terms.MaxWanted))
	holders := make([]float64, len(shares))
	for _, c := range f.all {
		c.held = finder.In(c.words)
		for held := c.held; held != 0; held &= held - 1 {
			holders[bits.TrailingZeros64(held)]++
		}
	}
	// A rare term's holders are all here, so counting among the contenders tells it from a common one.
	total := 0.0
	for i, n := range holders {
		shares[i] = math.Log(1 + 2*probeDepth/max(n, 1))
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

// answers reports whether c follows another speaker's question.
func (c *contender) answers() bool {
	return c.previous != nil && c.previous.From != c.From && hasQuestion(c.previous.Text)
}

// weighNeighbours lets a line earn from the two on each side. Any other record
// is whole in itself, and stands in for its own neighbours.
func (c *contender) weighNeighbours(shares termShares) {
	var earlier, later uint64
	if c.Kind != Line {
		c.add(byNeighbours, 3*c.match())
	}
	if c.answers() {
		c.add(byAnswer, c.previous.match())
	}
	if p := c.previous; p != nil {
		c.add(byNeighbours, p.match()/8+p.previous.match())
		if earlier = p.held; p.previous != nil {
			earlier |= p.previous.held
		}
	}
	if n := c.next; n != nil {
		c.add(byNeighbours, (n.match()+n.next.match())*2/3)
		later = n.held
	}
	// The line that brings a term up counts for more than those that echo it.
	c.add(byTerms, shares.of(earlier|c.held|later)+shares.of(c.held&^earlier)/3)
}

var (
	timeWords = terms.Set(`yesterday today tonight tomorrow ago last next recently since week weeks weekend month months
		year years monday tuesday wednesday thursday friday saturday sunday вчера сегодня завтра назад`)
	otherWords = terms.Set("you your ты тебя тебе твой вы вас")
)

// tellingWords counts each of the words that weighWording looks for, in one look-up.
var tellingWords = sync.OnceValue(func() map[string]telling {
	all := map[string]telling{}
	for count, words := range map[telling]map[string]bool{{time: 1}: timeWords(), {self: 1}: selfWords(), {other: 1}: otherWords()} {
		for word := range words {
			all[word] = count
		}
	}
	return all
})

type telling struct{ time, self, other float64 }

// weighWording prefers a line in which people tell of themselves, or of an event, to one that only reacts or asks.
func (c *contender) weighWording(q *query) {
	var times, self, other float64
	known := tellingWords()
	for _, word := range c.words {
		count := known[word]
		times, self, other = times+count.time, self+count.self, other+count.other
	}
	if dated := times > 0; dated && q.asksTime {
		c.add(byTimeWords, 1)
	} else if dated {
		c.add(byTimeWords, 0.15)
	}
	if c.Kind != Line {
		c.add(byTelling, 1)
		return
	}
	length := min(1, math.Log1p(float64(len(c.Text))/40)/2)
	c.add(byTelling, (length+(self-other)/(self+other+1)+float64(c.Salience)/4)/2)
	if strings.HasSuffix(c.Text, "?") || strings.HasSuffix(c.Text, "？") {
		c.add(byTelling, -0.2)
	}
}

// weighStretches raises the lines of a stretch of talk that matches as a whole. Each
// better line in the stretch takes a little away, which leaves room for other answers.
func (f *field) weighStretches(shares termShares) {
	slices.SortFunc(f.all, func(a, b *contender) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Conversation, b.Conversation), a.Time.Compare(b.Time))
	})
	from, to := 0, 0
	for i, c := range f.all {
		for from < i && !c.sharesStretch(f.all[from]) {
			from++
		}
		for to = max(to, i+1); to < len(f.all) && c.sharesStretch(f.all[to]); {
			to++
		}
		var held uint64
		var match, meaning, better float64
		for _, o := range f.all[from:to] {
			held, match, meaning = held|o.held, max(match, o.match()), max(meaning, o.meaning)
			if o.match() > c.match() {
				better++
			}
		}
		c.add(byStretch, 0.45*match+0.3*meaning+0.25*shares.of(held))
		c.add(byCrowding, math.Log1p(better))
	}
}

func (c *contender) sharesStretch(o *contender) bool {
	return c.Kind == Line && o.Kind == Line && c.Conversation == o.Conversation && c.Time.Sub(o.Time).Abs() <= stretchReach
}
