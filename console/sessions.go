package console

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"time"
)

const (
	codeLife    = time.Hour
	sessionLife = 7 * 24 * time.Hour
	revealLife  = 15 * time.Minute
)

// sessions are the browsers that have logged in to this process, and the codes that will let one more in.
type sessions struct {
	mu    sync.Mutex
	codes map[string]time.Time
	open  map[string]*session
}

type session struct {
	// A request needs both. Browsers send a cookie to every port of a machine, so
	// the pages keep the key where only their own origin can read it.
	secret, key string
	expires     time.Time

	mu sync.Mutex
	// revealed holds, by Mind, until when its DMs are shown.
	revealed map[string]time.Time
}

// cookieName holds the port, so that two hosts on one machine do not log each other out.
func cookieName(r *http.Request) string { return "minds" + (&url.URL{Host: r.Host}).Port() }

// LoginPath is the path of a link that logs one browser in, within the hour.
// The code is in the fragment, so it reaches no proxy's log and no link preview uses it up.
func (s *Server) LoginPath() string {
	all := &s.sessions
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.codes == nil {
		all.codes = map[string]time.Time{}
	}
	maps.DeleteFunc(all.codes, func(_ string, expires time.Time) bool { return time.Now().After(expires) })
	code := rand.Text()
	all.codes[code] = time.Now().Add(codeLife)
	return "/#login=" + code
}

func (all *sessions) redeem(code string) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	expires := all.codes[code]
	delete(all.codes, code)
	return time.Now().Before(expires)
}

func (all *sessions) begin() *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.open == nil {
		all.open = map[string]*session{}
	}
	maps.DeleteFunc(all.open, func(_ string, s *session) bool { return time.Now().After(s.expires) })
	s := &session{secret: rand.Text(), key: rand.Text(), expires: time.Now().Add(sessionLife), revealed: map[string]time.Time{}}
	all.open[s.secret] = s
	return s
}

// of returns nil unless the request has the cookie and the key of a live session.
func (all *sessions) of(r *http.Request) *session {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return nil
	}
	// Pictures and event streams cannot be fetched with a header.
	key := cmp.Or(r.Header.Get("Session-Key"), r.URL.Query().Get("key"))
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.open[cookie.Value]; s != nil && time.Now().Before(s.expires) && same(s.key, key) {
		return s
	}
	return nil
}

func (all *sessions) end(s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.open, s.secret)
}

func (s *session) reveal(mind string, until time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revealed[mind] = until
}

// shown returns the Minds whose DMs are shown now, and until when.
func (s *session) shown(now time.Time) map[string]time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.revealed, func(_ string, until time.Time) bool { return !now.Before(until) })
	return maps.Clone(s.revealed)
}
