package memory

import "slices"

// scoreScale brings one search's scores to between 0 and 1, whatever the embedder's range.
type scoreScale struct {
	topKeyword, topSimilarity float64
	// baseSimilarity counts as 0, and ordinary is what an unrelated record reaches.
	baseSimilarity, ordinary float64
}

// scaleOf takes as its base the least similarity that was good enough to be returned.
func scaleOf(found []Candidate, limit int) scoreScale {
	s := scoreScale{ordinary: 0.1}
	var similarities []float64
	for i := range found {
		s.topKeyword = max(s.topKeyword, found[i].Keyword)
		if found[i].Similarity != 0 {
			similarities = append(similarities, found[i].Similarity)
		}
	}
	n := len(similarities)
	if n == 0 {
		return s
	}
	slices.Sort(similarities)
	s.topSimilarity, s.baseSimilarity = similarities[n-1], similarities[max(0, n-max(limit, 1))]
	if n < 10 { // So few give no range to go by.
		s.baseSimilarity = min(s.baseSimilarity, s.topSimilarity-0.2)
	}
	if n >= limit {
		s.ordinary = min(max(s.ordinary, s.baseSimilarity), 0.95)
	} else if n > 2 { // These are all that there are, and most will be unrelated.
		s.ordinary = min(max(s.ordinary, similarities[(n-1)*2/5]), 0.95)
	}
	return s
}

func (s scoreScale) keyword(c *Candidate) float64 { return min(1, c.Keyword/max(s.topKeyword, 1e-9)) }

func (s scoreScale) meaning(c *Candidate) float64 {
	if c.Similarity == 0 {
		return 0
	}
	return min(1, max(0, c.Similarity-s.baseSimilarity)/max(s.topSimilarity-s.baseSimilarity, 0.02))
}
