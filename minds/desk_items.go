package minds

import (
	"context"
	"fmt"
	"slices"

	"minds/desk"
	"minds/memory"
)

// DeskItems lists a Mind's follow-ups, runs, requests for approval, rulings and goals.
func (h *Host) DeskItems(ctx context.Context, mind string) ([]Task, error) {
	tasks, err := listTasks(ctx, h.Space(mind))
	if err == nil {
		err = h.Indexer.Flush(ctx, mind)
	}
	if err != nil {
		return nil, err
	}
	standing, err := memory.Collect(ctx, h.Memory.Store, mind, memory.Filter{
		Everything: true, Kinds: []memory.Kind{memory.Ruling, memory.Goal}, Statuses: []memory.Status{memory.Fresh, memory.Durable},
	})
	for _, r := range standing {
		tasks = append(tasks, taskOf(r))
	}
	return tasks, err
}

// AddDeskItem gives a Mind a ruling, goal or follow-up from the operator, for the audience of a room.
func (h *Host) AddDeskItem(ctx context.Context, mind string, kind TaskKind, room, text, when string) (Task, error) {
	found, err := h.FindRoom(ctx, mind, room)
	if err == nil {
		text, err = operatorText(text)
	}
	if err != nil {
		return Task{}, err
	}
	now := h.Now().In(h.Config().Mind(mind).Location())
	record := memory.Record{
		ID: memory.NewID("operator", now.Format("2006-01-02 15:04"), found.ID, string(kind), text, when), Kind: memory.Kind(kind), Status: memory.Durable, Audience: found.Place.Audience,
		Time: now.UTC(), From: memory.Person{Name: operatorName}, Text: text, Salience: 8, Scored: true, Trust: 1, Pinned: true,
	}
	task := taskOf(record)
	task.Room, task.RestsOn = found.ID, []string{record.ID}
	var dated bool
	task.Due, dated = parseWhen(when, now)
	switch {
	case !isTask(record.Kind):
		return task, fmt.Errorf("%w: the kind must be ruling, goal or followup", ErrInvalid)
	case kind == FollowUp && !dated, kind != FollowUp && when != "":
		return task, fmt.Errorf("%w: a followup, and nothing else, takes a time such as 2027-03-05 09:00", ErrInvalid)
	}
	return task, h.changeAgenda(ctx, mind, func(tx *desk.Tx) error {
		if !tx.Get(roomPrefix+found.ID, nil) {
			return fmt.Errorf("%w: %s has never been in the room %s", ErrNotFound, mind, room)
		}
		if memory.Write(tx, memory.Change{Put: []memory.Record{record}}); kind == FollowUp {
			tx.Put(taskPrefix+task.ID, task)
		}
		return nil
	})
}

// The operator's verdicts on a desk item.
const (
	Approve = "approve"
	Refuse  = "refuse"
	Cancel  = "cancel"
)

// SettleDeskItem approves or refuses a change that a Mind asked to make, or cancels any item.
func (h *Host) SettleDeskItem(ctx context.Context, mind, id, verdict string) error {
	items, err := h.DeskItems(ctx, mind)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(items, func(task Task) bool { return hasShortID(task.ID, id) })
	if i < 0 {
		return fmt.Errorf("%w: %s's desk has no item %q", ErrNotFound, mind, id)
	}
	return h.changeAgenda(ctx, mind, func(tx *desk.Tx) error {
		if verdict == Cancel {
			memory.Write(tx, memory.Change{Amend: []memory.Amendment{closeTask(tx, items[i].ID, h.Now())}})
			return nil
		}
		task := get[Task](tx, taskPrefix+items[i].ID)
		if task.Kind != Approval || task.Approved || task.Refused || verdict != Approve && verdict != Refuse {
			return fmt.Errorf("%w: only a request that waits for approval can be approved or refused", ErrInvalid)
		}
		task.Approved, task.Refused = verdict == Approve, verdict == Refuse
		tx.Put(taskPrefix+task.ID, task)
		return nil
	})
}

func (h *Host) changeAgenda(ctx context.Context, mind string, change func(*desk.Tx) error) error {
	if err := h.Space(mind).Update(ctx, change); err != nil {
		return err
	}
	return h.Desk.Signal(ctx, desk.Signal{Space: desk.MindSpace(mind), Topic: topicAgenda})
}
