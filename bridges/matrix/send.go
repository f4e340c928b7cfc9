package matrix

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"minds/bridges"
	"minds/bridges/matrix/e2ee"
)

const (
	// clockSkew is how far before an attempt Find looks, since the homeserver's clock stamps events.
	clockSkew = time.Hour
	// newRoomGrace bounds the wait for a DM just opened to come through the sync.
	newRoomGrace = time.Minute
)

// Send implements bridges.Bridge.
func (b *Bridge) Send(ctx context.Context, p bridges.Part) (string, error) {
	a, r, err := b.destination(p.Reply)
	if err == nil && r == nil {
		r, err = a.openDM(ctx, recipient(p.Reply))
	}
	var sent id.EventID
	if err == nil {
		sent, err = a.post(ctx, r, p)
	}
	if refused(err) {
		err = fmt.Errorf("%w: %w", bridges.ErrUndeliverable, err)
	}
	return string(sent), err
}

// Find implements bridges.Bridge.
func (b *Bridge) Find(ctx context.Context, p bridges.Part) (string, error) {
	a, r, err := b.destination(p.Reply)
	if r == nil {
		return "", err
	}
	own := &mautrix.FilterPart{Senders: []id.UserID{a.user}}
	earliest := p.Attempted.Add(-clockSkew).UnixMilli()
	for from := ""; ; {
		page, err := a.client.Messages(ctx, r.id, from, "", mautrix.DirectionBackward, own, pageSize)
		if err != nil {
			return "", fmt.Errorf("search %s: %w", r.id, err)
		}
		for _, evt := range page.Chunk {
			if field[string](&evt.Content, partField) == partID(p) || evt.Unsigned.TransactionID == partID(p) {
				return string(evt.ID), nil
			}
			if evt.Timestamp < earliest {
				return "", nil
			}
		}
		if page.End == "" || page.End == from {
			return "", nil
		}
		from = page.End
	}
}

func recipient(r bridges.Reply) id.UserID { return id.UserID(strings.TrimPrefix(r.OnlyFor, network)) }

// destination finds where a reply goes. The room is nil if that is a DM yet to be opened.
func (b *Bridge) destination(reply bridges.Reply) (*account, *room, error) {
	if reply.OnlyFor == "" {
		return b.seat(reply.Mind, reply.Room)
	}
	if !strings.HasPrefix(reply.OnlyFor, network) {
		return nil, nil, fmt.Errorf("%w: %s is not on Matrix", bridges.ErrUndeliverable, reply.OnlyFor)
	}
	a, err := b.account(reply.Mind)
	if err != nil {
		return nil, nil, err
	}
	a.mu.RLock()
	defer a.mu.RUnlock()
	person := recipient(reply)
	if r := a.rooms[id.RoomID(strings.TrimPrefix(reply.Room, network))]; r != nil && a.isDMWith(r, person) {
		return a, r, nil
	}
	return a, a.dmWith(person), nil
}

func (a *account) isDMWith(r *room, person id.UserID) bool {
	partner, ok := a.dmPartner(r, r.state)
	return ok && partner == person && r.replacement == ""
}

// dmWith picks the same DM each time, preferring one that the person has joined. The caller holds mu.
func (a *account) dmWith(person id.UserID) (best *room) {
	for _, r := range a.rooms {
		if !a.isDMWith(r, person) || r.encrypted && a.device == nil {
			continue
		}
		joined := r.members[person].joined
		if best == nil || joined && !best.members[person].joined || joined == best.members[person].joined && r.id < best.id {
			best = r
		}
	}
	return best
}

// openDM makes a DM, encrypted if both sides have keys.
func (a *account) openDM(ctx context.Context, person id.UserID) (r *room, err error) {
	a.opening.Lock()
	defer a.opening.Unlock()
	opened := func() bool {
		r = a.dmWith(person)
		return r != nil
	}
	if a.await(ctx, 0, opened) {
		return r, nil
	}
	request := &mautrix.ReqCreateRoom{Preset: "trusted_private_chat", IsDirect: true, Invite: []id.UserID{person}}
	if a.device != nil {
		keys, err := a.client.QueryKeys(ctx, &mautrix.ReqQueryKeys{DeviceKeys: mautrix.DeviceKeysRequest{person: {}}})
		if err != nil {
			return nil, fmt.Errorf("look up devices: %w", err)
		}
		if len(keys.DeviceKeys[person]) > 0 || len(keys.Failures) > 0 {
			request.InitialState = []*event.Event{{
				Type: event.StateEncryption, Content: event.Content{Parsed: &event.EncryptionEventContent{Algorithm: id.AlgorithmMegolmV1}},
			}}
		}
	}
	if _, err := a.client.CreateRoom(ctx, request); err != nil {
		return nil, fmt.Errorf("open a DM: %w", err)
	}
	if !a.await(ctx, newRoomGrace, opened) {
		return nil, errors.New("matrix: the new DM has not appeared yet")
	}
	return r, nil
}

func (a *account) post(ctx context.Context, r *room, p bridges.Part) (id.EventID, error) {
	a.mu.RLock()
	kind, content := a.compose(p, r)
	readers := r.readers()
	a.mu.RUnlock()
	var err error
	switch {
	case readers == nil:
		err = a.confirmUnencrypted(ctx, r.id)
	case a.device == nil:
		err = fmt.Errorf("%w: %s is encrypted, and %w", bridges.ErrUndeliverable, r.id, a.noDevice)
	default:
		content, err = a.device.Encrypt(ctx, *readers, kind, content)
		kind = event.EventEncrypted
	}
	if err != nil {
		return "", err
	}
	marked := &event.Content{Parsed: content, Raw: map[string]any{partField: partID(p)}}
	sent, err := a.client.SendMessageEvent(ctx, r.id, kind, marked, mautrix.ReqSendEvent{TransactionID: partID(p)})
	if err != nil {
		return "", fmt.Errorf("post in %s: %w", r.id, err)
	}
	return sent.EventID, nil
}

// confirmUnencrypted asks the homeserver, since the sync may lag behind someone turning encryption on.
func (a *account) confirmUnencrypted(ctx context.Context, room id.RoomID) error {
	err := a.client.StateEvent(ctx, room, event.StateEncryption, "", &struct{}{})
	if errors.Is(err, mautrix.MNotFound) {
		return nil
	}
	if err == nil {
		err = errors.New("encryption has just been turned on")
	}
	return fmt.Errorf("post in %s: %w", room, err)
}

// readers says who gets the keys to an encrypted room, and is nil for any other.
func (r *room) readers() *e2ee.Room {
	if !r.encrypted {
		return nil
	}
	readers := &e2ee.Room{ID: r.id, Rotation: r.rotation, History: r.history, Joined: map[id.UserID]bool{}}
	for user, m := range r.members {
		if m.joined || r.history != event.HistoryVisibilityJoined {
			readers.Joined[user] = m.joined
		}
	}
	return readers
}
