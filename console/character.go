package console

import (
	"net/http"

	"minds/minds"
)

// Observed gives the id of the note that an observation became.
type Observed struct {
	Record string `json:"record"`
}

func (s *Server) routeCharacter(api *router) {
	api.add(pagesToo, "GET "+mindPath+"character", "What a Mind has become: mood, situation, crystals and plan",
		forMind(s, func(r *http.Request, mind string) (minds.Character, error) {
			return s.Host.Character(r.Context(), mind)
		}))
	api.add(pagesToo, "GET "+mindPath+"bonds", "A Mind's bonds, the strongest first",
		forMind(s, func(r *http.Request, mind string) ([]minds.Tie, error) { return s.Host.Ties(r.Context(), mind) }))
	api.add(pagesToo, "POST "+mindPath+"crystals/{id}/remove", "Take something out of what a Mind has become", forMind(s, s.removeCrystal))
	api.add(tokenOnly, "POST "+mindPath+"observations", "Have a Mind notice something in a room",
		toMind(s, func(r *http.Request, mind string, o minds.Observation) (Observed, error) {
			id, err := s.Host.Observe(r.Context(), mind, o)
			return Observed{id}, err
		}))
	api.add(tokenOnly, "POST "+mindPath+"emotions", "Move a Mind's mood",
		toMind(s, func(r *http.Request, mind string, e minds.Emotion) (minds.NamedMood, error) {
			return s.Host.Feel(r.Context(), mind, e)
		}))
	api.add(pagesToo, "POST "+mindPath+"situation", "Set a Mind's situation in every room, or clear it with empty text",
		toMind(s, func(r *http.Request, mind string, in Text) (struct{}, error) {
			return struct{}{}, s.Host.SetSituation(r.Context(), mind, in.Text)
		}))
}

func (s *Server) removeCrystal(r *http.Request, mind string) (struct{}, error) {
	if err := s.Host.RemoveCrystal(r.Context(), mind, r.PathValue("id")); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, s.journal(r, Entry{Mind: mind, Action: "removed a crystal", Detail: r.PathValue("id")})
}
