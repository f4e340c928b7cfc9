package memory

import "slices"

const (
	// enoughTerms is the share of a query's terms that makes a record relevant by itself.
	enoughTerms = 0.3
	// Embedders differ in range, so similarity counts when it stands out: by the share of
	// the way from an ordinary similarity to 1. With a term in common, less will do.
	closeMeaning, fairMeaning = 0.2, 0.1
	// A relevant record needs leastOfBest of the best score, or it only pads the prompt.
	// In a question about someone, any record with nearBest of it is worth a look.
	leastOfBest, nearBest = 0.4, 0.6
)

// markRelevant finds the contenders that bear on the query. Scores cannot tell,
// since the best of a poor field scores as well as the best of a good one.
func (f *field) markRelevant(shares termShares) {
	for _, c := range f.all {
		standsOut := (c.Similarity - f.scale.ordinary) / (1 - f.scale.ordinary)
		if c.Kind == Line {
			standsOut *= 0.8 // Among so many, some are near by chance.
		}
		strongTerm := c.keyword >= 0.6 && (c.Similarity == 0 || c.Kind != Line)
		c.relevant = shares.of(c.held) >= enoughTerms || standsOut >= closeMeaning ||
			c.held != 0 && (standsOut >= fairMeaning || strongTerm)
		// "Who is Ada?" and "What happened yesterday?" have little topic besides.
		onlyWho := len(shares) == 0 && (c.added[bySpeaker] > 0 || strongTerm)
		onlyWhen := len(shares) <= 3 && f.query.asks && c.added[byDate] >= signals[byDate].weight
		c.relevant = c.relevant || onlyWho || onlyWhen
		c.plausible = f.personal && (c.meaning > 0 || c.added[byTerms] > 0)
	}
}

// aboveFloor keeps the relevant contenders, and the answers to them.
func aboveFloor(ranked []*contender) []*contender {
	ranked = slices.DeleteFunc(ranked, func(c *contender) bool { return !c.bears() && !c.plausible })
	if len(ranked) == 0 {
		return nil
	}
	best := ranked[0].score
	return slices.DeleteFunc(ranked, func(c *contender) bool {
		return c.added[byLink] == 0 && (c.score < best*leastOfBest || c.score < best*nearBest && !c.bears())
	})
}

func (c *contender) bears() bool { return c.relevant || c.answers() && c.previous.relevant }
