package console

import (
	"fmt"
	"net/http"
	"strconv"

	"minds/audience"
	"minds/minds"
)

// roomsNamed is how many of a Mind's rooms the overview names.
const roomsNamed = 4

// Portrait is how a Mind is introduced.
type Portrait struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Identity string `json:"identity,omitempty"`
	Avatar   bool   `json:"avatar,omitempty"`
}

// Overview is the status, with where each Mind sits.
type Overview struct {
	minds.Status
	Seats map[string]Seats `json:"seats"`
}

// Seats counts a Mind's rooms and DMs, and names the first few rooms.
type Seats struct {
	Names []string `json:"names,omitempty"`
	Rooms int      `json:"rooms"`
	DMs   int      `json:"dms"`
}

func (s *Server) routeOverview(api *router) {
	api.add(pagesToo, "GET "+apiPath+"status", "How the Minds, models and connections are doing",
		answer(func(r *http.Request) (minds.Status, error) { return s.Host.Status(r.Context()) }))
	api.add(pagesToo, "GET "+apiPath+"overview", "The status, with where each Mind sits", answer(s.overview))
	api.add(pagesToo, "GET "+apiPath+"minds", "List the Minds", answer(s.portraits))
	api.add(pagesToo, "GET "+mindPath+"avatar", "A Mind's picture", stream("image/*", s.avatar))
	api.add(pagesToo, "GET "+mindPath+"rooms", "The rooms and DMs that a Mind has been in",
		forMind(s, func(r *http.Request, mind string) ([]minds.KnownRoom, error) { return s.Host.Rooms(r.Context(), mind) }))
	api.add(pagesToo, "GET "+mindPath+"usage?days", "Tokens, cost and mood by day", forMind(s, func(r *http.Request, mind string) ([]minds.Day, error) {
		days, _ := strconv.Atoi(r.URL.Query().Get("days"))
		return s.Host.Days(r.Context(), mind, max(days, 1))
	}))
}

func (s *Server) portraits(*http.Request) ([]Portrait, error) {
	all := []Portrait{}
	for _, id := range s.Host.IDs() {
		portrait := Portrait{ID: id, Name: id, Avatar: s.Host.Personas.Avatar(id) != ""}
		if p, err := s.Host.Personas.Get(id); err == nil {
			portrait.Name, portrait.Identity = p.Name, fmt.Sprintf("%.200s", p.Identity)
		}
		all = append(all, portrait)
	}
	return all, nil
}

func (s *Server) avatar(w http.ResponseWriter, r *http.Request) {
	path := s.Host.Personas.Avatar(r.PathValue("mind"))
	if path == "" {
		writeError(w, r, fmt.Errorf("%w: that Mind has no picture", minds.ErrNotFound))
		return
	}
	w.Header().Set("Cache-Control", "private, no-cache")
	http.ServeFile(w, r, path)
}

func (s *Server) overview(r *http.Request) (Overview, error) {
	status, err := s.Host.Status(r.Context())
	if err != nil {
		return Overview{}, err
	}
	o := Overview{Status: status, Seats: map[string]Seats{}}
	for _, m := range status.Minds {
		rooms, err := s.Host.Rooms(r.Context(), m.ID)
		if err != nil {
			return o, err
		}
		o.Seats[m.ID] = seatsIn(rooms)
	}
	return o, nil
}

func seatsIn(rooms []minds.KnownRoom) (seats Seats) {
	for _, room := range rooms {
		if room.Place.Audience.Kind() == audience.DM {
			seats.DMs++
		} else if seats.Rooms++; room.Name != "" && len(seats.Names) < roomsNamed {
			seats.Names = append(seats.Names, room.Name)
		}
	}
	return seats
}
