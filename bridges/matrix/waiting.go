package matrix

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"minds/bridges/matrix/e2ee"
)

const (
	waitingPrefix = "waiting/"
	// A message waits this long for its key, and shows in the connection's health for keyReported.
	keyAwaited  = 7 * 24 * time.Hour
	keyReported = time.Hour
	maxWaiting  = 1000
)

// decryptOrWait returns nil for an event that cannot be read now. If its key may
// still come, its circumstances are stored, and it is fetched again later.
func (a *account) decryptOrWait(ctx context.Context, s said) (*event.Event, error) {
	if a.device != nil {
		plain, err := a.device.Decrypt(ctx, s.event)
		if !errors.Is(err, e2ee.ErrNoKey) {
			return plain, unlessUnreadable(err)
		}
	}
	if _, already := a.waiting[s.event.ID]; already || s.Delivery.ContextOnly || s.event.Sender == a.user {
		return nil, nil
	}
	if len(a.waiting) >= maxWaiting {
		if err := a.giveUp(ctx, a.oldestWaiting()[0]); err != nil {
			return nil, err
		}
	}
	evt := s.event
	s.Session, s.event = id.SessionID(field[string](&evt.Content, "session_id")), nil
	asked := slices.ContainsFunc(slices.Collect(maps.Values(a.waiting)), func(other said) bool { return other.Session == s.Session })
	a.waiting[evt.ID] = s
	if a.device != nil && !asked {
		a.device.RequestKey(ctx, evt)
	}
	return nil, a.save(ctx, waitingPrefix+string(evt.ID), s)
}

// unlessUnreadable passes over an event that no key will open.
func unlessUnreadable(err error) error {
	if errors.Is(err, e2ee.ErrUnreadable) || errors.Is(err, e2ee.ErrNoKey) {
		slog.Warn("skipping an encrypted Matrix event", "error", err)
		return nil
	}
	return err
}

func (a *account) oldestWaiting() []said {
	return slices.SortedFunc(maps.Values(a.waiting), func(x, y said) int { return x.Delivery.Time.Compare(y.Delivery.Time) })
}

// retryWaiting delivers the events whose keys have come.
func (a *account) retryWaiting(ctx context.Context, newKeys bool) error {
	for _, s := range a.oldestWaiting() {
		var err error
		switch {
		case time.Since(s.Delivery.Time) > keyAwaited || a.rooms[s.Room] == nil:
			err = a.giveUp(ctx, s)
		case newKeys && a.device != nil:
			err = a.retry(ctx, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// retry fetches the event anew, so one that was redacted meanwhile stays unread.
func (a *account) retry(ctx context.Context, s said) error {
	known, err := a.device.HasKey(ctx, s.Room, s.Session)
	if !known {
		return err
	}
	if s.event, err = a.lookUp(ctx, s.Room, id.EventID(s.Delivery.Event)); err != nil {
		return err
	}
	if s.event != nil && s.event.Unsigned.RedactedBecause == nil {
		if _, err := a.device.Decrypt(ctx, s.event); errors.Is(err, e2ee.ErrNoKey) {
			return nil // the key in hand starts after this message
		}
		if err := a.hear(ctx, s); err != nil {
			return err
		}
		if err := a.announceRoom(ctx, a.rooms[s.Room]); err != nil {
			return err
		}
	}
	return a.stopWaiting(ctx, s)
}

func (a *account) giveUp(ctx context.Context, s said) error {
	slog.Warn("giving up on the key to a Matrix message", "mind", a.mind, "room", s.Room, "event", s.Delivery.Event)
	return a.stopWaiting(ctx, s)
}

func (a *account) stopWaiting(ctx context.Context, s said) error {
	delete(a.waiting, id.EventID(s.Delivery.Event))
	return a.erase(ctx, waitingPrefix+s.Delivery.Event)
}

// missingKeys reports the messages that have lately failed to decrypt.
func (a *account) missingKeys() error {
	recent := slices.DeleteFunc(a.oldestWaiting(), func(s said) bool { return time.Since(s.Delivery.Time) > keyReported })
	if len(recent) == 0 || a.device == nil {
		return nil
	}
	last := recent[len(recent)-1]
	return fmt.Errorf("no key has come for %d encrypted message(s), the last from %s in %s; "+
		"they are answered if it does, and typing /discardsession in Element makes later ones readable",
		len(recent), last.Delivery.Sender.ID, last.Room)
}
