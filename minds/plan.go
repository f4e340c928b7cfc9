package minds

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/memory"
	"minds/model"
)

//go:embed prompts/plan.md
var planManual string

const (
	planKey = memory.DerivedPrefix + "plan"
	// plansPerDay bounds a day's plan and its revisions together.
	plansPerDay  = 3
	maxPlanSteps = 8
	// stepPatience is how late a step may still be acted on.
	stepPatience = time.Hour
)

// Plan is what a Mind means to do today, made for the audience of one room.
type Plan struct {
	memory.Derived
	Date     string            `json:"date"`
	Audience audience.Audience `json:"audience"`
	Steps    []Step            `json:"steps"`
	// Made counts today's plans. Unsettled asks for another, since something important has happened.
	Made      int  `json:"made"`
	Unsettled bool `json:"unsettled,omitempty"`
}

// Step is one part of a Plan.
type Step struct {
	At    time.Time `json:"at"`
	Doing string    `json:"doing"`
	// Share is set until the Mind has been prompted to mention the step.
	Share bool `json:"share,omitempty"`
}

func (p Plan) text(zone *time.Location) string {
	text := ""
	for _, step := range p.Steps {
		text += step.At.In(zone).Format("15:04 ") + step.Doing + "\n"
	}
	return text
}

func (p Plan) current(now time.Time) (Step, bool) {
	for _, step := range slices.Backward(p.Steps) {
		if !step.At.After(now) {
			return step, true
		}
	}
	return Step{}, false
}

func (p Plan) next(now time.Time) (Step, bool) {
	for _, step := range p.Steps {
		if step.At.After(now) {
			return step, true
		}
	}
	return Step{}, false
}

// unsettlePlan reacts only to the plan's own audience, so that a revision gives away nothing said elsewhere.
func unsettlePlan(tx *desk.Tx, by audience.Audience) {
	if plan := get[Plan](tx, planKey); plan.Audience == by && plan.Made < plansPerDay {
		plan.Unsettled = true
		tx.Put(planKey, plan)
	}
}

// followPlan makes or revises today's plan, and cues the Mind when a step is due.
func (m *mind) followPlan(ctx context.Context, now time.Time) error {
	settings := m.settings()
	if settings.Plan == "" || settings.Quiet(now) {
		return nil
	}
	var remake bool
	err := m.commit(ctx, func(tx *desk.Tx) error {
		plan, room := get[Plan](tx, planKey), get[KnownRoom](tx, roomPrefix+settings.Plan)
		if remake = plan.Date != now.Format(time.DateOnly) || plan.Unsettled || plan.Audience != room.Place.Audience; remake {
			remake = room.ID != ""
			return nil
		}
		for i, step := range plan.Steps {
			if !step.Share || step.At.After(now) {
				continue
			}
			plan.Steps[i].Share = false
			tx.Put(planKey, plan)
			if now.Sub(step.At) < stepPatience {
				from := Task{ID: plan.Date + strconv.Itoa(plan.Made) + " " + strconv.Itoa(i), Audience: plan.Audience, Room: room.ID, RestsOn: plan.RestsOn}
				m.cue(tx, from, "Nobody has spoken. Your day has come to this, and you may mention it or stay silent:", step.Doing)
			}
		}
		return nil
	})
	if err == nil && remake {
		m.jobs.kick(planKey, func(<-chan struct{}) {
			m.running.note(m.open, m.makePlan(m.open, settings.Plan), "background work is held up", "mind", m.id)
		})
	}
	return err
}

type plannedDay struct {
	Steps []struct {
		At    string `json:"at"`
		Doing string `json:"doing"`
		Share bool   `json:"share,omitempty"`
	} `json:"steps"`
}

func (m *mind) makePlan(ctx context.Context, room string) error {
	if a, err := m.host.allowance(ctx, m.id, nil); err != nil || a.near() {
		return err
	}
	e := m.newErrand("plan")
	var old Plan
	if _, err := m.space.Load(ctx, planKey, &old); err != nil {
		return err
	}
	if err := e.enter(ctx, room, "", ""); err != nil {
		return err
	}
	plan := Plan{Date: e.now.Format(time.DateOnly), Audience: e.place.Audience, Made: 1}
	if old.Date == plan.Date && old.Audience == plan.Audience {
		if !old.Unsettled {
			return nil
		}
		plan.Made, e.read = old.Made+1, old.RestsOn
	} else {
		old = Plan{}
	}
	e.tools = nil
	day, err := reason[plannedDay](ctx, e, e.planRequest(ctx, old))
	// A day whose plan cannot be read goes without one, and costs no more calls.
	if err != nil && !hopeless(err) {
		return errors.Join(err, e.chargeAlone(ctx))
	}
	if step, ok := old.current(e.now); ok {
		plan.Steps = append(plan.Steps, Step{At: step.At, Doing: step.Doing})
	}
	for _, step := range day.Steps[:min(len(day.Steps), maxPlanSteps)] {
		if at, ok := parseWhen(plan.Date+" "+step.At, e.now); ok && step.Doing != "" {
			plan.Steps = append(plan.Steps, Step{At: at, Doing: model.Clip(model.Inline(step.Doing), 60), Share: step.Share && at.After(e.now)})
		}
	}
	slices.SortStableFunc(plan.Steps, func(a, b Step) int { return a.At.Compare(b.At) })
	return errors.Join(err, m.commit(ctx, func(tx *desk.Tx) error {
		if e.close(tx); memory.Guard(tx, e.epoch, e.read) == nil {
			plan.RestsOn = e.echo(tx, memory.NewID("plan", e.now.String()), plan.text(e.now.Location()))
			tx.Put(planKey, plan)
		}
		return nil
	}))
}

func (e *errand) planRequest(ctx context.Context, old Plan) model.Request {
	tokens := min(maxRecallTokens, e.promptTokens()/4)
	cue := memory.Cue{View: e.view, Now: e.now, Batch: []memory.Utterance{{Text: "plans and goals for today: " + e.persona.Topics()}}}
	// Without memory, the day is planned from the persona alone.
	recalled, _ := e.recollect(ctx, cue, tokens)
	hits := slices.Concat(recalled.Recent, recalled.Semantic)
	for _, hit := range hits {
		e.read = append(e.read, hit.ID)
	}
	earlier := old.text(e.now.Location())
	if earlier != "" {
		earlier = "Something important has happened since you planned this:\n" + model.Quote(earlier)
	}
	return model.Request{
		System: paragraphs(e.persona.Steady("", e.promptTokens()/3), planManual),
		Messages: []model.Message{{Role: model.User, Text: paragraphs(
			section("What you recall", newNames(e.person(), nil).renderMemories(hits, e.now.Location(), tokens)),
			earlier, "It is "+e.now.Format(longTime)+".",
		)}},
		Schema: model.SchemaFor[plannedDay]("plan"),
	}
}
