package minds

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"minds/bridges"
	"minds/desk"
	"minds/memory"
)

const (
	inboxLog      = "inbox"
	receiptPrefix = "event/"
)

// receipt records that a Mind has an event, and what came of it. It holds no text.
type receipt struct {
	// Open is set until the Mind has answered the event or let it pass.
	Open         bool   `json:"open,omitempty"`
	Conversation string `json:"in,omitempty"`
	// Reply is the id of the answer, and Problem says why there could be none.
	Reply   string `json:"reply,omitempty"`
	Problem string `json:"problem,omitempty"`
	// Posted is when Reply was committed, if others will hear it.
	Posted time.Time `json:"posted,omitzero"`
	// Own is set for one of the Mind's own posts, to the id of its line.
	Own string `json:"own,omitempty"`
}

// LineID is the id of the line, and of the memory record, made from an event.
func LineID(room, event string) string { return memory.NewID("line", room, event) }

// Deliver stores a delivery on the desk of each of the Minds, once per event
// id. When it returns nil the delivery cannot be lost.
func (h *Host) Deliver(ctx context.Context, d bridges.Delivery, to ...string) error {
	return h.deliver(ctx, d, false, to)
}

// deliver is told whether the sender awaits the answer, and takes nothing for granted before it.
func (h *Host) deliver(ctx context.Context, d bridges.Delivery, awaited bool, to []string) error {
	// Another server may claim any time, and one that cannot be stored would stop its connection.
	if year := d.Time.Year(); year < 1 || year > 9000 {
		d.Time = h.Now()
	}
	var group errgroup.Group
	group.SetLimit(32)
	for _, id := range to {
		if d.Sender.Mind == id && d.Kind != bridges.Deletion {
			continue
		}
		h.roles.want(desk.MindSpace(id))
		group.Go(func() error {
			if m := h.minds.get(id); m != nil && m.fileAtOnce(ctx, d, awaited) {
				return nil
			}
			return h.Space(id).Update(ctx, func(tx *desk.Tx) error {
				accept(tx, d)
				return nil
			})
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("store a delivery: %w", err)
	}
	return nil
}

// accept leaves a delivery in the Mind's inbox, unless it has had it before.
func accept(tx *desk.Tx, d bridges.Delivery) {
	if acknowledge(tx, d) {
		tx.Append(inboxLog, d)
	}
}

// acknowledge stages a delivery's receipt, and reports whether the event is new.
func acknowledge(tx *desk.Tx, d bridges.Delivery) bool {
	if d.Kind == bridges.RoomChange {
		return true
	}
	key := receiptPrefix + LineID(d.Room.ID, d.Event)
	if tx.Get(key, nil) {
		return false
	}
	tx.Put(key, receipt{Open: d.Kind == bridges.Message, Conversation: ConversationName(d.Room.ID, d.Thread)})
	return true
}
