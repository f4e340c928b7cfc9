package minds

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"strings"
	"time"

	"minds/desk"
	"minds/memory"
)

const (
	reviewInterval = time.Minute
	tidyInterval   = time.Hour
)

// Review has a Mind that this process runs do what has come due now, without waiting for its next look at the clock.
func (h *Host) Review(ctx context.Context, mind string) error {
	m := h.minds.get(mind)
	if m == nil {
		return fmt.Errorf("%w: this process does not run %s", ErrNotFound, mind)
	}
	return m.review(ctx)
}

// review does whatever has come due. It calls no model itself: it leaves cues, which start turns.
func (m *mind) review(ctx context.Context) error {
	m.reviewer.Lock()
	defer m.reviewer.Unlock()
	now := m.now()
	next := now.Add(reviewInterval)
	// If this review fails, the next sweep tries again.
	m.reviewAt.Store(now.Unix())
	tasks, err := listTasks(ctx, m.space)
	if err != nil {
		return err
	}
	var state State
	if _, err := m.space.Load(ctx, stateKey, &state); err != nil {
		return err
	}
	if !state.Paused {
		var problems []error
		for _, task := range tasks {
			if task.Due.After(now) && task.Due.Before(next) {
				next = task.Due
			}
			problems = append(problems, m.pursue(ctx, task, now))
		}
		if !m.host.Passing {
			problems = append(problems, m.followPlan(ctx, now), m.takeInitiative(ctx, now), m.tidy(ctx, now))
		}
		err = errors.Join(problems...)
	}
	m.stopCancelledRuns(tasks)
	if err = errors.Join(err, m.attendAll(ctx)); err == nil {
		m.reviewAt.Store(next.Unix())
	}
	return err
}

func (m *mind) pursue(ctx context.Context, task Task, now time.Time) error {
	switch {
	case task.Kind == FollowUp && !task.Due.IsZero() && !task.Due.After(now):
		return m.commit(ctx, func(tx *desk.Tx) error {
			if tx.Get(taskPrefix+task.ID, nil) {
				memory.Write(tx, memory.Change{Amend: []memory.Amendment{closeTask(tx, task.ID, now)}})
				m.cue(tx, task, "Nobody has spoken. The time has come for what you meant to come back to with "+plainName(task.With)+":", task.Text)
			}
			return nil
		})
	case m.host.Passing:
	case task.Kind == Run:
		m.inBackground(task, m.carryOut)
	case task.Kind == Approval && (task.Approved || task.Refused):
		m.inBackground(task, m.makeChange)
	}
	return nil
}

// cue stages a word from the host to the Mind, in the conversation and under the audience that a task came from.
func (m *mind) cue(tx *desk.Tx, from Task, why, text string) {
	c := getConversation(tx, ConversationName(from.Room, from.Thread))
	c.Connection, c.Room, c.Thread = get[KnownRoom](tx, roomPrefix+from.Room).Connection, from.Room, from.Thread
	now := m.host.Now().UTC()
	c.Cued = now
	c.Lines = append(c.Lines, Line{
		ID: memory.NewID("cue", from.ID), Kind: Cue, Time: now, Text: text, Audience: from.Audience,
		Claim: &Claim{Why: why, Heard: now, Whole: true, RestsOn: from.RestsOn},
	})
	c.save(tx)
}

// tidy deletes expired documents about once an hour, at a minute that differs from Mind to Mind.
func (m *mind) tidy(ctx context.Context, now time.Time) error {
	hash := fnv.New32()
	_, _ = hash.Write([]byte(m.id))
	period := now.Add(time.Duration(hash.Sum32()%3600)*time.Second).Unix() / int64(tidyInterval.Seconds())
	if last := m.tidiedIn.Swap(period); last == 0 || last == period {
		return nil
	}
	docs, err := desk.List[Perishable](ctx, m.space, desk.Range{Prefix: memory.DerivedPrefix})
	if err != nil {
		return err
	}
	return m.commit(ctx, func(tx *desk.Tx) error {
		for _, doc := range docs {
			expired := func(p Perishable) bool { return !p.Expires.IsZero() && p.Expires.Before(now) }
			if !expired(doc.Value) || !expired(get[Perishable](tx, doc.ID)) {
				continue
			}
			if id, ok := strings.CutPrefix(doc.ID, taskPrefix); ok {
				memory.Write(tx, memory.Change{Amend: []memory.Amendment{closeTask(tx, id, now)}})
			}
			tx.Delete(doc.ID)
		}
		return nil
	})
}
