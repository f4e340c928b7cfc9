package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// headroom is how much garbage a busy process may gather between collections, however small its heap.
	headroom = 24 << 20
	// A process is busy while its collections come within busyGap of each other.
	busyGap = 2 * time.Second
	// maxPercent makes Go's least heap of 4 MB as large as headroom.
	maxPercent = 600
)

// paceCollector spares a small heap a collection every few turns, and leaves a
// large or idle one to Go's default. It does nothing if GOGC is set.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		afterNextCollection(time.Time{})
	}
}

func afterNextCollection(previous time.Time) {
	runtime.AddCleanup(new([64]byte), func(previous time.Time) {
		live, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(100)
		if metrics.Read(live); time.Since(previous) < busyGap {
			percent = min(max(percent, 100*headroom/(live[0].Value.Uint64()+1)), maxPercent)
		}
		debug.SetGCPercent(int(percent))
		afterNextCollection(time.Now())
	}, previous)
}
