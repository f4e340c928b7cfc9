package console

import (
	"net/http"

	"minds/minds"
)

// NewItem is a ruling, goal or follow-up from the operator.
type NewItem struct {
	Kind minds.TaskKind `json:"kind"`
	Text string         `json:"text"`
	Room string         `json:"room"`
	When string         `json:"when,omitempty"`
}

func (s *Server) routeDesk(api *router) {
	api.add(pagesToo, "GET "+mindPath+"desk", "Follow-ups, runs, requests, rulings and goals",
		forMind(s, func(r *http.Request, mind string) ([]minds.Task, error) { return s.Host.DeskItems(r.Context(), mind) }))
	api.add(pagesToo, "POST "+mindPath+"desk", "Add a ruling, goal or followup", toMind(s, s.addItem))
	api.add(pagesToo, "POST "+mindPath+"desk/{id}/{verdict}", "Give an item the verdict approve, refuse or cancel", forMind(s, s.settleItem))
}

func (s *Server) addItem(r *http.Request, mind string, item NewItem) (minds.Task, error) {
	return s.Host.AddDeskItem(r.Context(), mind, item.Kind, item.Room, item.Text, item.When)
}

func (s *Server) settleItem(r *http.Request, mind string) (struct{}, error) {
	id, verdict := r.PathValue("id"), r.PathValue("verdict")
	if err := s.Host.SettleDeskItem(r.Context(), mind, id, verdict); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, s.journal(r, Entry{Mind: mind, Action: "settled a desk item", Detail: verdict + " " + id})
}
