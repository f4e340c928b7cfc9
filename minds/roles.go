package minds

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"minds/desk"
	"minds/internal/nap"
)

const (
	// OwnerLease is held, in its space, by the one process that runs a Mind or a connection.
	OwnerLease = "owner"
	// leaseTerm and roleInterval together bound a takeover.
	leaseTerm    = 10 * time.Second
	roleInterval = time.Second
	// shutdownGrace is how long turns and sends in flight may take to finish.
	shutdownGrace = 20 * time.Second

	memberPrefix = "member/"
)

// member is a serving process's announcement of the spaces that it can run.
type member struct {
	Until  time.Time `json:"until"`
	Spaces []string  `json:"spaces"`
}

// roles keeps this process running its share of the Minds and connections.
type roles struct {
	host    *Host
	changed chan struct{}
	trouble trouble

	mu      sync.Mutex
	running map[string]context.CancelFunc
	// asked holds the spaces that a passing host has had deliveries for.
	asked map[string]bool
	group sync.WaitGroup
}

// want has a Mind taken up without waiting for the next round.
func (r *roles) want(space string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.asked[space] {
		r.asked[space] = true
		nudge(r.changed)
	}
}

// run returns when ctx has ended and every role is given up. Minds stop before
// connections, so that their last replies go out.
func (r *roles) run(ctx context.Context) {
	for live := true; live; live = nap.Or(ctx, roleInterval, r.changed) {
		share, err := r.share(ctx)
		if r.trouble.note(ctx, err, "cannot reach the desk"); err == nil {
			r.take(ctx, share)
		}
	}
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if r.host.Shared && !r.host.Passing {
		_ = r.host.common().Update(leaving, func(tx *desk.Tx) error {
			tx.Delete(memberPrefix + r.host.id)
			return nil
		})
	}
	r.take(ctx, r.host.connectionSpaces())
	r.host.drain()
	r.take(ctx, nil)
	r.group.Wait()
}

// share picks the spaces that this process should run. Each goes to the live
// process that scores highest for it, so few move when one comes or goes.
func (r *roles) share(ctx context.Context) ([]string, error) {
	h := r.host
	spaces := h.connectionSpaces()
	r.mu.Lock()
	for _, id := range h.IDs() {
		if space := desk.MindSpace(id); !h.Passing || r.asked[space] {
			spaces = append(spaces, space)
		}
	}
	r.mu.Unlock()
	if !h.Shared {
		return spaces, nil
	}
	slices.Sort(spaces)
	others, err := r.announce(ctx, spaces)
	return slices.DeleteFunc(spaces, func(space string) bool {
		return slices.ContainsFunc(others, func(other desk.Item[member]) bool {
			_, able := slices.BinarySearch(other.Value.Spaces, space)
			return able && (h.Passing || affinity(other.ID, space) > affinity(memberPrefix+h.id, space))
		})
	}), err
}

// announce says that this process is alive, and returns the others that are.
func (r *roles) announce(ctx context.Context, spaces []string) ([]desk.Item[member], error) {
	common, self, now := r.host.common(), memberPrefix+r.host.id, time.Now()
	members, err := desk.List[member](ctx, common, desk.Range{Prefix: memberPrefix})
	if err != nil {
		return nil, err
	}
	var others []desk.Item[member]
	err = common.Update(ctx, func(tx *desk.Tx) error {
		for _, m := range members {
			if m.Value.Until.Before(now) {
				tx.Delete(m.ID)
			} else if m.ID != self {
				others = append(others, m)
			}
		}
		if !r.host.Passing {
			tx.Put(self, member{Until: now.Add(leaseTerm), Spaces: spaces})
		}
		return nil
	})
	return others, err
}

func affinity(member, space string) uint64 {
	sum := sha256.Sum256([]byte(member + "\x00" + space))
	return binary.BigEndian.Uint64(sum[:])
}

// take starts each role in the share that is not running, and stops the rest.
func (r *roles) take(ctx context.Context, share []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	wanted := make(map[string]bool, len(share))
	for _, name := range share {
		wanted[name] = true
		if r.running[name] != nil || ctx.Err() != nil {
			continue
		}
		role, stop := context.WithCancel(context.WithoutCancel(ctx))
		r.running[name] = stop
		r.group.Go(func() {
			defer stop()
			r.hold(role, name)
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.running, name)
		})
	}
	for name, stop := range r.running {
		if !wanted[name] {
			stop()
		}
	}
}

func (r *roles) hold(ctx context.Context, name string) {
	space := desk.Space{Store: r.host.Desk, Name: name}
	err := space.Hold(ctx, OwnerLease, r.host.id, leaseTerm, func(ctx context.Context, space desk.Space) error {
		t, end := newTenure(ctx, space)
		defer end()
		if id, ok := desk.MindOf(name); ok {
			r.host.runMind(t, id)
		} else {
			r.host.runConnection(t)
		}
		return context.Cause(ctx)
	})
	if errors.Is(err, desk.ErrFenced) {
		slog.Warn("lost the lease", "of", name)
	}
}

// tenure is the time for which this process owns a space.
type tenure struct {
	space desk.Space
	// open ends when no more work should be begun. Work already begun runs
	// under finishing, which ends a little later, or at once if the lease is lost.
	open, finishing context.Context
	jobs            jobs
}

func newTenure(ctx context.Context, space desk.Space) (*tenure, context.CancelFunc) {
	finishing, end := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		if !errors.Is(context.Cause(ctx), desk.ErrFenced) {
			nap.For(finishing, shutdownGrace)
		}
		end()
	})
	return &tenure{space: space, open: ctx, finishing: finishing}, end
}
