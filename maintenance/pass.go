package maintenance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"minds/bridges"
	"minds/config"
	"minds/desk"
	"minds/memory"
	"minds/model"
	"minds/persona"
)

const (
	// maxAttempts bounds how often a pass starts over because memory changed under it.
	maxAttempts = 4
	maxProblems = 10
)

// pass is one run of maintenance for one Mind.
type pass struct {
	*Sleep
	draft
	mind     string
	space    desk.Space
	settings config.Mind
	persona  *persona.Persona
	force    bool
	// expense is the kind of work that its calls are charged to.
	expense string

	run     Run
	applied []Change
	commits int
	// made counts the ids that it has given out.
	made int
	// answered counts usable answers, and refusals the unusable ones since the last of those.
	answered, refusals int
	// cause is what stopped it early, if anything did.
	cause error
	// wake ends deep sleep, once that has begun.
	wake func()
}

func (s *Sleep) newPass(mind string, space desk.Space, o Options) *pass {
	now := s.host.Now().UTC()
	return &pass{
		Sleep: s, mind: mind, space: space, settings: s.host.Config().Mind(mind), force: o.Force, expense: passExpense,
		run: Run{ID: runID(now), DryRun: o.DryRun, Started: now, Outcome: Running},
	}
}

// perform returns an error only if the pass could not begin, or its end could not be recorded.
func (p *pass) perform(ctx context.Context) (Report, error) {
	var err error
	if p.persona, err = p.host.Personas.Get(p.mind); err != nil {
		return Report{}, err
	}
	defer func() {
		if p.wake != nil {
			p.wake()
		}
	}()
	for range maxAttempts {
		if p.run.DryRun {
			// It has stored nothing, so each attempt does all the work again.
			p.applied, p.run.Notes, p.run.Counts = nil, 0, nil
		}
		if p.cause = p.steps(ctx); !isAny(p.cause, errStale, memory.ErrForgotten) {
			break
		}
	}
	p.conclude(ctx)
	return Report{p.run, append([]Change{}, p.applied...)}, p.record(ctx)
}

// steps is the pass. Each commits as it goes, and finds its work from what is
// stored, so a pass that stops anywhere is taken up by the next.
func (p *pass) steps(ctx context.Context) error {
	if err := p.load(ctx); err != nil {
		return err
	}
	var spent error
	for _, step := range []func(context.Context) error{
		p.distil, p.score, p.summariseAll, // compacting
		p.reflect, p.profile, p.crystallise, // dreaming
	} {
		switch err := step(ctx); {
		case errors.Is(err, errSpent):
			spent = err
		case errors.Is(err, errNoProgress) && p.answered > 0:
			// A model that fails at one kind of work may still manage the next.
			p.refusals = 0
		case err != nil:
			return err
		}
	}
	if p.answered == 0 && p.refusals > 0 {
		return errNoProgress
	}
	if err := p.tidy(ctx); err != nil {
		return err
	}
	return spent
}

func (p *pass) conclude(ctx context.Context) {
	p.run.Ended = p.host.Now().UTC()
	spent := errors.Is(p.cause, errSpent)
	if p.cause != nil && ctx.Err() == nil && (!spent || p.answered == 0) {
		p.run.Problems = append(p.run.Problems, p.cause.Error())
	}
	switch changed := len(p.applied) > 0; {
	case p.cause != nil && ctx.Err() != nil:
		p.run.Outcome = Interrupted
	case len(p.run.Problems) > 0 && changed:
		p.run.Outcome = Partial
	case len(p.run.Problems) > 0:
		p.run.Outcome = Failed
	case spent:
		p.run.Outcome = Unfinished
	case changed || p.answered > 0:
		p.run.Outcome = Done
	default:
		p.run.Outcome = Idle
	}
}

// record writes the run's end, even when the host is stopping.
func (p *pass) record(ctx context.Context) error {
	if p.run.DryRun || p.run.Outcome == Idle {
		return nil
	}
	ctx, cancel := lastWords(ctx)
	defer cancel()
	err := p.space.Update(ctx, func(tx *desk.Tx) error {
		tx.Put(runPrefix+p.run.ID, p.run)
		changeBedtime(tx, func(b *bedtime) { b.Stirred = p.run.Ended })
		return nil
	})
	if err != nil {
		return fmt.Errorf("record the pass: %w", err)
	}
	return trimJournal(ctx, p.space, p.run.Ended)
}

// lastWords is for a small write that should be made although ctx may have ended.
func lastWords(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
}

func (p *pass) complain(step string, err error) {
	if problem := step + ": " + err.Error(); len(p.run.Problems) < maxProblems && !slices.Contains(p.run.Problems, problem) {
		p.run.Problems = append(p.run.Problems, problem)
	}
}

func (p *pass) now() time.Time { return p.host.Now().UTC() }

func (p *pass) self() memory.Person {
	return memory.Person{ID: bridges.MindID(p.mind), Name: p.persona.Name}
}

func (p *pass) newID() string {
	p.made++
	return memory.NewID("sleep", p.mind, p.run.ID, strconv.Itoa(p.made))
}

// written is a model's text as it is stored.
func written(text string, tokens int) string { return model.Clip(model.Inline(text), tokens) }
