package console

import (
	"net/http"

	"minds/maintenance"
	"minds/memory"
)

func (s *Server) routeSleep(api *http.ServeMux) {
	const base = "/api/v1/minds/{mind}/"
	sleep := maintenance.New(s.Host)
	api.Handle("POST "+base+"sleep", forMind(s, func(r *http.Request, mind string) (maintenance.Report, error) {
		options, err := Body[maintenance.Options](r)
		if err != nil {
			return maintenance.Report{}, err
		}
		return sleep.Run(r.Context(), mind, options)
	}))
	api.Handle("GET "+base+"sleep", forMind(s, func(r *http.Request, mind string) ([]maintenance.Run, error) {
		return sleep.Journal(r.Context(), mind)
	}))
	api.Handle("GET "+base+"sleep/{run}", forMind(s, func(r *http.Request, mind string) (maintenance.Report, error) {
		return sleep.Report(r.Context(), mind, r.PathValue("run"))
	}))
	api.Handle("POST "+base+"sleep/{run}/undo", forMind(s, func(r *http.Request, mind string) (maintenance.Run, error) {
		return sleep.Undo(r.Context(), mind, r.PathValue("run"))
	}))
	api.Handle("GET "+base+"retired", forMind(s, func(r *http.Request, mind string) ([]memory.Record, error) {
		return sleep.Retired(r.Context(), mind)
	}))
	api.Handle("POST "+base+"retired/{id}/restore", forMind(s, func(r *http.Request, mind string) (memory.Record, error) {
		return sleep.Restore(r.Context(), mind, r.PathValue("id"))
	}))
}
