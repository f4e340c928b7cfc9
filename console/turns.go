package console

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"minds/minds"
)

func (s *Server) routeTurns(api *router) {
	api.add(pagesToo, "GET "+mindPath+"turns", "Recent turns, newest first, without their prompts", forMind(s, s.turns))
	api.add(pagesToo, "GET "+mindPath+"turns/{id}", "All that went into the turn that made a reply",
		forMind(s, func(r *http.Request, mind string) (minds.Trace, error) {
			return s.turn(r.Context(), mind, r.PathValue("id"))
		}))
}

func (s *Server) turns(r *http.Request, mind string) ([]minds.Trace, error) {
	traces, err := s.Host.Traces(r.Context(), mind)
	for i := range traces {
		t := &traces[i]
		t.RestsOn, t.Recalled, t.System, t.Prompt, t.Tools = nil, nil, "", nil, nil
	}
	return traces, err
}

func (s *Server) turn(ctx context.Context, mind, id string) (minds.Trace, error) {
	traces, err := s.Host.Traces(ctx, mind)
	if err != nil {
		return minds.Trace{}, err
	}
	i := slices.IndexFunc(traces, func(t minds.Trace) bool { return t.ID == id })
	if i < 0 {
		return minds.Trace{}, fmt.Errorf("%w: that turn is no longer kept", minds.ErrNotFound)
	}
	return traces[i], nil
}
