package matrix

import (
	"context"
	"log/slog"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

const (
	invitePrefix = "invite/"
	// An invitation that is not allowed stays open this long, in case the
	// operator lists its sender. Past either limit it is declined.
	inviteKept     = 7 * 24 * time.Hour
	maxInvitesKept = 200
)

// invite is stored because the homeserver mentions it only once.
type invite struct {
	From id.UserID `json:"from"`
	// Direct is the inviter's claim, where nothing shown of the room belies it.
	Direct bool      `json:"direct,omitempty"`
	Seen   time.Time `json:"seen"`

	tried time.Time
}

func readInvite(self id.UserID, events []*event.Event) invite {
	preview := room{state: newState()}
	for _, evt := range events {
		if evt.StateKey != nil {
			preview.advance(evt)
		}
	}
	return invite{From: preview.members[self].inviter, Direct: preview.Direct && !preview.exposed(), Seen: time.Now()}
}

func (a *account) saveInvites(ctx context.Context, rooms mautrix.RespSyncRooms) error {
	for roomID := range a.invites {
		if rooms.Join[roomID] != nil || rooms.Leave[roomID] != nil {
			if err := a.dropInvite(ctx, roomID); err != nil {
				return err
			}
		}
	}
	for roomID, invited := range rooms.Invite {
		a.invites[roomID] = readInvite(a.user, invited.State.Events)
		if err := a.save(ctx, invitePrefix+string(roomID), a.invites[roomID]); err != nil {
			return err
		}
		if _, welcome := a.judge(roomID, a.invites[roomID]); !welcome {
			slog.Info("a Matrix invitation is left unanswered, since its sender is not under inviters",
				"mind", a.mind, "room", roomID, "from", a.invites[roomID].From)
		}
	}
	return nil
}

func (a *account) dropInvite(ctx context.Context, room id.RoomID) error {
	delete(a.invites, room)
	return a.erase(ctx, invitePrefix+string(room))
}

// judge reports whether an invitation may be accepted, and on what footing.
func (a *account) judge(roomID id.RoomID, inv invite) (note roomNote, welcome bool) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	note = roomNote{Direct: inv.Direct, Guest: !a.mayInvite(inv.From), Earlier: a.notes[roomID].Earlier}
	for _, r := range a.rooms {
		welcome = welcome || r.replacement == roomID
	}
	return note, welcome || a.mayInvite(inv.From) || inv.Direct && a.mayDM(inv.From)
}

func (a *account) answerInvites(ctx context.Context) error {
	for roomID, inv := range a.invites {
		if err := a.answerInvite(ctx, roomID, inv); err != nil {
			return err
		}
	}
	return nil
}

// answerInvite fails only with the desk: a room that cannot be reached holds up no other.
func (a *account) answerInvite(ctx context.Context, roomID id.RoomID, inv invite) (err error) {
	note, welcome := a.judge(roomID, inv)
	expired := time.Since(inv.Seen) > inviteKept
	switch {
	case time.Since(inv.tried) < longPoll:
		return nil
	case welcome:
		if err := a.saveNote(ctx, roomID, note); err != nil {
			return err
		}
		err = a.join(ctx, string(roomID), inv.From.Homeserver())
	case expired || len(a.invites) > maxInvitesKept:
		err = a.leave(ctx, roomID)
	default:
		return nil
	}
	if err != nil {
		slog.Warn("could not answer a Matrix invitation", "mind", a.mind, "room", roomID, "error", err)
	}
	if err == nil || refused(err) || expired {
		return a.dropInvite(ctx, roomID)
	}
	inv.tried = time.Now()
	a.invites[roomID] = inv
	return nil
}
