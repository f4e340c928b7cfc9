package memory

import "slices"

const (
	// enoughTerms is the share of a query's terms that makes a record relevant by itself.
	enoughTerms = 0.3
	// Embedders differ in range, so similarity counts when it stands out: by the share of
	// the way from an ordinary similarity to 1. With a term in common, less will do.
	closeMeaning, fairMeaning = 0.2, 0.1
	// leastOfBest is the share of the best score below which a record only pads the prompt.
	leastOfBest = 0.4
)

// markRelevant finds the contenders that bear on the query. Scores cannot tell,
// since the best of a poor field scores as well as the best of a good one.
func (f *field) markRelevant(shares termShares) {
	for _, c := range f.all {
		standsOut := (c.Similarity - f.scale.ordinary) / (1 - f.scale.ordinary)
		strongTerm := c.keyword >= 0.6 && (c.Similarity == 0 || c.Kind != Line)
		// "Who is Ada?" and "What happened yesterday?" have little topic besides.
		onlyWho := len(shares) == 0 && slices.ContainsFunc(c.people(), func(p Person) bool { return f.query.mentionOf(p, nil) >= 0 })
		onlyWhen := len(shares) <= 3 && f.query.asks && c.added[byDate] >= signals[byDate].weight
		c.relevant = shares.of(c.held) >= enoughTerms || standsOut >= closeMeaning ||
			c.held != 0 && (standsOut >= fairMeaning || strongTerm) || onlyWho || onlyWhen || len(shares) == 0 && strongTerm
	}
}

// aboveFloor keeps the relevant contenders, and the answers to them.
func aboveFloor(ranked []*contender) []*contender {
	ranked = slices.DeleteFunc(ranked, func(c *contender) bool { return !c.relevant && (!c.answers() || !c.previous.relevant) })
	if len(ranked) == 0 {
		return nil
	}
	least := ranked[0].score * leastOfBest
	return slices.DeleteFunc(ranked, func(c *contender) bool { return c.score < least && c.added[byLink] == 0 })
}
