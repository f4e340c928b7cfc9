package minds

import (
	"context"
	_ "embed"
	"errors"
	"slices"

	"minds/desk"
	"minds/memory"
	"minds/minds/tools"
	"minds/model"
)

//go:embed prompts/run.md
var runManual string

const (
	// A run has runStepFactor times a turn's steps, within the host's limit, and runTokens to spend.
	runStepFactor = 4
	runTokens     = 200_000
	// maxStarts ends a run that is interrupted again and again.
	maxStarts = 3
)

// canRun reports whether the Mind has any tool here that a background run could use.
func (e *errand) canRun() bool {
	return slices.ContainsFunc(e.tools, func(t tools.Tool) bool { return t.Name != "think" })
}

// startRun is only for what someone asked, so that one run's report cannot start the next.
func (t *turn) startRun(tx *desk.Tx, record memory.Record, steps int) {
	running := slices.DeleteFunc(t.tasksHere(), func(task Task) bool { return task.Kind != Run })
	if !t.canRun() || t.onlyCues() || len(running) >= maxRunsHere {
		return
	}
	task := t.newTask(Run, record.ID, record.Text)
	task.Steps, task.With = steps, record.From.Name
	t.putTask(tx, task)
}

// inBackground works on a task until it is done or leaves the desk. If it fails, the next review starts it again.
func (m *mind) inBackground(task Task, work func(context.Context, Task) error) {
	if m.runs.get(task.ID) != nil {
		return
	}
	ctx, cancel := context.WithCancel(m.open)
	m.runs.put(task.ID, &background{id: task.ID, cancel: cancel})
	m.jobs.kick(taskPrefix+task.ID, func(<-chan struct{}) {
		defer m.runs.remove(task.ID)
		defer cancel()
		m.running.note(ctx, work(ctx, task), "background work is held up", "mind", m.id)
		m.attend(ConversationName(task.Room, task.Thread))
	})
}

type background struct {
	id     string
	cancel context.CancelFunc
}

func (m *mind) stopCancelledRuns(onDesk []Task) {
	for _, b := range m.runs.all() {
		if !slices.ContainsFunc(onDesk, func(task Task) bool { return task.ID == b.id }) {
			b.cancel()
		}
	}
}

// begin counts a start, and returns the task as it then stands, which is zero if it has left the desk.
func (e *errand) begin(ctx context.Context, task Task) (Task, error) {
	e.work, e.parts, e.people, e.sources = task.ID, []string{task.ID}, task.People, task.RestsOn
	if err := e.enter(ctx, task.Room, task.Thread, task.Audience); err != nil {
		return Task{}, err
	}
	return e.countStart(ctx, task.ID, 1)
}

func (e *errand) countStart(ctx context.Context, id string, count int) (task Task, err error) {
	err = e.commit(ctx, func(tx *desk.Tx) error {
		if task = get[Task](tx, taskPrefix+id); task.ID != "" {
			task.Starts += count
			tx.Put(taskPrefix+id, task)
		}
		return nil
	})
	return task, err
}

// report takes a task off the desk and tells the Mind how it went, where it began.
func (e *errand) report(task Task, why, text string) error {
	err := e.commit(e.finishing, func(tx *desk.Tx) error {
		if e.close(tx); !tx.Get(taskPrefix+task.ID, nil) {
			return nil
		}
		tx.Delete(taskPrefix + task.ID)
		for _, request := range e.requests {
			e.putTask(tx, request)
		}
		task.RestsOn = e.echo(tx, memory.NewID("report", task.ID), text)
		e.cue(tx, task, why, text)
		return memory.Guard(tx, e.epoch, slices.Concat(e.sources, e.read))
	})
	if err != nil {
		return errors.Join(err, e.chargeAlone(e.finishing))
	}
	return nil
}

type runReport struct {
	Report string `json:"report"`
}

// carryOut does a run with the tools and view of the conversation that it came from, and no more.
func (m *mind) carryOut(ctx context.Context, task Task) error {
	e := m.newErrand("run")
	if a, err := m.host.allowance(ctx, m.id, task.People); err != nil || a.spent != "" {
		return err
	}
	task, err := e.begin(ctx, task)
	if err != nil || task.ID == "" {
		return err
	}
	const failed = "Nobody has spoken. You could not finish this task, so say so:"
	if task.Starts > maxStarts {
		return e.report(task, failed, task.Text)
	}
	e.steps, e.tokens = narrow(min(maxSteps, runStepFactor*e.steps), task.Steps), runTokens/task.Starts
	answer, err := reason[runReport](ctx, e, model.Request{
		System:   paragraphs(e.persona.Steady("", e.promptTokens()/3), runManual),
		Messages: []model.Message{{Role: model.User, Text: "It is " + e.now.Format(longTime) + ". Your task:\n" + model.Quote(task.Text)}},
		Schema:   model.SchemaFor[runReport]("report"),
	})
	switch {
	case err == nil:
		return e.report(task, "Nobody has spoken. You have finished a task in the background, so tell them what came of it:",
			task.Text+"\n\n"+model.Clip(answer.Report, maxResultTokens))
	case hopeless(err):
		return e.report(task, failed, task.Text)
	case e.usage.Calls == 0:
		// Waiting for the model is no start.
		_, undo := e.countStart(e.finishing, task.ID, -1)
		return errors.Join(err, undo)
	}
	return errors.Join(err, e.chargeAlone(e.finishing))
}

// makeChange makes a change that the operator has ruled on. It is counted as
// begun before the call, and never begun twice.
func (m *mind) makeChange(ctx context.Context, task Task) error {
	e := m.newErrand("run")
	task, err := e.begin(ctx, task)
	if err != nil || task.ID == "" {
		return err
	}
	asked := task.Text + " " + string(task.Arguments)
	tool := slices.IndexFunc(e.tools, func(t tools.Tool) bool { return t.Name == task.Text })
	switch {
	case task.Refused:
		return e.report(task, "Nobody has spoken. The operator did not approve this, so it was not done:", asked)
	case task.Starts > 1:
		return e.report(task, "Nobody has spoken. This was interrupted, and it is not known whether it took effect:", asked)
	case tool < 0:
		return e.report(task, "Nobody has spoken. This was approved, but the tool is not available, so it was not done:", asked)
	}
	result, err := e.tools[tool].Call(e.finishing, task.Arguments)
	if err != nil {
		result = "It failed: " + err.Error()
	}
	return e.report(task, "Nobody has spoken. The operator approved this, and here is how it went:", asked+"\n\n"+model.Clip(result, maxResultTokens))
}
