package discord

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"minds/audience"
	"minds/bridges"
	"minds/desk"
	"minds/internal/nap"
)

const (
	// contextMessages is how much of a channel's past is read on first arrival.
	contextMessages = 30
	// oldestAnswered keeps a host that was long switched off from answering stale talk.
	oldestAnswered = 7 * 24 * time.Hour
	// guildsTimeout is how long DMs wait for a guild that Discord has not described.
	guildsTimeout = 15 * time.Second
	// dmPace leaves half of the bot's requests for live talk while DMs are caught up on.
	dmPace = 50 * time.Millisecond
)

// epoch is a stretch of time in which the gateway has missed no event.
type epoch struct {
	firstLive sync.Map // each channel's first message from the gateway
	caughtUp  sync.Map // channels whose history up to that has been read
}

func (e *epoch) sawLive(channel, message snowflake) {
	if message != 0 {
		e.firstLive.LoadOrStore(channel, message)
	}
}

// missed is false for messages that are queued from the gateway, with their true permissions.
func (e *epoch) missed(channel, message snowflake) bool {
	first, live := e.firstLive.Load(channel)
	return !live || message < first.(snowflake)
}

// forgetLive lets history be read again in a room that the Minds have left, and in its public threads.
func (g *guild) forgetLive(room snowflake) {
	for id, ch := range g.channels {
		if id == room || ch.Parent == room && !ch.private() {
			g.epoch.firstLive.Delete(id)
		}
	}
}

// enter opens a channel with everything that was missed there delivered.
func (c *connection) enter(ctx context.Context, at spot) (*visit, error) {
	v, err := c.open(ctx, at)
	if err != nil {
		return nil, err
	}
	found, err := c.session.Desk.Load(ctx, cursorKey(at), &v.cursor)
	if err != nil {
		return nil, err
	}
	if _, done := at.epoch.caughtUp.Load(at.channel.ID); done && found {
		return v, nil
	}
	if !found {
		if err := v.startCursor(ctx); err != nil {
			return nil, err
		}
	}
	if err := unlessRefused(v.catchUp(ctx)); err != nil {
		return nil, err
	}
	at.epoch.caughtUp.Store(at.channel.ID, true)
	return v, nil
}

// startCursor places a new cursor a little before the Minds' arrival.
func (v *visit) startCursor(ctx context.Context) error {
	var past []message
	if id := v.at.channel.ID; id <= v.record.Since && !v.at.channel.forum() {
		path := fmt.Sprintf("/channels/%s/messages?limit=%d&before=%s", id, contextMessages, v.record.Since+1)
		if err := unlessRefused(v.api.get(ctx, path, &past)); err != nil {
			return err
		}
	}
	v.cursor.Floor = v.record.Since
	for _, m := range past {
		v.cursor.Floor = min(v.cursor.Floor, m.ID-1)
	}
	return v.session.Desk.Update(ctx, func(tx *desk.Tx) error {
		tx.Put(roomKey(v.at.room), v.record)
		tx.Put(cursorKey(v.at), v.cursor)
		return nil
	})
}

// catchUp compares a channel's history with its cursor, and delivers the difference.
func (v *visit) catchUp(ctx context.Context) error {
	if v.at.channel.forum() {
		return nil
	}
	unmet := slices.Clone(v.cursor.Recent)
	// reach notices deletions as history passes them, before any later message is answered.
	reach := func(id snowflake) (err error) {
		for ; err == nil && len(unmet) > 0 && unmet[0].ID <= id; unmet = unmet[1:] {
			if unmet[0].ID != id {
				err = v.removeIfGone(ctx, unmet[0].ID)
			}
		}
		return err
	}
	stale := v.stale()
	err := v.api.history(ctx, v.at.channel.ID, v.cursor.Floor, func(m message) (bool, error) {
		if err := reach(m.ID); err != nil || !v.at.epoch.missed(v.at.channel.ID, m.ID) {
			return false, err
		}
		if !v.online.Load() {
			return false, errNotReady // the room may have closed unseen
		}
		if _, known := v.cursor.find(m.ID); known {
			return true, v.edit(ctx, m, timing{late: true})
		}
		return true, v.receive(ctx, m, timing{late: true, contextOnly: m.ID <= stale})
	})
	if err != nil {
		return err
	}
	return reach(math.MaxUint64)
}

// stale is the last id that is too old to answer.
func (v *visit) stale() snowflake {
	return max(v.record.Since, lastIDAt(time.Now().Add(-oldestAnswered)))
}

// removeIfGone asks first, since history is also empty when the right to read it has just been lost.
func (v *visit) removeIfGone(ctx context.Context, id snowflake) error {
	err := v.api.get(ctx, fmt.Sprintf("/channels/%s/messages/%s", v.at.channel.ID, id), nil)
	if refusedWith(err, discordgo.ErrCodeUnknownMessage) {
		return v.remove(ctx, id, timing{late: true})
	}
	return unlessRefused(err)
}

// latePlace allows for a room that has closed while its history was being read.
func (v *visit) latePlace() audience.Place {
	if now, ok := v.known(v.at.guild, v.at.channel.ID); ok {
		return audience.Narrower(v.at.view.Place, now.view.Place)
	}
	return closedPlace(v.at.guild, v.at.room)
}

// announce catches up on a guild's room and its public threads, then tells the host how it stands.
func (c *connection) announce(ctx context.Context, at spot) error {
	v, err := c.enter(ctx, at)
	if err != nil {
		return err
	}
	threads, err := v.busyThreads(ctx)
	if err != nil {
		return err
	}
	for _, thread := range threads {
		inThread := at
		inThread.channel = thread
		if _, err := c.enter(ctx, inThread); err != nil {
			return err
		}
	}
	room, err := c.withPeers(ctx, at)
	if err != nil {
		return err
	}
	if err := c.report(ctx, room, slices.Concat(at.view.Minds, v.record.Minds)); err != nil {
		return err
	}
	v.record.Minds = at.view.Minds
	return v.saveRecord(ctx)
}

