package matrix

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"minds/audience"
	"minds/bridges"
)

const (
	pageSize = 100
	// maxMissedEvents bounds what is caught up on in one room.
	maxMissedEvents = 10_000
	// invitedAnswerable is how long a message waits for a Mind that has only been invited.
	invitedAnswerable = 24 * time.Hour
)

// timeline is one room's share of a batch.
type timeline struct {
	room *room
	mautrix.SyncTimeline
}

// said is the circumstances of an event: all of its Delivery that does not depend on its content.
type said struct {
	Delivery bridges.Delivery `json:"delivery"`
	Room     id.RoomID        `json:"room"`
	// Session names the key that an encrypted event waits for.
	Session id.SessionID `json:"session,omitempty"`

	event *event.Event
}

// readTimeline delivers a room's new events, in order.
func (a *account) readTimeline(ctx context.Context, t timeline) error {
	events, err := a.fillGap(ctx, t)
	if err != nil {
		return fmt.Errorf("catch up on %s: %w", t.room.id, err)
	}
	for _, s := range a.replay(t.room, events) {
		if err := a.hear(ctx, s); err != nil {
			return err
		}
	}
	if len(events) == 0 || a.rooms[t.room.id] == nil {
		return nil
	}
	if _, current := a.announced[t.room.id]; current {
		return nil
	}
	return a.announceRoom(ctx, t.room)
}

// fillGap returns the timeline with what the homeserver left out before it:
// everything since the cursor and, in a room just entered, since the invitation.
func (a *account) fillGap(ctx context.Context, t timeline) ([]*event.Event, error) {
	if !t.Limited || t.PrevBatch == "" {
		return t.Events, nil
	}
	var missed []*event.Event
	var err error
	if a.cursor.Token != "" {
		if missed, err = a.earlier(ctx, t, a.cursor.Token, maxMissedEvents); err != nil {
			return nil, err
		}
		if len(missed) >= maxMissedEvents {
			slog.Warn("too much was missed in a Matrix room, so the oldest is skipped", "mind", a.mind, "room", t.room.id)
		}
	}
	events := slices.Concat(missed, t.Events)
	if first := slices.IndexFunc(events, a.ownMembership); first >= 0 && membership(events[first].Unsigned.PrevContent) == event.MembershipInvite {
		missed, err = a.earlier(ctx, t, "", len(missed)+pageSize)
		events = slices.Concat(missed, t.Events)
	}
	return events, err
}

// earlier returns about limit events from before the timeline, oldest first, back to a token at most.
func (a *account) earlier(ctx context.Context, t timeline, until string, limit int) (events []*event.Event, err error) {
	for from := t.PrevBatch; from != "" && len(events) < limit; {
		page, err := a.client.Messages(ctx, t.room.id, from, until, mautrix.DirectionBackward, nil, pageSize)
		if refused(err) {
			break // the Mind has been removed since
		}
		if err != nil {
			return nil, err
		}
		if events = append(events, page.Chunk...); page.End == from {
			break
		}
		from = page.End
	}
	slices.Reverse(events)
	return events, nil
}

func (a *account) ownMembership(evt *event.Event) bool {
	return evt.Type.Type == event.StateMember.Type && evt.GetStateKey() == string(a.user)
}

// replay walks back from the room's present state, undoing each change, to
// find the circumstances of each event. It drops those that the Mind may not hear.
func (a *account) replay(r *room, events []*event.Event) (heard []said) {
	for len(events) > 0 && events[0].StateKey != nil {
		events = events[1:] // nothing was said before these, so they need no undoing
	}
	a.mu.RLock()
	defer a.mu.RUnlock()
	then, copied, known := r.state, false, true
	_, seated := then.members[a.user]
	var described *bridges.Room
	for _, evt := range slices.Backward(events) {
		if evt.StateKey != nil {
			if !copied {
				then, copied = then.clone(), true
			}
			known, described = then.undo(evt) && known, nil
			if _, present := then.members[a.user]; !present {
				seated = false
			}
			continue
		}
		if !a.mayHear(r, then, evt) {
			continue
		}
		if described == nil {
			if described = new(a.describe(r, then)); !known {
				described.Place = audience.Place{Audience: closedAudience(r, state{})}
			}
		}
		evt.RoomID = r.id
		heard = append(heard, said{Room: r.id, event: evt, Delivery: bridges.Delivery{
			Event: string(evt.ID), Room: *described, Sender: a.person(evt.Sender, then), Time: time.UnixMilli(evt.Timestamp).UTC(),
			ContextOnly: !seated || a.backlog(evt, then), Late: !known,
		}})
	}
	slices.Reverse(heard)
	return heard
}

// mayHear lets every redaction through, so that nobody's words outlast their deletion.
func (a *account) mayHear(r *room, then state, evt *event.Event) bool {
	if evt.Type.Type == event.EventRedaction.Type {
		return true
	}
	if _, private := then.onlyCompanion(a.user); r.Guest && (!private || evt.Sender != a.user && !a.mayDM(evt.Sender)) {
		return false
	}
	return a.admits(evt.Sender)
}

// backlog reports whether an event is too old to answer. Its age is the
// homeserver's figure, so the two clocks need not agree.
func (a *account) backlog(evt *event.Event, then state) bool {
	age := time.Duration(evt.Unsigned.Age) * time.Millisecond
	if age == 0 {
		age = time.Since(time.UnixMilli(evt.Timestamp))
	}
	if !then.members[a.user].joined {
		return age > invitedAnswerable
	}
	return a.cursor.Token == "" && age > a.received.Sub(a.cursor.Began)
}
