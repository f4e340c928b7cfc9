package console

import (
	"net/http"

	"minds/maintenance"
	"minds/memory"
)

func (s *Server) routeSleep(api *router) {
	sleep := maintenance.New(s.Host)
	api.add(pagesToo, "POST "+mindPath+"sleep", "Run a maintenance pass now",
		toMind(s, func(r *http.Request, mind string, options maintenance.Options) (maintenance.Report, error) {
			return sleep.Run(r.Context(), mind, options)
		}))
	api.add(pagesToo, "GET "+mindPath+"sleep", "Past passes, newest first",
		forMind(s, func(r *http.Request, mind string) ([]maintenance.Run, error) { return sleep.Journal(r.Context(), mind) }))
	api.add(pagesToo, "GET "+mindPath+"sleep/{run}", "What a pass changed", forMind(s, func(r *http.Request, mind string) (maintenance.Report, error) {
		return sleep.Report(r.Context(), mind, r.PathValue("run"))
	}))
	api.add(pagesToo, "POST "+mindPath+"sleep/{run}/undo", "Take a pass back", forMind(s, func(r *http.Request, mind string) (maintenance.Run, error) {
		run, err := sleep.Undo(r.Context(), mind, r.PathValue("run"))
		if err != nil {
			return run, err
		}
		return run, s.journal(r, Entry{Mind: mind, Action: "undid a sleep", Detail: run.ID})
	}))
	api.add(tokenOnly, "GET "+mindPath+"retired", "The retired records that can be restored",
		forMind(s, func(r *http.Request, mind string) ([]memory.Record, error) { return sleep.Retired(r.Context(), mind) }))
	api.add(tokenOnly, "POST "+mindPath+"retired/{id}/restore", "Put a retired record back in force",
		forMind(s, func(r *http.Request, mind string) (memory.Record, error) {
			return sleep.Restore(r.Context(), mind, r.PathValue("id"))
		}))
}
