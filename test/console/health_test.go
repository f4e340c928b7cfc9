package console_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"minds/bridges"
	"minds/desk"
	"minds/memory"
	"minds/minds"
	"minds/test/rig"
	"minds/test/servers"
)

var errDown = errors.New("the server is unreachable: check that it is running")

// reporting is a network whose syncs go as the test says.
type reporting struct {
	bridges.Bridge
	syncs chan error
}

func (r reporting) Run(ctx context.Context, s bridges.Session) error {
	for {
		select {
		case err := <-r.syncs:
			s.Report(err)
		case <-ctx.Done():
			return nil
		}
	}
}

func withReporting(syncs chan error) func(*minds.Host) {
	return func(h *minds.Host) { h.Bridges["network"] = reporting{h.Bridges["network"], syncs} }
}

type failingMemory struct {
	memory.Store
	down *atomic.Bool
}

func (m failingMemory) Get(ctx context.Context, mind string, ids []string) ([]memory.Record, error) {
	if m.down.Load() {
		return nil, errDown
	}
	return m.Store.Get(ctx, mind, ids)
}

type failingDesk struct {
	desk.Store
	down *atomic.Bool
}

func (d failingDesk) Get(ctx context.Context, space string, keys ...string) ([]desk.Doc, error) {
	if d.down.Load() {
		return nil, errDown
	}
	return d.Store.Get(ctx, space, keys...)
}

func TestReadinessFollowsTheStoresAndTheConnections(t *testing.T) {
	var deskDown, memoryDown atomic.Bool
	syncs := make(chan error)
	s := newSite(t, rig.Options{Wire: withReporting(syncs), Stores: func(t testing.TB, home string) (desk.Store, memory.Store) {
		d, m := rig.Embedded(t, home)
		return failingDesk{d, &deskDown}, failingMemory{m, &memoryDown}
	}})
	becomes := func(want int, part string) {
		t.Helper()
		servers.Await(t, part, func() bool {
			status, _, body := s.stranger().do(http.MethodGet, "/readyz", nil)
			return status == want && strings.Contains(body, part)
		})
		s.stranger().get("/healthz")
	}
	syncs <- nil
	becomes(http.StatusOK, "ok")
	s.DM("Ada", "luna", "hello")
	has(t, s.api.get("/metrics"), `minds_connection_up{connection="network"} 1`, `minds_model_calls_total{mind="luna"} 1`, "go_goroutines")

	syncs <- errDown
	memoryDown.Store(true)
	becomes(http.StatusServiceUnavailable, `["memory","connection network"]`)
	has(t, s.api.get("/metrics"), `minds_connection_up{connection="network"} 0`, "minds_ready 0")
	deskDown.Store(true)
	becomes(http.StatusServiceUnavailable, "desk")
	has(t, s.api.get("/metrics"), "minds_desk_up 0")

	deskDown.Store(false)
	memoryDown.Store(false)
	syncs <- nil
	becomes(http.StatusOK, "ok")
}
