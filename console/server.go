// Package console serves the HTTP API and the operator's web pages.
package console

import (
	"net/http"
	"sync"

	"minds/minds"
)

// Server answers HTTP requests for a host.
type Server struct {
	Host *minds.Host
	// Tokens are the bearer tokens that it accepts.
	Tokens []string
	// Operator is the local person whom the pages speak as. Their own DMs are never withheld.
	Operator string
	// Name is the host name that it listens on, if it was given one.
	Name    string
	Version string
	// Stopping is closed once the host has begun to shut down.
	Stopping <-chan struct{}

	sessions  sessions
	readiness readiness
	// saving makes one save of a persona finish before the next checks the file's version.
	saving sync.Mutex
}

// Handler routes requests.
func (s *Server) Handler() http.Handler {
	api := &router{server: s, mux: http.NewServeMux()}
	s.routeMessages(api)
	s.routeOverview(api)
	s.routeMemory(api)
	s.routeRecords(api)
	s.routeTurns(api)
	s.routePersona(api)
	s.routeCharacter(api)
	s.routeDesk(api)
	s.routeSleep(api)
	s.routeCompletions(api)
	s.routeSession(api)
	s.routeHealth(api)
	routeOpenAPI(api)
	s.routePages(api.mux)
	return withSafeHeaders(api)
}

// contentPolicy allows nothing from elsewhere, nothing inline, and no markup made from strings.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func withSafeHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
