package maintenance

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"minds/audience"
	"minds/memory"
)

const (
	scoredKey  = "sleep/scored"
	scoreBatch = 40
	// glanceTokens is as much of a line as its score depends on.
	glanceTokens = 100
)

// passedOver counts the unscored records before a time that are not worth a
// call. While the store has just that many there, they need not be read again.
type passedOver struct {
	Before time.Time `json:"before"`
	Count  int       `json:"count"`
}

type scores struct {
	Scores scoreList `json:"scores"`
}

type scoreList []struct {
	Line     int      `json:"line"`
	Salience salience `json:"salience"`
}

func (scoreList) Bounds() (low, high int) { return 0, scoreBatch }

// worthScoring leaves out lines heard live, since what mattered in them is in
// the notes of their turn, and a message that is for no Mind must cost no call.
func worthScoring(r *memory.Record) bool {
	return r.Audience.Kind() != audience.None && (r.Kind == memory.Note || r.Origin != "" && r.Salience > 1)
}

// score gives a real salience to what has only a heuristic one. It takes at
// most half of the budget that is left, so a large import cannot starve dreaming.
func (p *pass) score(ctx context.Context) error {
	limit := (p.run.Usage.Tokens() + p.settings.Sleep.Tokens) / 2
	filter := memory.Filter{Everything: true, Unscored: true, Kinds: []memory.Kind{memory.Line, memory.Note}, Statuses: []memory.Status{memory.Durable}}
	known, err := p.stillPassedOver(ctx, filter)
	if err != nil {
		return err
	}
	filter.Since = known.Before
	next := passedOver{p.run.Started, known.Count}
	batches := map[audience.Audience][]*memory.Record{}
	for r, err := range memory.Walk(ctx, p.host.Memory.Store, p.mind, filter) {
		if err != nil {
			return err
		}
		if !worthScoring(&r) {
			if r.Time.Before(next.Before) {
				next.Count++
			}
		} else if batches[r.Audience] = append(batches[r.Audience], &r); len(batches[r.Audience]) == scoreBatch {
			if err := p.scoreAll(ctx, batches[r.Audience], limit); err != nil {
				return err
			}
			delete(batches, r.Audience)
		}
	}
	for _, a := range slices.Sorted(maps.Keys(batches)) {
		if err := p.scoreAll(ctx, batches[a], limit); err != nil {
			return err
		}
	}
	if p.run.DryRun || next.Count == known.Count {
		return nil
	}
	return p.space.Save(ctx, scoredKey, next)
}

// stillPassedOver is zero if something has been imported or forgotten since the count.
func (p *pass) stillPassedOver(ctx context.Context, filter memory.Filter) (passedOver, error) {
	var known passedOver
	if found, err := p.space.Load(ctx, scoredKey, &known); err != nil || !found {
		return passedOver{}, err
	}
	filter.Before = known.Before
	if count, err := p.host.Memory.Store.Count(ctx, p.mind, filter); err != nil || count != known.Count {
		return passedOver{}, err
	}
	return known, nil
}

func (p *pass) scoreAll(ctx context.Context, batch []*memory.Record, limit int) error {
	for i, r := range batch {
		if p.records[r.ID] == nil {
			p.records[r.ID] = r
		}
		batch[i] = p.records[r.ID]
	}
	for len(batch) > 0 {
		if p.run.Usage.Tokens() > limit {
			return errSpent
		}
		c, err := p.newCall("score", false)
		if err != nil {
			return err
		}
		c.longest = min(c.longest, glanceTokens)
		c.title("Lines")
		c.list(c.fitting(batch, c.left))
		if err := settle(ctx, p, c, func(answer scores) error { return p.applyScores(c, answer) }); err != nil {
			return err
		}
		batch = batch[len(c.shown):]
	}
	return nil
}

func (p *pass) applyScores(c *call, answer scores) error {
	var lines []int
	for _, s := range answer.Scores {
		lines = append(lines, s.Line)
	}
	scored, err := c.cited(lines...)
	if err != nil {
		return err
	} else if len(scored) == 0 {
		return invalid("it scores nothing")
	}
	for _, s := range answer.Scores {
		c.shown[s.Line-1].Salience, c.shown[s.Line-1].Scored = int(s.Salience), true
	}
	bySalience := map[int][]*memory.Record{}
	for _, r := range scored {
		bySalience[r.Salience] = append(bySalience[r.Salience], r)
	}
	for _, value := range slices.Sorted(maps.Keys(bySalience)) {
		p.report(Change{Action: Scored, Audience: scored[0].Audience, Detail: fmt.Sprint("salience ", value), Touched: items(bySalience[value]...)})
	}
	return nil
}
