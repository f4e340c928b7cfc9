package console

import (
	"embed"
	"net/http"
)

//go:embed web
var web embed.FS

// routePages serves the front end. Its files hold no data, so they need no log-in.
func (s *Server) routePages(mux *http.ServeMux) {
	serve := func(w http.ResponseWriter, r *http.Request, name string) {
		if err := s.checkBrowser(r); err != nil {
			writeError(w, r, err)
		} else {
			http.ServeFileFS(w, r, web, name)
		}
	}
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serve(w, r, "web/index.html") })
	mux.HandleFunc("GET /web/", func(w http.ResponseWriter, r *http.Request) { serve(w, r, r.URL.Path[1:]) })
}
