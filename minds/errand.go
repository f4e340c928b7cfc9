package minds

import (
	"context"
	"fmt"
	"slices"
	"time"

	"minds/audience"
	"minds/bridges"
	"minds/config"
	"minds/desk"
	"minds/memory"
	"minds/minds/tools"
	"minds/model"
	"minds/persona"
)

const (
	// At wrapUpAt of the context a Mind is told to finish, and at stopAt it is made to.
	wrapUpAt = 0.6
	stopAt   = 0.8
)

// errand is one piece of a Mind's work with a model, for one audience: a turn, a run or a plan.
type errand struct {
	*mind
	kind string
	// work identifies it, and is the same if it is begun again after a crash.
	work string
	// parts identify each of the things that it answers, which may later be taken up apart.
	parts  []string
	now    time.Time
	epoch  memory.Epoch
	room   KnownRoom
	thread string
	place  audience.Place
	view   audience.View
	// people are those whose budgets pay for it.
	people []string
	// unkept is set if one of them has opted out, so that nothing of it is stored.
	unkept bool
	// sources are the records that it follows from, and read those that it has seen besides.
	sources, read []string

	persona       *persona.Persona
	chat          model.Chat
	contextTokens int
	tools         []tools.Tool
	// steps is how many rounds of tool calls it may make, and tokens, if set, what it may spend.
	steps, tokens int

	usage    model.Usage
	uses     []ToolUse
	thoughts notes
	// requests are the changes that it has asked the operator to approve.
	requests []Task
	// changed is set once it has made or asked for its one change.
	changed bool
	// heardFromOutside is set once a tool has brought in text from elsewhere.
	heardFromOutside bool
}

func (m *mind) newErrand(kind string) *errand {
	return &errand{mind: m, kind: kind, now: m.now()}
}

// enter readies an errand that no message began, for text of some audience in a room.
func (e *errand) enter(ctx context.Context, room, thread string, within audience.Audience) error {
	err := e.space.Update(ctx, func(tx *desk.Tx) error {
		e.epoch, e.room = memory.CurrentEpoch(tx), get[KnownRoom](tx, roomPrefix+room)
		return nil
	})
	if err != nil {
		return err
	}
	if e.thread, e.place = thread, e.room.Place; within != "" && within != e.place.Audience {
		e.place = audience.Place{Audience: within}
	}
	if e.view, err = e.host.View(ctx, e.place); err != nil {
		return err
	}
	return e.equip(ctx)
}

// equip gives the errand its persona, model and tools, as they now stand.
func (e *errand) equip(ctx context.Context) (err error) {
	if e.persona, err = e.host.Personas.Get(e.id); err != nil {
		return err
	}
	if e.chat, e.contextTokens, err = e.host.Model(e.settings().Model); err != nil {
		return err
	}
	e.tools, e.steps = e.toolsHere(ctx)
	return nil
}

// person is the Mind as this errand's persona names it.
func (e *errand) person() bridges.Person {
	if e.persona == nil {
		return e.mind.person()
	}
	return bridges.Person{ID: bridges.MindID(e.id), Name: e.persona.Name, Mind: e.id}
}

func (e *errand) replyTokens() int { return min(maxReplyTokens, e.contextTokens/4) }

// promptTokens is what the first prompt may take. With tools, it leaves room for what they return.
func (e *errand) promptTokens() int {
	tokens := e.contextTokens - e.replyTokens()
	if len(e.tools) > 0 {
		tokens = max(e.contextTokens/2-toolTokens(e.tools), e.contextTokens/3)
	}
	return tokens - schemaTokens
}

// context lists what the errand has read, once each.
func (e *errand) context() []string { return slices.Compact(slices.Sorted(slices.Values(e.read))) }

// reason asks the model for a T. The answer is what ends the loop, so work that
// needs no tool is one call.
func reason[T any](ctx context.Context, e *errand, req model.Request) (T, error) {
	req.MaxTokens, req.Think = e.replyTokens(), e.settings().Thinking == config.ThinkNative
	first := req.Messages
	for _, tool := range e.tools {
		req.Tools = append(req.Tools, tool.Tool)
	}
	for step, warned := 1, false; ; step++ {
		answer, response, err := model.Ask[T](ctx, e.chat, req)
		e.host.ledger.count(e.id, e.people, response.Usage)
		e.usage.Add(response.Usage)
		if err != nil || len(response.Calls) == 0 {
			return answer, err
		}
		if len(req.Tools) == 0 {
			return answer, fmt.Errorf("%w: it called a tool when none was offered", model.ErrMalformed)
		}
		room := int(stopAt*float64(e.contextTokens)) - requestTokens(req) - toolTokens(e.tools)
		results, final, err := e.callTools(ctx, response.Calls, room)
		if err != nil {
			return answer, err
		}
		req.Messages = slices.Concat(req.Messages, []model.Message{response.Message}, results)
		full := float64(requestTokens(req)+toolTokens(e.tools)) / float64(e.contextTokens)
		switch {
		case final || step >= e.steps || full >= stopAt || e.outOfTokens(ctx):
			// Told as plain text, the steps so far need no tools declared beside them.
			req.Tools, req.Messages = nil, append(slices.Clone(first), model.Message{Role: model.User, Text: e.recap(first)})
		case full >= wrapUpAt && !warned:
			warned = true
			req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "You are running out of room. Wrap up now."})
		}
	}
}

func (e *errand) outOfTokens(ctx context.Context) bool {
	a, err := e.host.allowance(ctx, e.id, e.people)
	return err != nil || a.spent != "" || e.tokens > 0 && weight(e.usage) >= e.tokens
}

func (e *errand) recap(prompt []model.Message) string {
	each := (e.contextTokens*7/10 - schemaTokens - requestTokens(model.Request{Messages: prompt})) / 2 / max(1, len(e.uses))
	text := "# What you have done so far"
	for _, use := range e.uses {
		text += "\nYou called " + model.Inline(use.Tool+" "+model.Clip(use.Arguments, 100)) + ", which gave:\n" + model.Quote(model.Clip(use.Result, max(each, 30)))
	}
	return text + "\n\nYou can use no more tools. Give your answer now."
}

func requestTokens(req model.Request) int {
	tokens := model.EstimateTokens(req.System)
	for _, m := range req.Messages {
		tokens += model.EstimateTokens(m.Text)
		for _, call := range m.Calls {
			tokens += model.EstimateTokens(string(call.Arguments))
		}
	}
	return tokens
}

func toolTokens(all []tools.Tool) int {
	tokens := 0
	for _, tool := range all {
		tokens += model.EstimateTokens(tool.Name + tool.Description + string(tool.Parameters))
	}
	return tokens
}

func (e *errand) charge(tx *desk.Tx) {
	e.host.Charge(tx, Expense{Kind: e.kind, Room: e.room.ID, People: e.people, Usage: e.usage})
}

// chargeAlone records the usage of work that came to nothing.
func (e *errand) chargeAlone(ctx context.Context) error {
	return e.commit(ctx, func(tx *desk.Tx) error {
		e.charge(tx)
		return nil
	})
}

// close stages what every finished errand commits.
func (e *errand) close(tx *desk.Tx) {
	e.charge(tx)
	if len(e.tools) > 0 {
		for _, key := range prefixed(effectPrefix, e.parts) {
			tx.Delete(key)
		}
	}
}
