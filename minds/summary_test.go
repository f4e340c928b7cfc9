package minds_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"minds/desk"
	"minds/minds"
	"minds/test/rig"
	"minds/test/servers"
)

// heldSleep is maintenance whose summaries are prepared when a test says so, and never finish.
type heldSleep struct {
	begun   atomic.Int32
	prepare chan struct{}
}

func (*heldSleep) Tend(context.Context, desk.Space) {}

func (s *heldSleep) Summarise(ctx context.Context, _ desk.Space, _ string, prepared func()) {
	s.begun.Add(1)
	select {
	case <-s.prepare:
		prepared()
	case <-ctx.Done():
	}
	<-ctx.Done()
}

func TestSummariesQueueToBePreparedAndHoldUpNoTurn(t *testing.T) {
	const people, atOnce = 10, 8
	sleep := &heldSleep{prepare: make(chan struct{})}
	r := start(t, rig.Options{Wire: func(h *minds.Host) { h.Sleep = sleep }})
	for person := range people {
		for line := range 3 {
			answered(r, fmt.Sprint("person", person), fmt.Sprint(line, strings.Repeat(" and so on", 600)))
		}
	}
	servers.Await(t, "the first summaries", func() bool { return sleep.begun.Load() >= atOnce })
	equal(t, "summaries begun", sleep.begun.Load(), atOnce)
	close(sleep.prepare)
	servers.Await(t, "the rest, while the first wait for the model", func() bool { return sleep.begun.Load() == people })
}
