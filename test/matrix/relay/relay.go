// Package relay stands between a client and a test server, so that a test
// can delay, drop or cut what passes.
package relay

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
)

// Hook handles one request. Upstream forwards it to the server.
type Hook func(w http.ResponseWriter, r *http.Request, upstream http.Handler)

// Relay forwards every request, unless a Hook is set.
type Relay struct {
	URL    string
	server *httptest.Server
	hook   atomic.Pointer[Hook]
}

// Start relays to target until the test ends.
func Start(t testing.TB, target string) *Relay {
	t.Helper()
	address, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	upstream := httputil.NewSingleHostReverseProxy(address)
	upstream.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	relay := &Relay{}
	relay.Intercept(nil)
	relay.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		(*relay.hook.Load())(w, r, upstream)
	}))
	relay.URL = relay.server.URL
	t.Cleanup(func() {
		_ = relay.server.Listener.Close()
		relay.Cut()
		relay.server.Close()
	})
	return relay
}

// Intercept gives later requests to hook. Nil goes back to forwarding them.
func (r *Relay) Intercept(hook Hook) {
	if hook == nil {
		hook = func(w http.ResponseWriter, r *http.Request, upstream http.Handler) { upstream.ServeHTTP(w, r) }
	}
	r.hook.Store(&hook)
}

// Cut closes every open connection.
func (r *Relay) Cut() { r.server.CloseClientConnections() }

// Keep reads a request's body, and leaves it there to be read again.
func Keep(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body
}
