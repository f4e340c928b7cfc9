package console

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Authorised refuses requests that carry none of the tokens.
func (s *Server) Authorised(next http.Handler) http.Handler { return s.admit(tokenOnly, next) }

// admit lets a request through with a token or, if the route allows it, with a browser's session.
func (s *Server) admit(who access, next http.Handler) http.Handler {
	if who == anyone {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") && s.isToken(token) {
			next.ServeHTTP(w, r)
			return
		}
		session := s.sessions.of(r)
		if who == tokenOnly || session == nil {
			writeError(w, r, errNoToken)
		} else if err := s.checkBrowser(r); err != nil {
			writeError(w, r, err)
		} else {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitKey{}, visit{s, session})))
		}
	})
}

func (s *Server) isToken(given string) bool {
	return slices.ContainsFunc(s.Tokens, func(token string) bool { return same(token, given) })
}

func same(secret, given string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(secret), []byte(given)) == 1
}

// visit is in the context of a request that came with a session in place of a token.
type visit struct {
	server  *Server
	session *session
}

type visitKey struct{}

func visitOf(r *http.Request) (visit, bool) {
	v, ok := r.Context().Value(visitKey{}).(visit)
	return v, ok
}

// checkBrowser refuses what another site has had a browser send. A token needs no such check, as no browser adds one by itself.
func (s *Server) checkBrowser(r *http.Request) error {
	// A name that someone else controls could be pointed at this machine. An address cannot.
	name := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if _, err := netip.ParseAddr(name); err != nil && name != "localhost" && (name == "" || !strings.EqualFold(name, s.Name)) {
		return fmt.Errorf("%w: open the console by its IP address, as localhost, or by the name in console.listen", errRefused)
	}
	if err := new(http.CrossOriginProtection).Check(r); err != nil {
		return fmt.Errorf("%w: %w", errRefused, err)
	}
	return nil
}
