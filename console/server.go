// Package console serves the HTTP API and the operator's web pages.
package console

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"minds/minds"
	"minds/model"
)

// maxRequestBytes bounds the body of a request, unless its route says otherwise.
const maxRequestBytes = 1 << 20

// Server answers HTTP requests for a host.
type Server struct {
	Host *minds.Host
	// Tokens are the bearer tokens that it accepts.
	Tokens []string
}

// Handler routes requests. Only /healthz needs no token.
func (s *Server) Handler() http.Handler {
	api := http.NewServeMux()
	s.routeMessages(api)
	s.routeMemory(api)
	s.routeDesk(api)
	s.routeSleep(api)
	api.Handle("GET /api/v1/status", Respond(func(r *http.Request) (minds.Status, error) { return s.Host.Status(r.Context()) }))

	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", s.health)
	mux.Handle("/", s.Authorised(api))
	return mux
}

// Authorised refuses requests that carry none of the tokens.
func (s *Server) Authorised(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		matches := func(token string) bool {
			return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(given)) == 1
		}
		if !strings.EqualFold(scheme, "Bearer") || !slices.ContainsFunc(s.Tokens, matches) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeJSON(w, http.StatusUnauthorized, Failure{"this needs the header Authorization: Bearer TOKEN, with the console's token"})
			return
		}
		next.ServeHTTP(w, r)
	})
}

// health says that the process is alive.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

// Failure is the body of every response that is not a success.
type Failure struct {
	Error string `json:"error"`
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	// A client that has gone cannot be told so.
	_ = json.NewEncoder(w).Encode(v)
}

func writeError(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge || errors.Is(err, errTooLarge):
		status = http.StatusRequestEntityTooLarge
	case errors.Is(err, minds.ErrInvalid):
		status = http.StatusBadRequest
	case errors.Is(err, minds.ErrNotFound):
		status = http.StatusNotFound
	case errors.Is(err, model.ErrUnavailable), errors.Is(err, context.Canceled):
		status = http.StatusServiceUnavailable
	}
	writeJSON(w, status, Failure{err.Error()})
}

var errTooLarge = errors.New("too large")

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", minds.ErrInvalid, fmt.Sprintf(format, args...))
}

// Respond makes a handler of a function that returns a JSON value.
func Respond[T any](handle func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if result, err := handle(r); err != nil {
			writeError(w, err)
		} else {
			writeJSON(w, http.StatusOK, result)
		}
	})
}

// forMind is Respond for a route with a {mind} in its path.
func forMind[T any](s *Server, handle func(r *http.Request, mind string) (T, error)) http.Handler {
	return Respond(func(r *http.Request) (result T, err error) {
		mind, err := s.Host.Resolve(r.PathValue("mind"))
		if err != nil {
			return result, err
		}
		return handle(r, mind)
	})
}

// Body decodes a request's JSON body, within the usual limit.
func Body[T any](r *http.Request) (T, error) { return body[T](r, maxRequestBytes) }

// body decodes a request's JSON body of at most limit bytes.
func body[T any](r *http.Request, limit int64) (T, error) {
	var v T
	err := json.NewDecoder(http.MaxBytesReader(nil, r.Body, limit)).Decode(&v)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return v, fmt.Errorf("%w: the limit is %d bytes", err, limit)
	} else if err != nil {
		return v, invalid("the body is not the JSON that this route takes: %v", err)
	}
	return v, nil
}
