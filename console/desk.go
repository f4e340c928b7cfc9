package console

import (
	"net/http"
	"strconv"

	"minds/minds"
)

// NewItem is a ruling, goal or follow-up from the operator.
type NewItem struct {
	Kind minds.TaskKind `json:"kind"`
	Text string         `json:"text"`
	Room string         `json:"room"`
	When string         `json:"when,omitempty"`
}

func (s *Server) routeDesk(api *http.ServeMux) {
	const base = "/api/v1/minds/{mind}/"
	api.Handle("GET "+base+"desk", forMind(s, func(r *http.Request, mind string) ([]minds.Task, error) {
		return s.Host.DeskItems(r.Context(), mind)
	}))
	api.Handle("POST "+base+"desk", forMind(s, func(r *http.Request, mind string) (minds.Task, error) {
		item, err := Body[NewItem](r)
		if err != nil {
			return minds.Task{}, err
		}
		return s.Host.AddDeskItem(r.Context(), mind, item.Kind, item.Room, item.Text, item.When)
	}))
	api.Handle("POST "+base+"desk/{id}/{verdict}", forMind(s, func(r *http.Request, mind string) (struct{}, error) {
		return struct{}{}, s.Host.SettleDeskItem(r.Context(), mind, r.PathValue("id"), r.PathValue("verdict"))
	}))
	api.Handle("GET "+base+"rooms", forMind(s, func(r *http.Request, mind string) ([]minds.KnownRoom, error) {
		return s.Host.Rooms(r.Context(), mind)
	}))
	api.Handle("GET "+base+"usage", forMind(s, func(r *http.Request, mind string) ([]minds.Day, error) {
		days, _ := strconv.Atoi(r.URL.Query().Get("days"))
		return s.Host.Days(r.Context(), mind, max(days, 1))
	}))
}