// busyThreads lists the room's active public threads, and archived ones with messages not yet seen.
func (v *visit) busyThreads(ctx context.Context) ([]channel, error) {
	if v.at.channel.thread() {
		return nil, nil
	}
	var threads []channel
	v.mu.Lock()
	if g := v.guilds[v.at.guild]; g != nil {
		for _, ch := range g.channels {
			if ch.Parent == v.at.room && ch.thread() && !ch.private() {
				threads = append(threads, ch)
			}
		}
	}
	v.mu.Unlock()
	if len(v.record.Minds) == 0 { // a first arrival has missed nothing
		return threads, nil
	}
	archived, err := v.archivedThreads(ctx)
	if err != nil {
		return nil, err
	}
	for _, thread := range archived {
		read := cursor{Floor: v.record.Since}
		if _, err := v.session.Desk.Load(ctx, cursorKey(spot{room: v.at.room, channel: thread}), &read); err != nil {
			return nil, err
		}
		if !read.passed(thread.LastMessage) {
			v.change(v.at.guild, func(g *guild) { g.putChannel(thread) })
			threads = append(threads, thread)
		}
	}
	return threads, nil
}

// archivedThreads reads pages, the latest archived first, until the rest can hold nothing to answer.
func (v *visit) archivedThreads(ctx context.Context) (threads []channel, err error) {
	for before := ""; ; {
		var page struct {
			Threads []channel `json:"threads"`
			More    bool      `json:"has_more"`
		}
		err := v.api.get(ctx, fmt.Sprintf("/channels/%s/threads/archived/public?limit=%d%s", v.at.room, pageSize, before), &page)
		if err != nil || len(page.Threads) == 0 {
			return threads, unlessRefused(err)
		}
		threads = append(threads, page.Threads...)
		oldest := threads[len(threads)-1].Metadata.Archived
		if !page.More || lastIDAt(oldest) <= v.stale() {
			return threads, nil
		}
		before = "&before=" + oldest.UTC().Format(time.RFC3339Nano)
	}
}

// report delivers a RoomChange to those of minds that still exist.
func (c *connection) report(ctx context.Context, room bridges.Room, minds []string) error {
	to := only(c.minds(), minds)
	if len(minds) == 0 || len(to) == 0 {
		return nil
	}
	return c.session.Deliver(ctx, bridges.Delivery{Kind: bridges.RoomChange, Connection: c.cfg.Name, Room: room, Time: time.Now()}, to...)
}

// leave forgets a room's cursors, so that a return counts as a first arrival.
func (c *connection) leave(ctx context.Context, id snowflake) error {
	var record roomRecord
	if found, err := c.session.Desk.Load(ctx, roomKey(id), &record); err != nil || !found {
		return err
	}
	if err := c.report(ctx, bridges.Room{ID: id.hostID(), Place: closedPlace(record.Guild, id)}, record.Minds); err != nil {
		return err
	}
	cursors, err := desk.List[cursor](ctx, c.session.Desk, desk.Range{Prefix: cursorPrefix(id)})
	if err != nil {
		return err
	}
	return c.session.Desk.Update(ctx, func(tx *desk.Tx) error {
		tx.Delete(roomKey(id))
		for _, item := range cursors {
			tx.Delete(item.ID)
		}
		return nil
	})
}

// sweep follows READY with what the gateway does not list: DMs, and rooms lost meanwhile.
func (c *connection) sweep(ctx context.Context) error {
	if _, settled := c.described(); !settled {
		return errNotReady
	}
	records, err := desk.List[roomRecord](ctx, c.session.Desk, desk.Range{Prefix: roomPrefix})
	for _, item := range records {
		id := parseID(strings.TrimPrefix(item.ID, roomPrefix))
		if item.Value.Guild != 0 {
			c.leaveIfLost(id, item.Value)
			continue
		}
		c.inChannel(0, id, 0, func(ctx context.Context, v *visit) error { return v.announceDM(ctx) })
		if !nap.For(ctx, dmPace) {
			return ctx.Err()
		}
	}
	return err
}

// sweepGuild queues the leaving of rooms that were lost while a guild was unavailable.
func (c *connection) sweepGuild(guild snowflake) {
	c.lanes.add(sweepLane, func(ctx context.Context) error {
		records, err := desk.List[roomRecord](ctx, c.session.Desk, desk.Range{Prefix: roomPrefix})
		for _, item := range records {
			if item.Value.Guild == guild {
				c.leaveIfLost(parseID(strings.TrimPrefix(item.ID, roomPrefix)), item.Value)
			}
		}
		return err
	})
}

func (c *connection) leaveIfLost(id snowflake, record roomRecord) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if g := c.guilds[record.Guild]; g != nil {
		_, seated := g.reported[id]
		_, listed := g.channels[id]
		_, parentSeated := g.reported[record.Parent]
		if archived := parentSeated && !listed; seated || archived || g.epoch == nil {
			return
		}
	}
	c.lanes.add(id, func(ctx context.Context) error { return c.leave(ctx, id) })
}

// described reports whether Discord has described every guild, and whether it is time to go on regardless.
func (c *connection) described() (all, settled bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, g := range c.guilds {
		if g.epoch == nil {
			return false, time.Since(c.readyAt) > guildsTimeout
		}
	}
	return true, true
}
