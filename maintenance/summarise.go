package maintenance

import (
	"context"
	"errors"
	"log/slog"

	"minds/desk"
	"minds/memory"
	"minds/minds"
	"minds/model"
)

const (
	// worthSummarising is the fewest tokens of talk that are worth a call.
	worthSummarising = 300
	summaryTokens    = 280
	summaryLines     = 200
)

// rolling is one step of a conversation's summary.
type rolling struct {
	Conversation string        `json:"conversation"`
	Old          minds.Summary `json:"old"`
	New          minds.Summary `json:"new"`
}

type summary struct {
	Summary string `json:"summary"`
}

// Summarise implements minds.Sleep.
func (s *Sleep) Summarise(ctx context.Context, space desk.Space, conversation string, prepared func()) {
	mind, _ := desk.MindOf(space.Name)
	p := s.newPass(mind, space, Options{})
	p.expense, p.draft = summaryExpense, newDraft()
	err := p.summariseAlone(ctx, conversation, prepared)
	if err != nil && ctx.Err() == nil && !isAny(err, memory.ErrForgotten, errStale, errSpent) {
		slog.Warn("a conversation was not summarised", "mind", mind, "cause", err)
	}
}

// summariseAlone is outside any run, so it leaves nothing in the journal.
func (p *pass) summariseAlone(ctx context.Context, conversation string, prepared func()) (err error) {
	if p.persona, err = p.host.Personas.Get(p.mind); err != nil {
		return err
	}
	if err := p.catchUp(ctx); err != nil {
		return err
	}
	c, step, err := p.summaryCall(ctx, conversation)
	if c == nil {
		return err
	}
	prepared()
	refusal, err := ask(ctx, p, c, step.take)
	if refusal != nil || err != nil {
		return errors.Join(refusal, err)
	}
	if _, err := p.checkStillTrue(ctx); err != nil {
		return err
	}
	return p.space.Update(ctx, func(tx *desk.Tx) error {
		minds.ReplaceSummary(tx, conversation, step.Old, step.New)
		return p.guard(tx)
	})
}

func (p *pass) summariseAll(ctx context.Context) error {
	conversations, err := minds.Conversations(ctx, p.space)
	if err != nil {
		return err
	}
	for _, name := range conversations {
		c, step, err := p.summaryCall(ctx, name)
		if c != nil {
			err = settle(ctx, p, c, func(answer summary) error {
				err := step.take(answer)
				if err == nil {
					id := p.newID()
					p.passages[id] = passage{Perishable: restingOn(name), Summary: step}
					p.report(Change{Action: Summarised, Audience: step.New.Audience, Added: []Item{{id, step.New.Text}}})
				}
				return err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func restingOn(ids ...string) minds.Perishable {
	return minds.Perishable{RestsOn: ids}
}

// summaryCall is nil unless enough talk has left the window. Of more than one
// call can hold it takes the newest, since older lines are still found by recall.
func (p *pass) summaryCall(ctx context.Context, name string) (*call, *rolling, error) {
	conversation, err := minds.LoadConversation(ctx, p.space, name)
	filter, soFar, ok := conversation.Unsummarised()
	if err != nil || !ok {
		return nil, nil, err
	}
	filter.Statuses = []memory.Status{memory.Durable}
	found, err := p.host.Memory.Store.List(ctx, p.mind, filter, memory.Page{Limit: summaryLines, NewestFirst: true})
	var lines []*memory.Record
	tokens, spoke := 0, false
	for _, l := range found {
		if filter.View.Sees(l.Audience) {
			lines, tokens = append(lines, &l), tokens+model.EstimateTokens(l.Text)
			spoke = spoke || l.From.ID == p.self().ID && l.Origin == ""
		}
	}
	// Talk that the Mind only overheard costs no call, until it joins in.
	if err != nil || tokens < worthSummarising || !spoke && p.expense == passExpense {
		return nil, nil, err
	}
	c, err := p.newCall("summarise", false)
	if err != nil {
		return nil, nil, err
	}
	if soFar != "" {
		c.title("The summary so far")
		c.quote(soFar)
	}
	c.title("What was said next")
	c.listBest(lines, summaryLines)
	// They join the draft to be watched, since an edit keeps a line's id and so escapes memory.Guard.
	for _, l := range c.shown {
		p.records[l.ID] = l
	}
	return c, &rolling{name, conversation.Summary, minds.Summary{Audience: lines[0].Audience, Through: lines[0].Time}}, nil
}

func (r *rolling) take(answer summary) error {
	if r.New.Text = written(answer.Summary, summaryTokens); r.New.Text == "" {
		return invalid("the summary is empty")
	}
	return nil
}
