// Package fakediscord is a stand-in for Discord. It speaks the gateway and REST
// protocols, and enforces the documented permissions and limits. Tests act as
// the people, through methods; bots connect over the wire.
package fakediscord

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"
)

// ID is a snowflake.
type ID uint64

func (id ID) String() string { return strconv.FormatUint(uint64(id), 10) }

// MarshalText spells an id as a string, as Discord does.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalJSON takes a string or a number, as Discord does.
func (id *ID) UnmarshalJSON(text []byte) error {
	if unquoted, err := strconv.Unquote(string(text)); err == nil {
		text = []byte(unquoted)
	}
	*id = parseID(string(text))
	return nil
}

func parseID(text string) ID {
	n, _ := strconv.ParseUint(text, 10, 64)
	return ID(n)
}

const epoch = 1420070400000

func (id ID) time() time.Time { return time.UnixMilli(int64(id>>22) + epoch).UTC() }

type object = map[string]any

// Server is one Discord, with any number of guilds and bots.
type Server struct {
	// URL is the API's address, without a version.
	URL  string
	http *httptest.Server

	mu           sync.Mutex
	lastID       ID
	users        map[ID]*User
	guilds       map[ID]*Guild
	channels     map[ID]*Channel
	webhooks     map[ID]*Webhook
	interactions map[string]*Interaction
	files        map[string][]byte
	sessions     map[string]*session
	sockets      map[*socket]bool
	buckets      map[string]*bucket
	rejected     map[int]int
	fault        Fault
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{
		users: map[ID]*User{}, guilds: map[ID]*Guild{}, channels: map[ID]*Channel{}, webhooks: map[ID]*Webhook{},
		interactions: map[string]*Interaction{}, files: map[string][]byte{}, sessions: map[string]*session{},
		sockets: map[*socket]bool{}, buckets: map[string]*bucket{}, rejected: map[int]int{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /gateway/", s.serveGateway)
	mux.HandleFunc("GET /attachments/", s.serveFile)
	for pattern, handle := range s.routes() {
		s.route(mux, pattern, handle)
	}
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + "/api"
	t.Cleanup(func() {
		s.Cut()
		s.http.Close()
	})
	return s
}

// Do runs f with the server at rest, so that it may read or set exported fields.
func (s *Server) Do(f func()) {
	defer s.lock()()
	f()
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) newID() ID {
	s.lastID = max(s.lastID+1, ID(time.Now().UnixMilli()-epoch)<<22)
	return s.lastID
}

func newToken() string { return rand.Text() }

// Fault is asked about each request before it takes effect, and again after.
// It returns 0 to let it go on, Drop, or a status to answer with instead.
type Fault func(r *http.Request, applied bool) int

// Drop cuts the request's connection without an answer.
const Drop = -1

// Inject sets the fault, or clears it with nil.
func (s *Server) Inject(f Fault) { s.Do(func() { s.fault = f }) }

// Rejected counts the requests that the server's own rules answered with that status.
func (s *Server) Rejected(status int) int {
	defer s.lock()()
	return s.rejected[status]
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	defer s.lock()()
	data, ok := s.files[r.URL.Path]
	if !ok || r.URL.Query().Get("hm") == "" || r.Header.Get("Authorization") != "" {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(data)
}
