//go:build goolm

package e2ee

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto"
	"maunium.net/go/mautrix/crypto/olm"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// Receive takes in a batch's keys and device changes. Once it returns nil they
// are stored, and repeating the batch is harmless.
func (d *Device) Receive(ctx context.Context, batch *mautrix.RespSync) error {
	return d.use(ctx, func() error {
		for _, user := range slices.Concat(batch.DeviceLists.Changed, batch.DeviceLists.Left) {
			rooms, _ := d.shared.FindSharedRooms(ctx, user)
			for _, room := range rooms {
				delete(d.shared, room)
			}
		}
		for _, evt := range batch.ToDevice.Events {
			d.handle(ctx, evt)
		}
		for key, user := range d.wedged {
			d.machine.UnwedgeDevice(ctx, user, key)
		}
		clear(d.wedged)
		d.machine.MarkOlmHashSavePoint(ctx)
		d.replenish(ctx, batch.DeviceOTKCount.SignedCurve25519)
		return nil
	})
}

func (d *Device) handle(ctx context.Context, evt *event.Event) {
	defer func() {
		if recover() != nil {
			slog.Error("skipping a Matrix key message that cannot be read", "from", evt.Sender)
		}
	}()
	evt.Type.Class = event.ToDeviceEventType
	if evt.Content.ParseRaw(evt.Type) != nil {
		return
	}
	switch content := evt.Content.Parsed.(type) {
	case *event.EncryptedEventContent:
		d.machine.HandleEncryptedEvent(ctx, evt)
	case *event.RoomKeyRequestEventContent:
		d.machine.HandleRoomKeyRequest(ctx, evt.Sender, content)
	}
}

// replenish tops up the one-time keys with which others start sessions.
func (d *Device) replenish(ctx context.Context, left int) {
	if left >= int(d.machine.GetAccount().Internal.MaxNumberOfOneTimeKeys()/2) {
		return
	}
	err := d.machine.ShareKeys(ctx, left)
	if failure := (mautrix.HTTPError{}); errors.As(err, &failure) && failure.IsStatus(400) {
		// After a restore, the homeserver holds later keys under the same ids.
		err = d.machine.RepairOneTimeKeys(ctx)
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("could not publish Matrix one-time keys", "user", d.machine.Client.UserID, "error", err)
	}
}

// Decrypt opens an event whose RoomID is set. An error other than ErrNoKey and
// ErrUnreadable is the desk's.
func (d *Device) Decrypt(ctx context.Context, evt *event.Event) (plain *event.Event, err error) {
	evt.Type.Class = event.MessageEventType
	if evt.Content.Parsed == nil && evt.Content.ParseRaw(evt.Type) != nil {
		return nil, fmt.Errorf("%w: %s is malformed", ErrUnreadable, evt.ID)
	}
	err = d.use(ctx, func() error {
		session, _ := d.store.GetGroupSession(ctx, evt.RoomID, evt.Content.AsEncrypted().SessionID)
		if session != nil && session.SourceUser != evt.Sender {
			return fmt.Errorf("%w: the key to %s did not come from its sender", ErrUnreadable, evt.ID)
		}
		plain, err = d.machine.DecryptMegolmEvent(ctx, evt)
		switch {
		case errors.Is(err, crypto.ErrNoSessionFound), errors.Is(err, olm.ErrUnknownMessageIndex):
			return ErrNoKey
		case err != nil: // the cause may quote the message
			return fmt.Errorf("%w: %s is damaged or replayed", ErrUnreadable, evt.ID)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return plain, nil
}

// HasKey reports whether a room key has come.
func (d *Device) HasKey(ctx context.Context, room id.RoomID, session id.SessionID) (has bool, err error) {
	err = d.use(ctx, func() error {
		key, err := d.store.GetGroupSession(ctx, room, session)
		has = key != nil
		return err
	})
	return has && err == nil, err
}

// RequestKey asks the sender's devices for the key to an event that Decrypt could not open. Few clients answer.
func (d *Device) RequestKey(ctx context.Context, evt *event.Event) {
	content := evt.Content.AsEncrypted()
	err := d.use(ctx, func() error {
		return d.machine.SendRoomKeyRequest(ctx, evt.RoomID, content.SenderKey, content.SessionID, "", map[id.UserID][]id.DeviceID{evt.Sender: {"*"}})
	})
	if err != nil {
		slog.Debug("could not ask for a Matrix room key", "event", evt.ID, "error", err)
	}
}

// Encrypt seals an event for a room, under a new key if its readers or their devices have changed.
func (d *Device) Encrypt(ctx context.Context, room Room, kind event.Type, content any) (sealed *event.EncryptedEventContent, err error) {
	err = d.use(ctx, func() error {
		last, shared := d.shared[room.ID]
		session, _ := d.store.GetOutboundGroupSession(ctx, room.ID)
		if !shared || session == nil || session.Expired() || last.History != room.History || !maps.Equal(last.Joined, room.Joined) {
			if err := d.rotate(ctx, room); err != nil {
				delete(d.shared, room.ID)
				return fmt.Errorf("share a room key: %w", err)
			}
		}
		sealed, err = d.machine.EncryptMegolmEvent(ctx, room.ID, kind, content)
		return err
	})
	return sealed, err
}

// rotate shares a new key with the devices that the readers have now.
func (d *Device) rotate(ctx context.Context, room Room) error {
	d.shared[room.ID] = room
	delete(d.store.OutGroupSessions, room.ID)
	for user := range room.Joined {
		delete(d.store.Devices, user)
	}
	return d.machine.ShareGroupSession(ctx, room.ID, slices.Collect(maps.Keys(room.Joined)))
}

// sharedRooms has each room as it stood when its present key was shared. It is the machine's crypto.StateStore.
type sharedRooms map[id.RoomID]Room

func (sharedRooms) IsEncrypted(context.Context, id.RoomID) (bool, error) { return true, nil }

func (s sharedRooms) GetEncryptionEvent(_ context.Context, room id.RoomID) (*event.EncryptionEventContent, error) {
	return new(s[room].Rotation), nil
}

func (s sharedRooms) GetHistoryVisibility(_ context.Context, room id.RoomID) (*event.HistoryVisibilityEventContent, error) {
	return &event.HistoryVisibilityEventContent{HistoryVisibility: s[room].History}, nil
}

func (s sharedRooms) FindSharedRooms(_ context.Context, user id.UserID) (rooms []id.RoomID, _ error) {
	for _, room := range s {
		if _, reads := room.Joined[user]; reads {
			rooms = append(rooms, room.ID)
		}
	}
	return rooms, nil
}
