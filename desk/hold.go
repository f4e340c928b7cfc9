package desk

import (
	"context"
	"errors"
	"time"
)

// Hold takes a lease and renews it while work runs, or fails at once with
// ErrHeld. Work gets the space fenced by the lease, and a context that ends
// with the cause ErrFenced if the lease is lost or cannot be renewed in time.
func (s Space) Hold(ctx context.Context, name, holder string, term time.Duration, work func(context.Context, Space) error) error {
	asked := time.Now()
	lease, err := s.Store.Acquire(ctx, s.Name, name, holder, term)
	if err != nil {
		return err
	}
	held, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	// Renewal outlasts ctx, so that work can finish what it has begun.
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	lapse := time.AfterFunc(term-time.Since(asked), func() { lose(ErrFenced) })
	defer lapse.Stop()

	var renew func()
	renew = func() {
		if working.Err() != nil {
			return
		}
		asked := time.Now()
		renewed, err := s.Store.Acquire(working, s.Name, name, holder, term)
		switch {
		case err == nil && working.Err() != nil:
			s.release(ctx, renewed)
			return
		case err == nil && renewed == lease:
			lapse.Reset(term - time.Since(asked))
		case err == nil:
			s.release(ctx, renewed)
			fallthrough
		case errors.Is(err, ErrHeld):
			lose(ErrFenced)
			return
		}
		time.AfterFunc(term/4, renew)
	}
	first := time.AfterFunc(term/4, renew)
	defer func() {
		first.Stop()
		stop()
		s.release(ctx, lease)
	}()
	s.Lease = lease
	return work(held, s)
}

// release may fail unnoticed, since the lease then lapses by itself.
func (s Space) release(ctx context.Context, lease Lease) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = s.Store.Release(ctx, s.Name, lease)
}
