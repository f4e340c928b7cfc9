package matrix

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

const (
	notePrefix     = "room/"
	rejoinInterval = time.Minute
)

// roomNote is what must be remembered about a room because its state does not say.
type roomNote struct {
	// Direct says that the room was made as a DM.
	Direct bool `json:"direct,omitempty"`
	// Guest says that the operator did not put the Mind here. It stays only
	// while the room is between it and one person.
	Guest bool `json:"guest,omitempty"`
	// Earlier are the rooms that this one replaced, oldest first.
	Earlier []id.RoomID `json:"earlier,omitempty"`
}

// annotate updates the rooms' notes from a batch. The caller holds mu.
func (a *account) annotate(batch *mautrix.RespSync, timelines []timeline) {
	for _, evt := range batch.AccountData.Events {
		for _, rooms := range *lenient[event.DirectChatsEventContent](evt) {
			for _, roomID := range rooms {
				if r := a.rooms[roomID]; r != nil && !r.Direct {
					r.Direct, r.stale = true, true
				}
			}
		}
	}
	for _, t := range timelines {
		// The invitation to a DM that the Mind opens may come a batch after the room.
		r := t.room
		stored, known := a.notes[r.id]
		if _, private := r.onlyCompanion(a.user); r.Direct && !stored.Direct && (private || !known) && slices.Contains(r.creators, a.user) {
			r.Guest, r.stale = true, true
		}
	}
	for _, r := range a.rooms {
		// Both rooms must name each other: anyone can claim a predecessor.
		if old := a.rooms[r.predecessor]; old != nil && old.replacement == r.id && len(r.Earlier) == 0 {
			r.roomNote = roomNote{Direct: r.Direct || old.Direct, Guest: r.Guest && old.Guest, Earlier: append(slices.Clone(old.Earlier), old.id)}
			r.stale = true
		}
	}
}

// successor returns the room that replaced another, or nil. The caller holds mu or owns the account.
func (a *account) successor(old id.RoomID) (latest *room) {
	for _, r := range a.rooms {
		if slices.Contains(r.Earlier, old) && (latest == nil || len(r.Earlier) > len(latest.Earlier)) {
			latest = r
		}
	}
	return latest
}

// saveNotes stores the notes that changed, and the batch's invitations.
func (a *account) saveNotes(ctx context.Context, batch *mautrix.RespSync) error {
	for _, r := range a.rooms {
		if stored, known := a.notes[r.id]; !known || !reflect.DeepEqual(stored, r.roomNote) {
			if err := a.saveNote(ctx, r.id, r.roomNote); err != nil {
				return err
			}
		}
	}
	return a.saveInvites(ctx, batch.Rooms)
}

func (a *account) saveNote(ctx context.Context, room id.RoomID, note roomNote) error {
	a.notes[room] = note
	return a.save(ctx, notePrefix+string(room), note)
}

// settleSeats joins and leaves rooms, once a batch's messages have been delivered.
func (a *account) settleSeats(ctx context.Context, timelines []timeline) error {
	for _, t := range timelines {
		if a.rooms[t.room.id] == nil && a.successor(t.room.id) == nil {
			if err := a.announceRoom(ctx, t.room); err != nil {
				return err
			}
			delete(a.announced, t.room.id)
		}
	}
	if err := a.joinConfigured(ctx); err != nil {
		return err
	}
	for _, r := range a.rooms {
		if err := a.reconsider(ctx, r); err != nil {
			return err
		}
	}
	return a.announce(ctx)
}

// reconsider follows an upgrade, and leaves a room that the Mind should no longer be in.
func (a *account) reconsider(ctx context.Context, r *room) error {
	_, private := r.onlyCompanion(a.user)
	if a.successor(r.id) != nil || r.Guest && !private {
		slog.Info("leaving a Matrix room that was replaced or is no longer a DM", "mind", a.mind, "room", r.id)
		return a.leave(ctx, r.id)
	}
	if r.replacement == "" || r.followed || r.Guest || a.rooms[r.replacement] != nil {
		return nil
	}
	// The Mind is a guest there until the room proves to be the successor. If
	// it is invite-only, this fails and the invitation is awaited.
	r.followed = true
	if err := a.saveNote(ctx, r.replacement, roomNote{Guest: true}); err != nil {
		return err
	}
	if err := a.join(ctx, string(r.replacement), r.upgrader.Homeserver()); err != nil {
		slog.Info("could not yet follow an upgraded Matrix room", "mind", a.mind, "room", r.replacement, "error", err)
	}
	return nil
}

// joinConfigured enters the rooms named in the settings: all of them when the
// account connects, and later those that could not be entered before.
func (a *account) joinConfigured(ctx context.Context) error {
	if time.Since(a.lastJoined) < rejoinInterval {
		return nil
	}
	a.lastJoined = time.Now()
	for _, name := range a.config.Rooms {
		if a.caughtUp && a.unjoined[name] == nil {
			continue
		}
		roomID, via, err := a.resolve(ctx, name)
		if err == nil && a.rooms[roomID] == nil && a.successor(roomID) == nil {
			if err := a.saveNote(ctx, roomID, roomNote{Earlier: a.notes[roomID].Earlier}); err != nil {
				return err
			}
			err = a.join(ctx, string(roomID), via...)
		}
		delete(a.unjoined, name)
		if err != nil {
			a.unjoined[name] = fmt.Errorf("cannot join %s, so check its address or invite %s: %w", name, a.user, err)
		}
	}
	return nil
}

// resolve returns the id of a room given by address or id, and servers that are in it.
func (a *account) resolve(ctx context.Context, name string) (id.RoomID, []string, error) {
	if !strings.HasPrefix(name, "#") {
		return id.RoomID(name), nil, nil
	}
	found, err := a.client.ResolveAlias(ctx, id.RoomAlias(name))
	if err != nil {
		return "", nil, err
	}
	return found.RoomID, found.Servers, nil
}

func (a *account) join(ctx context.Context, room string, via ...string) error {
	_, err := a.client.JoinRoom(ctx, room, &mautrix.ReqJoinRoom{Via: via})
	return err
}

func (a *account) leave(ctx context.Context, room id.RoomID) error {
	if _, err := a.client.LeaveRoom(ctx, room); err != nil && !refused(err) {
		return fmt.Errorf("leave %s: %w", room, err)
	}
	return nil
}
