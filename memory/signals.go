package memory

// signal is one reason for a record's score.
type signal int

const (
	byKeyword signal = iota
	byMeaning
	byAnswer
	byNeighbours
	byTerms
	byStretch
	byCrowding
	bySpeaker
	byDate
	byTimeWords
	byTelling
	bySalience
	byRecency
	byPin
	byLink
	byHistory
	signalCount
)

// signals gives each its name in Hit.Why, and its weight. docs/recall.md says what each adds.
var signals = [signalCount]struct {
	name   string
	weight float64
}{
	byKeyword:    {"keyword", 0.5},
	byMeaning:    {"meaning", 0.9},
	byAnswer:     {"answer", 1.1},
	byNeighbours: {"neighbours", 0.5},
	byTerms:      {"terms", 1.1},
	byStretch:    {"stretch", 1.3},
	byCrowding:   {"crowding", -0.1},
	bySpeaker:    {"speaker", 1.3},
	byDate:       {"date", 2.2},
	byTimeWords:  {"time", 1},
	byTelling:    {"telling", 0.35},
	bySalience:   {"salience", 1.5},
	byRecency:    {"recency", 0.3},
	byPin:        {"pinned", 1},
	byLink:       {"link", 3},
	byHistory:    {"history", -1},
}

func (c *contender) add(s signal, strength float64) {
	c.added[s] += signals[s].weight * strength
	c.score += signals[s].weight * strength
}

// weigh scores every contender.
func (f *field) weigh() {
	named := f.weighSpeakers()
	shares := f.findTerms(named)
	for _, c := range f.all {
		c.add(byKeyword, c.keyword)
		c.add(byMeaning, c.meaning)
		c.add(byDate, f.query.period.nearness(c.Time))
		c.weighNeighbours(shares)
		c.weighWording(f.query)
		c.weighStanding(f.cue.Now)
	}
	f.weighStretches(shares)
	f.markRelevant(shares)
	f.weighLinks()
	f.weighHistory()
}

// explained turns the first k contenders into hits.
func explained(ranked []*contender, k int) []Hit {
	hits := make([]Hit, min(k, len(ranked)))
	for i, c := range ranked[:len(hits)] {
		hits[i] = Hit{Record: c.Record, Score: c.score, Why: map[string]float64{}}
		for s, added := range c.added {
			if added != 0 {
				hits[i].Why[signals[s].name] = added
			}
		}
	}
	return hits
}
