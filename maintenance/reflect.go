package maintenance

import (
	"context"
	"slices"

	"minds/audience"
	"minds/memory"
)

const (
	// reflectAfter is the salience that an audience's new notes must add up to more than.
	reflectAfter   = 150
	ponderedNotes  = 40
	perQuestion    = 8
	questionTokens = 40
	insightTokens  = 80
)

type questions struct {
	Questions few[string] `json:"questions"`
}

type insights struct {
	Insights few[struct {
		Evidence numbers  `json:"evidence"`
		Text     string   `json:"text"`
		Salience salience `json:"salience"`
	}] `json:"insights"`
}

// reflect draws insights wherever enough has happened since the last time.
func (p *pass) reflect(ctx context.Context) error {
	recent := p.where(func(r *memory.Record) bool {
		return r.Kind == memory.Note && p.evident(r) && r.Time.After(p.marks[r.Audience].Reflected)
	})
	for _, notes := range byAudience(recent) {
		total := 0
		for _, r := range notes {
			total += r.Salience
		}
		if total > reflectAfter {
			if err := p.reflectOn(ctx, notes); err != nil {
				return err
			}
		}
	}
	return nil
}

// evident is true of what an insight may rest on.
func (p *pass) evident(r *memory.Record) bool { return r.Status == memory.Durable && !p.doubtful(r) }

func (p *pass) reflectOn(ctx context.Context, notes []*memory.Record) error {
	within, newest := notes[0].Audience, notes[len(notes)-1].Time
	slices.SortFunc(notes, weightiestFirst)
	asked, pondered, err := p.ponder(ctx, notes)
	if len(asked) == 0 {
		return err
	}
	evidence, err := p.gather(ctx, within, asked)
	if err != nil {
		return err
	}
	c, err := p.newCall("reflect", true)
	if err != nil {
		return err
	}
	c.title("Your questions")
	for _, question := range asked {
		c.quote(question)
	}
	// The weightiest news is evidence too, in case the questions found little.
	for _, r := range notes[:min(len(notes), perQuestion)] {
		if !slices.Contains(evidence, r) {
			evidence = append(evidence, r)
		}
	}
	c.title("What you recall")
	c.listBest(evidence, len(evidence))
	return settle(ctx, p, c, func(answer insights) error {
		if err := p.takeInsights(c, answer, slices.Concat(c.shown, pondered)); err != nil {
			return err
		}
		p.mark(within, func(m *marks) { m.Reflected = newest })
		return nil
	})
}

// ponder returns the focal questions, and the notes that they came from.
func (p *pass) ponder(ctx context.Context, notes []*memory.Record) (asked []string, pondered []*memory.Record, err error) {
	c, err := p.newCall("ponder", true)
	if err != nil {
		return nil, nil, err
	}
	c.title("What you have noted lately")
	c.listBest(notes, ponderedNotes)
	err = settle(ctx, p, c, func(answer questions) error {
		for _, question := range answer.Questions {
			if question = written(question, questionTokens); question != "" {
				asked = append(asked, question)
			}
		}
		if len(asked) == 0 {
			return invalid("it asks no question")
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return asked, c.shown, nil
}

// gather recalls for each question, and lists each one's best before any one's second.
func (p *pass) gather(ctx context.Context, within audience.Audience, asked []string) ([]*memory.Record, error) {
	var places [perQuestion][]*memory.Record
	seen := map[string]bool{}
	for _, question := range asked {
		hits, err := p.host.Memory.Search(ctx, p.mind, memory.Cue{
			View: audience.View{within}, Kinds: []memory.Kind{memory.Note, memory.Insight},
			Batch: []memory.Utterance{{Text: question}}, Now: p.now(),
		}, perQuestion)
		if err != nil {
			return nil, err
		}
		for i, hit := range hits {
			if r := p.current(hit.ID); r != nil && r.Audience == within && p.evident(r) && !seen[r.ID] {
				places[i], seen[r.ID] = append(places[i], r), true
			}
		}
	}
	return slices.Concat(places[:]...), nil
}

// takeInsights trusts each no further than the least trusted thing that the model saw, cited or not.
func (p *pass) takeInsights(c *call, answer insights, seen []*memory.Record) error {
	var drawn []*memory.Record
	for _, insight := range answer.Insights {
		evidence, err := c.cited(insight.Evidence...)
		text := written(insight.Text, insightTokens)
		if err != nil {
			return err
		} else if len(evidence) == 0 || text == "" {
			return invalid("an insight lacks text or evidence")
		}
		named := slices.DeleteFunc(subjects(evidence), func(who memory.Person) bool {
			return who.ID != p.self().ID && !memory.Mentions(text, who.Name)
		})
		drawn = append(drawn, &memory.Record{
			ID: p.newID(), Kind: memory.Insight, Status: memory.Durable, Audience: evidence[0].Audience, Time: p.now(),
			From: p.self(), About: named, Text: text, Salience: int(insight.Salience), Scored: true, Trust: leastTrust(seen...),
			Sources: idsOf(evidence), Context: distinct(idsOf(lenders(text, evidence, seen))), Links: idsOf(evidence[:min(len(evidence), maxLinks)]),
		})
	}
	for _, r := range drawn {
		known := p.where(func(old *memory.Record) bool {
			return old.Kind == memory.Insight && old.Audience == r.Audience && inForce(old) && memory.SameWords(old.Text, r.Text)
		})
		if len(known) == 0 {
			p.create(r)
			p.report(Change{Action: Reflected, Audience: r.Audience, Added: items(r), Touched: items(p.held(r.Sources)...)})
		}
	}
	return nil
}
