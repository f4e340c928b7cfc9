package storetest

import (
	"context"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"minds/desk"
)

// Benchmark times a turn's work on the desk, three commits and ten reads: one
// turn at a time, and then many at once across 1,000 Minds.
func Benchmark(b *testing.B, store desk.Store) {
	const minds = 1000
	var turns atomic.Int64
	next := func(b *testing.B) {
		space := desk.Space{Store: store, Name: desk.MindSpace(strconv.FormatInt(turns.Add(1)%minds, 10))}
		if err := turn(b.Context(), space); err != nil {
			b.Error(err)
		}
	}
	for range minds {
		next(b)
	}
	b.Run("alone", func(b *testing.B) {
		for b.Loop() {
			next(b)
		}
	})
	b.Run("together", func(b *testing.B) {
		b.SetParallelism(16)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				next(b)
			}
		})
	})
}

func turn(ctx context.Context, space desk.Space) error {
	text := strings.Repeat("twenty words or so. ", 20)
	for _, step := range []struct{ from, to string }{{"", "inbox"}, {"inbox", "outbox"}, {"outbox", ""}} {
		err := space.Update(ctx, func(tx *desk.Tx) error {
			tx.Get("settings", nil)
			tx.Get("state/"+step.from, nil)
			tx.Put("state/"+step.from, text)
			if step.to != "" {
				tx.Append(step.to, text)
			}
			if step.from == "" {
				return nil
			}
			tx.Get("mood", nil)
			entries, err := space.Store.Read(ctx, space.Name, step.from, "", 10)
			for _, entry := range entries {
				tx.Remove(step.from, entry.ID)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
