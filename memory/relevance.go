package memory

import "slices"

const (
	// enoughTerms is the share of a query's terms that makes a record relevant by itself.
	enoughTerms = 0.3
	// Embedders differ in range, so similarity counts when it stands out: by the share of
	// the way from the search's base similarity to 1. With a term in common, less will do.
	closeMeaning, fairMeaning = 0.22, 0.1
	// leastOfBest is the share of the best score below which a record only pads the prompt.
	leastOfBest = 0.45
)

// markRelevant finds the contenders that bear on the query. Scores cannot tell,
// since the best of a poor field scores as well as the best of a good one.
func (f *field) markRelevant(rarity termShares) {
	base := max(0, f.scale.baseSimilarity)
	for _, c := range f.all {
		standsOut := (c.Similarity - base) / (1 - base)
		sharesTerm := c.held != 0
		c.relevant = rarity.of(c.held) >= enoughTerms || standsOut >= closeMeaning ||
			sharesTerm && (standsOut >= fairMeaning || c.Similarity == 0 && c.keyword >= 0.7) ||
			len(rarity) == 0 && c.added[bySpeaker] > 0 || c.added[byDate] >= signals[byDate].weight && len(rarity) <= 2
	}
}

// aboveFloor keeps the relevant contenders, and the lines that follow them.
func aboveFloor(ranked []*contender) []*contender {
	ranked = slices.DeleteFunc(ranked, func(c *contender) bool {
		return !c.relevant && (c.previous == nil || !c.previous.relevant || !c.previous.asks())
	})
	if len(ranked) == 0 {
		return nil
	}
	least := ranked[0].score * leastOfBest
	return slices.DeleteFunc(ranked, func(c *contender) bool { return c.score < least && c.added[byLink] == 0 })
}
