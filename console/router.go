package console

import (
	"net/http"
	"reflect"
	"strings"
)

const (
	apiPath  = "/api/v1/"
	mindPath = apiPath + "minds/{mind}/"
)

// access says who may call a route.
type access int

const (
	// tokenOnly routes may give DM content away unasked, so the pages cannot call them.
	tokenOnly access = iota
	// pagesToo routes also take a browser's session, from which DM content is withheld.
	pagesToo
	anyone
)

// router serves routes, and keeps what the OpenAPI document says of them.
type router struct {
	server *Server
	mux    *http.ServeMux
	routes []route
}

type route struct {
	endpoint
	access                access
	method, path, summary string
	query                 []string
}

// endpoint is a handler with the types of its bodies.
type endpoint struct {
	http.HandlerFunc
	in, out reflect.Type
	// takes and gives are the media types of bodies that are not JSON.
	takes, gives string
}

// add takes a ServeMux pattern, followed by any query parameters as in "?days&room".
func (api *router) add(who access, pattern, summary string, e endpoint) {
	pattern, query, _ := strings.Cut(pattern, "?")
	method, path, _ := strings.Cut(pattern, " ")
	api.routes = append(api.routes, route{e, who, method, path, summary, strings.FieldsFunc(query, func(r rune) bool { return r == '&' })})
	api.mux.Handle(pattern, api.server.admit(who, e))
}

// ServeHTTP tells only those with a token which routes and methods do not exist.
func (api *router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	who := anyone
	if _, pattern := api.mux.Handler(r); pattern == "" {
		who = tokenOnly
	}
	api.server.admit(who, api.mux).ServeHTTP(w, r)
}

// stream is an endpoint that writes its own response.
func stream(mediaType string, handle http.HandlerFunc) endpoint {
	return endpoint{HandlerFunc: handle, gives: mediaType}
}

// Respond makes a handler of a function that returns a JSON value.
func Respond[T any](handle func(*http.Request) (T, error)) http.Handler { return answer(handle) }

func answer[T any](handle func(*http.Request) (T, error)) endpoint {
	return endpoint{out: reflect.TypeFor[T](), HandlerFunc: func(w http.ResponseWriter, r *http.Request) {
		var result any
		result, err := handle(r)
		if err == nil {
			result, err = veilOf(r).cover(result)
		}
		if err != nil {
			writeError(w, r, err)
		} else {
			writeJSON(w, http.StatusOK, result)
		}
	}}
}

// answerBody is answer for a route that takes JSON.
func answerBody[In, Out any](handle func(*http.Request, In) (Out, error)) endpoint {
	return taking[In](answer(func(r *http.Request) (out Out, err error) {
		in, err := Body[In](r)
		if err != nil {
			return out, err
		}
		return handle(r, in)
	}))
}

func taking[In any](e endpoint) endpoint {
	e.in = reflect.TypeFor[In]()
	return e
}

// forMind is answer for a route with a {mind} in its path.
func forMind[T any](s *Server, handle func(r *http.Request, mind string) (T, error)) endpoint {
	return answer(func(r *http.Request) (result T, err error) {
		mind, err := s.Host.Resolve(r.PathValue("mind"))
		if err != nil {
			return result, err
		}
		return handle(r, mind)
	})
}

// toMind is forMind for a route that takes JSON.
func toMind[In, Out any](s *Server, handle func(r *http.Request, mind string, in In) (Out, error)) endpoint {
	return taking[In](forMind(s, func(r *http.Request, mind string) (out Out, err error) {
		in, err := Body[In](r)
		if err != nil {
			return out, err
		}
		return handle(r, mind, in)
	}))
}
