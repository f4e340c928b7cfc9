package console

import (
	"log/slog"
	"net/http"
	"reflect"
	"strings"
	"time"

	"minds/model"
)

// Login is the console's token, or the code from a log-in link.
type Login struct {
	Secret string `json:"secret"`
}

// SessionKey goes with the session's cookie, in the header Session-Key.
type SessionKey struct {
	Key string `json:"key"`
}

// LoginLink is to be put after the console's address.
type LoginLink struct {
	Path string `json:"path"`
}

// Session is what the pages need to know of their visit.
type Session struct {
	Operator string `json:"operator"`
	Version  string `json:"version"`
	// Now is by the host's clock, which a browser's may differ from.
	Now      time.Time            `json:"now"`
	Revealed map[string]time.Time `json:"revealed,omitempty" jsonschema:"The Minds whose DMs are shown, and until when."`
}

// Reveal asks to see a Mind's DMs, or to have them withheld again.
type Reveal struct {
	Show   bool   `json:"show"`
	Reason string `json:"reason,omitempty" jsonschema:"Kept in the journal."`
}

func (s *Server) routeSession(api *router) {
	api.add(anyone, "POST "+apiPath+"login", "Trade the token or a link's code for a session",
		taking[Login](endpoint{HandlerFunc: s.login, out: reflect.TypeFor[SessionKey]()}))
	api.add(tokenOnly, "POST "+apiPath+"login/link", "Make a link that logs one browser in",
		answer(func(*http.Request) (LoginLink, error) { return LoginLink{s.LoginPath()}, nil }))
	api.add(pagesToo, "POST "+apiPath+"logout", "End the session", answer(func(r *http.Request) (struct{}, error) {
		if v, ok := visitOf(r); ok {
			s.sessions.end(v.session)
		}
		return struct{}{}, nil
	}))
	api.add(pagesToo, "GET "+apiPath+"session", "Who the pages speak as, and whose DMs they show", answer(s.session))
	api.add(pagesToo, "POST "+mindPath+"reveal", "Show this session a Mind's DMs for 15 minutes, and journal it", toMind(s, s.reveal))
	api.add(pagesToo, "GET "+apiPath+"journal?after", "What operators have looked at and changed, newest first", answer(s.readJournal))
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) {
	var login Login
	err := s.checkBrowser(r)
	if err == nil {
		login, err = Body[Login](r)
	}
	if secret := strings.TrimSpace(login.Secret); err == nil && !s.isToken(secret) && !s.sessions.redeem(secret) {
		slog.Warn("refused a log-in to the console", "from", r.RemoteAddr)
		err = errLogin
	}
	if err != nil {
		writeError(w, r, err)
		return
	}
	session := s.sessions.begin()
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: session.secret, Path: apiPath, MaxAge: int(sessionLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	})
	writeJSON(w, http.StatusOK, SessionKey{session.key})
}

func (s *Server) session(r *http.Request) (Session, error) {
	session := Session{Operator: s.Operator, Version: s.Version, Now: s.Host.Now()}
	if v, ok := visitOf(r); ok {
		session.Revealed = v.session.shown(session.Now)
	}
	return session, nil
}

func (s *Server) reveal(r *http.Request, mind string, asked Reveal) (Session, error) {
	v, ok := visitOf(r)
	if !ok {
		return Session{}, invalid("nothing is withheld from a request with a token")
	}
	var until time.Time
	if asked.Show {
		// The journal comes first, so that nothing is ever shown without its entry.
		if err := s.journal(r, Entry{Mind: mind, Action: "showed DMs", Detail: model.Clip(model.Inline(asked.Reason), 100)}); err != nil {
			return Session{}, err
		}
		until = s.Host.Now().Add(revealLife)
	}
	v.session.reveal(mind, until)
	return s.session(r)
}
