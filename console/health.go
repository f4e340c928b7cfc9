package console

import (
	"context"
	"net/http"
	"reflect"
	"sync"
	"time"

	"minds/desk"
)

const (
	// readinessLife keeps callers with no token from putting load on the stores.
	readinessLife     = time.Second
	readinessPatience = 3 * time.Second
)

// Health is the answer to a probe. It names the parts that fail, and leaves their causes to the status.
type Health struct {
	Status  string   `json:"status"`
	Failing []string `json:"failing,omitempty"`
}

type readiness struct {
	mu      sync.Mutex
	checked time.Time
	failing []string
}

func (s *Server) routeHealth(api *router) {
	api.add(anyone, "GET /healthz", "Whether the process is alive", answer(func(*http.Request) (Health, error) { return Health{Status: "ok"}, nil }))
	api.add(anyone, "GET /readyz", "Whether the stores answer and every connection is in sync; 503 if not",
		endpoint{HandlerFunc: s.ready, out: reflect.TypeFor[Health]()})
	api.add(tokenOnly, "GET /metrics", "Prometheus metrics", stream("text/plain", s.metrics))
}

func (s *Server) ready(w http.ResponseWriter, _ *http.Request) {
	if failing := s.failing(); len(failing) > 0 {
		writeJSON(w, http.StatusServiceUnavailable, Health{"not ready", failing})
	} else {
		writeJSON(w, http.StatusOK, Health{Status: "ok"})
	}
}

func (s *Server) failing() []string {
	select {
	case <-s.Stopping:
		return []string{"shutting down"}
	default:
	}
	s.readiness.mu.Lock()
	defer s.readiness.mu.Unlock()
	if time.Since(s.readiness.checked) > readinessLife {
		s.readiness.failing = s.probe()
		s.readiness.checked = time.Now()
	}
	return s.readiness.failing
}

func (s *Server) probe() (failing []string) {
	ctx, cancel := context.WithTimeout(context.Background(), readinessPatience)
	defer cancel()
	connections, err := s.Host.Connections(ctx)
	if err == nil {
		_, err = s.Host.Desk.Get(ctx, desk.HostSpace, "ready")
	}
	if err != nil {
		return []string{"desk"}
	}
	if ids := s.Host.IDs(); len(ids) > 0 {
		if _, err := s.Host.Memory.Store.Get(ctx, ids[0], []string{"ready"}); err != nil {
			failing = append(failing, "memory")
		}
	}
	for _, c := range connections {
		if c.Problem != "" {
			failing = append(failing, "connection "+c.Name)
		}
	}
	return failing
}
