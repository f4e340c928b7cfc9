package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"minds/minds"
	"minds/model"
)

// maxRequestBytes bounds the body of a request, unless its route says otherwise.
const maxRequestBytes = 1 << 20

var (
	errTooLarge   = errors.New("too large")
	errNoToken    = errors.New("this needs the header Authorization: Bearer TOKEN, with the console's token")
	errLogin      = errors.New("that is neither the console's token nor a log-in link that is still good")
	errRefused    = errors.New("refused")
	errConflict   = errors.New("conflict")
	errUnanswered = errors.New("the Mind could not answer")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", minds.ErrInvalid, fmt.Sprintf(format, args...))
}

// Failure is the body of every response that is not a success.
type Failure struct {
	Error string `json:"error"`
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// A client that has gone cannot be told so.
	_ = json.NewEncoder(w).Encode(v)
}

// writeEvent sends one server-sent event.
func writeEvent(w http.ResponseWriter, v any) {
	fmt.Fprint(w, "data: ")
	_ = json.NewEncoder(w).Encode(v)
	fmt.Fprint(w, "\n")
	flush(w)
}

func flush(w http.ResponseWriter) { _ = http.NewResponseController(w).Flush() }

func writeError(w http.ResponseWriter, r *http.Request, err error) {
	status := statusOf(err)
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if strings.HasPrefix(r.URL.Path, completionsPath) {
		writeJSON(w, status, completionFailureOf(err))
	} else {
		writeJSON(w, status, Failure{err.Error()})
	}
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, minds.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, errNoToken), errors.Is(err, errLogin):
		return http.StatusUnauthorized
	case errors.Is(err, errRefused):
		return http.StatusForbidden
	case errors.Is(err, minds.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, errConflict), errors.Is(err, fs.ErrExist):
		return http.StatusConflict
	case errors.Is(err, errUnanswered):
		return http.StatusBadGateway
	case errors.Is(err, model.ErrUnavailable), errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// Body decodes a request's JSON body, within the usual limit.
func Body[T any](r *http.Request) (T, error) { return body[T](r, maxRequestBytes) }

// body decodes a request's JSON body of at most limit bytes.
func body[T any](r *http.Request, limit int64) (v T, err error) {
	err = json.NewDecoder(http.MaxBytesReader(nil, r.Body, limit)).Decode(&v)
	return v, unreadable(err)
}

// unreadable explains a failure to read a request's body.
func unreadable(err error) error {
	if exceeded, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("the request is %w: the limit is %d bytes", errTooLarge, exceeded.Limit)
	} else if err != nil {
		return invalid("the body is not what this route takes: %v", err)
	}
	return nil
}
