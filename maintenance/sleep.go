// Package maintenance is a Mind's sleep: passes that keep its memory small and
// true, and turn what matters into persona state. A model only proposes
// operations on numbered records. This package checks and applies them.
package maintenance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"minds/desk"
	"minds/internal/nap"
	"minds/minds"
)

// Grace is how long a retired record can be restored, and a run undone.
const Grace = 30 * day

const (
	day       = 24 * time.Hour
	leaseName = "sleep"
	// leaseTerm bounds how long a dead process keeps others from maintaining a Mind.
	leaseTerm = 12 * time.Second
	// scheduledAtOnce bounds one process's scheduled passes, since most Minds share a bedtime.
	scheduledAtOnce = 2
)

// Sleep maintains a host's Minds. It is safe for concurrent use.
type Sleep struct {
	host  *minds.Host
	slots chan struct{}
	// bedtimes caches each Mind's bedtime, so that Tend reads nothing until a pass may be due.
	bedtimes sync.Map
}

var _ minds.Sleep = (*Sleep)(nil)

// New returns maintenance for a host. Set it as Host.Sleep for passes to run on schedule.
func New(host *minds.Host) *Sleep {
	return &Sleep{host: host, slots: make(chan struct{}, scheduledAtOnce)}
}

// Options vary a pass that is asked for.
type Options struct {
	// DryRun makes the model calls and reports the changes, but applies none.
	DryRun bool `json:"dry_run,omitempty"`
	// Force accepts a pass however much of the memory it drops.
	Force bool `json:"force,omitempty"`
}

// Run makes a full pass now. A pass that fails is no error: its Outcome says so.
func (s *Sleep) Run(ctx context.Context, mind string, o Options) (report Report, err error) {
	err = s.alone(ctx, mind, func(ctx context.Context, space desk.Space) error {
		report, err = s.newPass(mind, space, o).perform(ctx)
		return err
	})
	return report, err
}

// alone runs work as the Mind's one maintainer. It outwaits the lease of a process that has died.
func (s *Sleep) alone(ctx context.Context, mind string, work func(context.Context, desk.Space) error) error {
	for deadline := time.Now().Add(leaseTerm + time.Second); time.Now().Before(deadline); {
		if err := s.hold(ctx, mind, work); !errors.Is(err, desk.ErrHeld) {
			return err
		}
		if !nap.For(ctx, 100*time.Millisecond) {
			return ctx.Err()
		}
	}
	return fmt.Errorf("%w: %s is in the middle of a pass; try again when it has ended", minds.ErrInvalid, mind)
}

func (s *Sleep) hold(ctx context.Context, mind string, work func(context.Context, desk.Space) error) error {
	return s.host.Space(mind).Hold(ctx, leaseName, rand.Text(), leaseTerm, work)
}
