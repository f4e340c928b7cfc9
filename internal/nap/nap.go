// Package nap sleeps in a way that a context can cut short.
package nap

import (
	"context"
	"time"
)

// For lets d pass, and reports whether ctx is still live.
func For(ctx context.Context, d time.Duration) bool { return Or(ctx, d, nil) }

// Or is like For, but also returns as soon as it can receive from sooner.
func Or(ctx context.Context, d time.Duration, sooner <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-sooner:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
