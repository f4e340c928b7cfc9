package maintenance

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"minds/config"
	"minds/desk"
	"minds/minds"
)

const (
	bedtimeKey = "sleep/bedtime"
	// longestSetback is how far a clock may go back and still not repeat a pass. Beyond it, the clock was wrong.
	longestSetback = 2 * day
	// asleepAhead is how soon a Mind in deep sleep wakes if its pass dies.
	asleepAhead = 20 * time.Second
)

// bedtime is where a Mind stands in its schedule.
type bedtime struct {
	// Served is the wall-clock time up to which scheduled passes have been made.
	Served time.Time `json:"served,omitzero"`
	// Stirred is when a pass last began or ended.
	Stirred time.Time `json:"stirred,omitzero"`
}

func changeBedtime(tx *desk.Tx, change func(*bedtime)) {
	var b bedtime
	tx.Get(bedtimeKey, &b)
	change(&b)
	tx.Put(bedtimeKey, b)
}

// wallClock is what a clock in the zone reads, as a time in UTC. On it an hour
// that is skipped has still passed, and one that is repeated has passed once.
func wallClock(t time.Time, zone *time.Location) time.Time {
	_, offset := t.In(zone).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// adrift is true of a Mind that is new, or whose clock has been set far back.
func (b bedtime) adrift(wall time.Time) bool {
	return b.Served.IsZero() || b.Served.Sub(wall) > longestSetback
}

func (b bedtime) due(settings config.Mind, now time.Time) bool {
	next, scheduled := settings.Sleep.Next(b.Served)
	return scheduled && !next.After(wallClock(now, settings.Location())) && now.Sub(b.Stirred).Abs() >= settings.Sleep.Cooldown
}

// Tend implements minds.Sleep.
func (s *Sleep) Tend(ctx context.Context, space desk.Space) {
	mind, _ := desk.MindOf(space.Name)
	if err := s.tend(ctx, mind); err != nil && !errors.Is(err, desk.ErrHeld) && ctx.Err() == nil {
		slog.Warn("a scheduled pass could not be made", "mind", mind, "cause", err)
	}
}

func (s *Sleep) tend(ctx context.Context, mind string) error {
	settings, now := s.host.Config().Mind(mind), s.host.Now()
	if cached, ok := s.bedtimes.Load(mind); ok {
		if b := cached.(bedtime); !b.adrift(wallClock(now, settings.Location())) && !b.due(settings, now) {
			return nil
		}
	}
	if due, err := s.consult(ctx, mind); err != nil || !due {
		return err
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil
	}
	return s.hold(ctx, mind, func(ctx context.Context, space desk.Space) error {
		// The wait for a slot can be long.
		if due, err := s.consult(ctx, mind); err != nil || !due {
			return err
		}
		return s.serve(ctx, mind, space)
	})
}

// consult reads from the desk whether a pass is due. None is while the Mind is paused.
func (s *Sleep) consult(ctx context.Context, mind string) (bool, error) {
	settings, now := s.host.Config().Mind(mind), s.host.Now()
	var b bedtime
	err := s.host.Space(mind).Update(ctx, func(tx *desk.Tx) error {
		tx.Get(bedtimeKey, &b)
		if wall := wallClock(now, settings.Location()); b.adrift(wall) {
			b.Served = wall
			tx.Put(bedtimeKey, b)
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	if s.bedtimes.Store(mind, b); !b.due(settings, now) {
		return false, nil
	}
	status, err := s.host.MindStatus(ctx, mind)
	return !status.Paused, err
}

// serve makes a scheduled pass. One that is interrupted, or finds the model or a store down, stays due.
func (s *Sleep) serve(ctx context.Context, mind string, space desk.Space) error {
	change := func(how func(*bedtime)) error {
		return space.Update(ctx, func(tx *desk.Tx) error {
			changeBedtime(tx, how)
			return nil
		})
	}
	p := s.newPass(mind, space, Options{})
	p.run.Scheduled = true
	if err := change(func(b *bedtime) { b.Stirred = p.run.Started }); err != nil {
		return err
	}
	report, err := p.perform(ctx)
	if len(report.Problems) > 0 {
		slog.Warn("a pass had problems", "mind", mind, "run", report.ID, "outcome", report.Outcome, "problems", report.Problems)
	}
	if err != nil || p.cause != nil && !isAny(p.cause, errSpent, errNoProgress, errDrastic) {
		return err
	}
	return change(func(b *bedtime) { b.Served = wallClock(report.Ended, p.settings.Location()) })
}

// fallAsleep holds the Mind's messages until the function that it returns is called.
func (p *pass) fallAsleep(ctx context.Context) (wake func()) {
	until := func(ctx context.Context, t time.Time) {
		// If this fails the Mind answers a little early or late, and nothing is lost.
		_ = p.space.Update(ctx, func(tx *desk.Tx) error {
			minds.ChangeState(tx, func(s *minds.State) { s.AsleepUntil = t })
			return nil
		})
	}
	until(ctx, p.now().Add(asleepAhead))
	woken := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-time.After(asleepAhead / 4):
				until(ctx, p.now().Add(asleepAhead))
			case <-woken:
				return
			}
		}
	})
	return func() {
		close(woken)
		renewing.Wait()
		ctx, cancel := lastWords(ctx)
		defer cancel()
		until(ctx, time.Time{})
	}
}
