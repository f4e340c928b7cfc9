package minds

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"minds/audience"
	"minds/bridges"
	"minds/bridges/local"
	"minds/desk"
	"minds/internal/nap"
	"minds/memory"
)

const (
	// outboxPrefix starts the name of a Mind's log of replies for one connection.
	outboxPrefix = "outbox/"
	saidPrefix   = memory.DerivedPrefix + "said/"
	postedPrefix = "posted/"
	// noticeLife is how long a local client can fetch the host's own words again.
	noticeLife = time.Hour
)

// parcel is an outbox entry. The text is in a document, where forgetting can reach it.
type parcel struct {
	ID   string `json:"id"`
	Room string `json:"room"`
}

// outgoing is a committed reply, and how far its sending has come.
type outgoing struct {
	Perishable
	Reply bridges.Reply `json:"reply"`
	// Sent counts the parts that are in the room. Attempted is set while the next may be.
	Sent      int       `json:"sent,omitempty"`
	Attempted time.Time `json:"attempted,omitzero"`
	// Unkept marks a reply that is in no transcript, so a local client reads it from here.
	Unkept bool `json:"unkept,omitempty"`
}

// post stages a reply for sending.
func post(tx *desk.Tx, out outgoing) {
	r := out.Reply
	if r.Connection == local.Connection {
		if out.Unkept {
			out.Expires = r.Time.Add(noticeLife)
			tx.Put(saidPrefix+r.ID, out)
		}
		// Locally, only other Minds need sending to.
		if out.Unkept || r.Audience.Kind() == audience.DM {
			return
		}
	}
	tx.Put(saidPrefix+r.ID, out)
	tx.Append(outboxPrefix+r.Connection, parcel{ID: r.ID, Room: r.Room})
}

// dispatch starts sending a Mind's replies, room by room, so that one room's trouble delays no other.
func (c *connection) dispatch(mind string) {
	c.jobs.kick(mind, func(<-chan struct{}) {
		parcels, _ := c.parcels(mind)
		for _, p := range parcels {
			c.jobs.kick(mind+"\x00"+p.Value.Room, func(<-chan struct{}) { c.sendAll(mind, p.Value.Room) })
		}
	})
}

func (c *connection) parcels(mind string) ([]desk.Item[parcel], error) {
	return desk.Read[parcel](c.finishing, c.host.Space(mind), outboxPrefix+c.name, "", 0)
}

func (c *connection) sendAll(mind, room string) {
	for wait := 100 * time.Millisecond; ; wait = min(2*wait, 10*time.Second) {
		parcels, err := c.parcels(mind)
		for _, p := range parcels {
			if p.Value.Room == room && err == nil {
				err = c.send(c.finishing, c.host.Space(mind), p)
			}
		}
		c.sending.note(c.open, err, "replies are waiting to be sent", "connection", c.name)
		if err == nil || !nap.For(c.open, wait) {
			return
		}
	}
}

// send posts what remains of one reply. Each part is marked as attempted
// before it is posted, and one so marked is looked for before it is posted again.
func (c *connection) send(ctx context.Context, space desk.Space, p desk.Item[parcel]) error {
	var out outgoing
	exists, err := space.Load(ctx, saidPrefix+p.Value.ID, &out)
	if err != nil {
		return err
	}
	if exists {
		err = c.sendParts(ctx, space, out)
	}
	refused := errors.Is(err, bridges.ErrUndeliverable)
	if refused {
		slog.Warn("a reply was set aside", "mind", out.Reply.Mind, "room", p.Value.Room, "cause", err)
	} else if err != nil {
		return err
	}
	return space.Update(ctx, func(tx *desk.Tx) error {
		if refused {
			setAside(tx, p.Value.ID, Aside{Time: c.host.Now(), Room: p.Value.Room, Cause: err.Error()})
		}
		tx.Delete(saidPrefix + p.Value.ID)
		tx.Remove(outboxPrefix+c.name, p.ID)
		return nil
	})
}

var errWidened = fmt.Errorf("%w: more people can read the room than when the reply was written", bridges.ErrUndeliverable)

func (c *connection) sendParts(ctx context.Context, space desk.Space, out outgoing) error {
	r := out.Reply
	texts := []string{""}
	if r.Reaction == "" {
		texts = c.bridge.Split(r)
	}
	for out.Sent < len(texts) {
		part := bridges.Part{Reply: r, Index: out.Sent, Text: texts[out.Sent], Attempted: out.Attempted}
		_, err := space.Load(ctx, postedPrefix+r.Room, &part.Previous)
		event := ""
		if err == nil && !out.Attempted.IsZero() {
			event, err = c.bridge.Find(ctx, part)
		}
		if err == nil && event == "" {
			event, err = c.attempt(ctx, space, &out, part)
		}
		if err != nil {
			return err
		}
		err = advance(ctx, space, &out, func(tx *desk.Tx, o *outgoing) {
			o.Sent, o.Attempted = o.Sent+1, time.Time{}
			if r.Reaction == "" && r.OnlyFor == "" {
				tx.Put(postedPrefix+r.Room, event)
			}
			if r.Reaction == "" && !r.Notice {
				tx.Put(receiptPrefix+LineID(r.Room, event), receipt{Own: r.ID, Conversation: ConversationName(r.Room, r.Thread)})
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *connection) attempt(ctx context.Context, space desk.Space, out *outgoing, part bridges.Part) (string, error) {
	r := out.Reply
	room, err := c.bridge.Room(ctx, r.Mind, r.Room)
	if err != nil {
		return "", err
	}
	if r.OnlyFor == "" && !audience.MaySend(r.Audience, room.Place.Audience) {
		return "", errWidened
	}
	if part.Attempted.IsZero() {
		part.Attempted = time.Now()
	}
	if err := advance(ctx, space, out, func(_ *desk.Tx, o *outgoing) { o.Attempted = part.Attempted }); err != nil {
		return "", err
	}
	// No network can check a lease, so it is checked here, as late as possible.
	if err := c.stillOwned(ctx); err != nil {
		return "", err
	}
	return c.bridge.Send(ctx, part)
}

// advance moves a reply's sending on a step, unless it was forgotten or another process has moved it.
func advance(ctx context.Context, space desk.Space, out *outgoing, step func(*desk.Tx, *outgoing)) error {
	var stored outgoing
	err := space.Update(ctx, func(tx *desk.Tx) error {
		key := saidPrefix + out.Reply.ID
		if stored = (outgoing{}); !tx.Get(key, &stored) || stored.Sent != out.Sent || !stored.Attempted.Equal(out.Attempted) {
			return desk.ErrConflict
		}
		step(tx, &stored)
		tx.Put(key, stored)
		return nil
	})
	if err == nil {
		*out = stored
	}
	return err
}
