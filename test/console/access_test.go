package console_test

import (
	"bytes"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"minds/console"
	"minds/test/rig"
)

var parameter = regexp.MustCompile(`\{\w+\}`)

func TestOnlyProbesAndLoggingInNeedNoToken(t *testing.T) {
	s := newSite(t, rig.Options{})
	var open []string
	for pattern, op := range s.operations() {
		method, path, _ := strings.Cut(parameter.ReplaceAllString(pattern, "luna"), " ")
		if op.Security != nil {
			open = append(open, pattern)
			continue
		}
		s.stranger().expect(http.StatusUnauthorized, method, path, nil)
		s.api.with("Authorization", "Bearer wrong").expect(http.StatusUnauthorized, method, path, nil)
	}
	s.stranger().expect(http.StatusUnauthorized, http.MethodGet, "/api/v1/nothing", nil)
	s.api.expect(http.StatusMethodNotAllowed, http.MethodDelete, "/api/v1/status", nil)
	if slices.Sort(open); !slices.Equal(open, []string{"GET /healthz", "GET /readyz", "POST /api/v1/login"}) {
		t.Fatal(open)
	}
}

func TestALinkLogsOneBrowserIn(t *testing.T) {
	s := newSite(t, rig.Options{})
	link := decode[console.LoginLink](t, s.api.post("/api/v1/login/link", nil)).Path
	lacks(t, link, token)
	login, first := object{"secret": strings.TrimPrefix(link, "/#login=")}, s.stranger()
	_, header, body := first.do(http.MethodPost, "/api/v1/login", login)
	has(t, header.Get("Set-Cookie"), "HttpOnly", "SameSite=Strict")
	lacks(t, header.Get("Set-Cookie"), token)
	key := decode[console.SessionKey](t, body).Key
	for _, half := range []*caller{first, s.stranger().with("Session-Key", key)} {
		half.expect(http.StatusUnauthorized, http.MethodGet, "/api/v1/overview", nil)
	}
	first = first.with("Session-Key", key)
	first.get("/api/v1/overview")

	s.stranger().refused(http.StatusUnauthorized, "/api/v1/login", login)
	s.stranger().refused(http.StatusUnauthorized, "/api/v1/login", object{"secret": ""})
	first.refused(http.StatusUnauthorized, "/api/v1/login/link", nil)
	first.post("/api/v1/logout", nil)
	first.expect(http.StatusUnauthorized, http.MethodGet, "/api/v1/overview", nil)
}

func TestAnotherSiteCannotUseASession(t *testing.T) {
	s := newSite(t, rig.Options{})
	visitor, change := s.visitor(), object{"text": "at sea"}
	for _, from := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://other.example"}} {
		visitor.with(from[0], from[1]).refused(http.StatusForbidden, luna+"situation", change)
		s.stranger().with(from[0], from[1]).refused(http.StatusForbidden, "/api/v1/login", object{"secret": token})
	}
	visitor.with("Origin", s.url).post(luna+"situation", change)
}

func TestAForeignHostNameGetsNoPagesButATokenStillWorks(t *testing.T) {
	s := newSite(t, rig.Options{})
	address, err := url.Parse(s.url + "/api/v1/")
	rig.Must(t, err)
	visitor := s.visitor()
	session := visitor.client.Jar.Cookies(address)[0].String()
	for _, name := range []string{"rebound.example", "localhost.rebound.example", "127.0.0.1.rebound.example"} {
		host := name + ":" + address.Port()
		foreign := s.stranger().with("Host", host)
		foreign.expect(http.StatusForbidden, http.MethodGet, "/", nil)
		foreign.refused(http.StatusForbidden, "/api/v1/login", object{"secret": token})
		visitor.with("Host", host).with("Cookie", session).expect(http.StatusForbidden, http.MethodGet, "/api/v1/status", nil)
		foreign.get("/healthz")
		s.api.with("Host", host).get("/api/v1/status")
	}
	for _, host := range []string{"localhost:8737", "[::1]:8737", "192.0.2.7"} {
		s.stranger().with("Host", host).get("/")
	}
}

func TestPagesComeWithAStrictPolicy(t *testing.T) {
	s := newSite(t, rig.Options{})
	_, header, page := s.stranger().do(http.MethodGet, "/", nil)
	has(t, header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for")
	lacks(t, header.Get("Content-Security-Policy")+page, "unsafe", "http:", "https:", "<style")
	_, header, _ = s.stranger().do(http.MethodGet, "/web/app.js", nil)
	has(t, header.Get("Content-Type"), "javascript")
}

func TestRequestsAreLimited(t *testing.T) {
	s := newSite(t, rig.Options{})
	huge := append([]byte(`{"text":"`), bytes.Repeat([]byte("a"), 1<<20)...)
	for _, path := range []string{"/api/v1/messages", "/api/v1/login", luna + "observations", luna + "records"} {
		has(t, s.stranger().with("Authorization", "bearer "+token).refused(http.StatusRequestEntityTooLarge, path, huge), "limit")
	}
	s.api.refused(http.StatusBadRequest, "/api/v1/messages", []byte("{"))
}
