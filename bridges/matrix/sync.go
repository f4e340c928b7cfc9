package matrix

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"minds/bridges"
)

const (
	longPoll = 25 * time.Second
	// pollGrace is how long after that a silent connection counts as lost.
	pollGrace = 20 * time.Second
	// othersGrace bounds the wait at start-up for other accounts' public rooms.
	othersGrace = 5 * time.Second

	syncFilter = `{"presence":{"not_types":["*"]},"account_data":{"types":["m.direct"]},` +
		`"room":{"ephemeral":{"not_types":["*"]},"account_data":{"not_types":["*"]},"timeline":{"limit":50}}}`
)

// listen syncs until something fails.
func (a *account) listen(ctx context.Context) error {
	for {
		batch, err := a.nextBatch(ctx)
		if err != nil {
			return err
		}
		if err := a.absorb(ctx, batch); err != nil {
			return err
		}
		a.caughtUp = true
		a.report(a.mind, a.troubles())
	}
}

// nextBatch waits for the homeserver, and meanwhile acts on what other accounts learn.
func (a *account) nextBatch(ctx context.Context) (batch *mautrix.RespSync, err error) {
	request := mautrix.ReqSync{Since: a.cursor.Token, FilterID: syncFilter, Timeout: int(longPoll.Milliseconds())}
	patience := longPoll + pollGrace
	if !a.caughtUp {
		// A sync with full state returns at once. The odd time-out keeps Synapse
		// from answering with what it cached for an earlier attempt.
		request.FullState, request.Timeout, patience = true, rand.N(request.Timeout), a.client.Client.Timeout
	}
	pollCtx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	done := make(chan error, 1)
	var response *mautrix.RespSync
	go func() {
		var err error
		response, err = a.client.FullSyncRequest(pollCtx, request)
		done <- err
	}()
	for {
		select {
		case err := <-done:
			if err != nil {
				return nil, fmt.Errorf("sync: %w", err)
			}
			a.received = time.Now()
			return response, nil
		case <-a.stirred:
			if err := a.announce(ctx); err != nil {
				return nil, err
			}
		}
	}
}

// absorb handles one batch. The cursor moves last, so a failure repeats the batch.
func (a *account) absorb(ctx context.Context, batch *mautrix.RespSync) error {
	if a.device != nil {
		if err := a.device.Receive(ctx, batch); err != nil {
			return fmt.Errorf("receive keys: %w", err)
		}
	}
	timelines := a.updateRooms(batch)
	if !a.caughtUp {
		a.await(ctx, othersGrace, a.everyoneTried)
	}
	if err := a.saveNotes(ctx, batch); err != nil {
		return err
	}
	if err := a.retryWaiting(ctx, !a.caughtUp || len(batch.ToDevice.Events) > 0); err != nil {
		return err
	}
	for _, t := range timelines {
		if err := a.readTimeline(ctx, t); err != nil {
			return err
		}
	}
	if err := a.settleSeats(ctx, timelines); err != nil {
		return err
	}
	a.cursor.Token = batch.NextBatch
	if a.caughtUp && batch.Rooms.IsZero() && len(batch.ToDevice.Events) == 0 {
		return nil
	}
	return a.save(ctx, "cursor", a.cursor)
}

// updateRooms brings every room to its present state, and returns what is to be read.
func (a *account) updateRooms(batch *mautrix.RespSync) (timelines []timeline) {
	a.mu.Lock()
	defer a.mu.Unlock()
	update := func(roomID id.RoomID, before []*event.Event, events mautrix.SyncTimeline) {
		r := a.rooms[roomID]
		if r == nil {
			r = &room{id: roomID, state: newState(), roomNote: a.notes[roomID], stale: true}
			a.rooms[roomID] = r
			a.viewChanged(roomID)
		}
		for _, evt := range slices.Concat(before, events.Events) {
			if evt.StateKey == nil {
				continue
			}
			user := id.UserID(*evt.StateKey)
			joined := r.members[user].joined
			r.advance(evt)
			if r.stale = true; r.open && r.members[user].joined != joined {
				a.moved(r, user)
			}
		}
		timelines = append(timelines, timeline{r, events})
	}
	for _, roomID := range slices.Sorted(maps.Keys(batch.Rooms.Join)) {
		update(roomID, batch.Rooms.Join[roomID].State.Events, batch.Rooms.Join[roomID].Timeline)
	}
	for roomID, left := range batch.Rooms.Leave {
		if _, known := a.notes[roomID]; known {
			update(roomID, left.State.Events, left.Timeline)
			a.dropRoom(roomID)
		}
	}
	for roomID := range batch.Rooms.Invite {
		a.dropRoom(roomID) // removed and invited again since the last batch
	}
	a.connected[a.mind] = a
	a.annotate(batch, timelines)
	news := false
	for _, r := range a.rooms {
		news = a.setOpen(r, r.readableByAll() && !r.Guest) || news
	}
	if news {
		a.stirAll(closedRoom)
	}
	return timelines
}

// announce delivers a RoomChange for each stale room that differs from its last one.
func (a *account) announce(ctx context.Context) error {
	var stale []*room
	a.mu.Lock()
	for _, r := range a.rooms {
		if r.stale {
			stale, r.stale = append(stale, r), false
		}
	}
	a.mu.Unlock()
	for _, r := range stale {
		if err := a.announceRoom(ctx, r); err != nil {
			return err
		}
	}
	return a.answerInvites(ctx)
}

func (a *account) announceRoom(ctx context.Context, r *room) error {
	a.mu.RLock()
	now := a.describe(r, r.state)
	a.mu.RUnlock()
	if reflect.DeepEqual(now, a.announced[r.id]) {
		return nil
	}
	a.announced[r.id] = now
	return a.deliver(ctx, bridges.Delivery{Kind: bridges.RoomChange, Room: now, Time: time.Now()})
}

func (a *account) deliver(ctx context.Context, d bridges.Delivery) error {
	d.Connection = a.config.Name
	if room := id.RoomID(strings.TrimPrefix(d.Room.ID, network)); !reflect.DeepEqual(d.Room, a.announced[room]) {
		delete(a.announced, room) // a RoomChange must follow, so that the last word is the present one
	}
	if err := a.session.Deliver(ctx, d, a.mind); err != nil {
		return fmt.Errorf("store an event: %w", err)
	}
	return nil
}
