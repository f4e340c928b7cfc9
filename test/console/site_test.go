package console_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"minds/console"
	"minds/memory"
	"minds/test/rig"
)

const (
	token    = "test-token"
	operator = "Sam"
	luna     = "/api/v1/minds/luna/"
)

type object = map[string]any

// site is a host behind its console.
type site struct {
	*rig.Rig
	server *console.Server
	url    string
	// api calls with the token, and holds each exchange to the OpenAPI document.
	api *caller
}

func newSite(t testing.TB, o rig.Options) *site {
	t.Helper()
	s := &site{Rig: rig.New(t, o)}
	s.server = &console.Server{Host: s.Host, Tokens: []string{token}, Operator: operator, Version: "test"}
	listening := httptest.NewServer(s.server.Handler())
	t.Cleanup(func() {
		listening.CloseClientConnections()
		listening.Close()
	})
	s.url = listening.URL
	s.api = s.stranger().with("Authorization", "Bearer "+token)
	return s
}

type caller struct {
	*site
	client *http.Client
	header http.Header
}

func (s *site) stranger() *caller {
	jar, err := cookiejar.New(nil)
	rig.Must(s.T, err)
	return &caller{site: s, client: &http.Client{Jar: jar}, header: http.Header{}}
}

// visitor has logged in as the pages do.
func (s *site) visitor() *caller {
	c := s.stranger()
	return c.with("Session-Key", decode[console.SessionKey](s.T, c.post("/api/v1/login", object{"secret": token})).Key)
}

func (c *caller) with(name, value string) *caller {
	changed := *c
	changed.header = c.header.Clone()
	changed.header.Set(name, value)
	return &changed
}

// do sends bytes as they are, and anything else as JSON.
func (c *caller) do(method, path string, in any) (int, http.Header, string) {
	c.T.Helper()
	payload, raw := in.([]byte)
	if !raw && in != nil {
		payload, _ = json.Marshal(in)
	}
	request, err := http.NewRequestWithContext(c.T.Context(), method, c.url+path, bytes.NewReader(payload))
	rig.Must(c.T, err)
	request.Header, request.Host = c.header.Clone(), c.header.Get("Host")
	response, err := c.client.Do(request)
	rig.Must(c.T, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	rig.Must(c.T, err)
	if c.header.Get("Authorization") == "Bearer "+token && response.Header.Get("Content-Type") == "application/json" && !strings.Contains(path, "openapi") {
		c.conform(request, response.StatusCode, payload, body)
	}
	return response.StatusCode, response.Header, string(body)
}

func (c *caller) expect(status int, method, path string, in any) string {
	c.T.Helper()
	got, _, body := c.do(method, path, in)
	if got != status {
		c.T.Fatalf("%s %s gave %d, not %d: %s", method, path, got, status, body)
	}
	return body
}

func (c *caller) get(path string) string {
	c.T.Helper()
	return c.expect(http.StatusOK, http.MethodGet, path, nil)
}

func (c *caller) post(path string, in any) string {
	c.T.Helper()
	return c.expect(http.StatusOK, http.MethodPost, path, in)
}

func (c *caller) refused(status int, path string, in any) string {
	c.T.Helper()
	return c.expect(status, http.MethodPost, path, in)
}

type media struct {
	Content map[string]struct{ Schema *jsonschema.Schema }
}

type operation struct {
	Summary     string
	Security    []any
	RequestBody media
	Responses   map[string]media
}

// The document is the same for every site, and slow to decode.
var operations map[string]operation

// operations are keyed by method and path.
func (s *site) operations() map[string]operation {
	if operations == nil {
		document := decode[struct {
			Paths map[string]map[string]operation
		}](s.T, s.api.get("/api/v1/openapi.json"))
		operations = map[string]operation{}
		for path, methods := range document.Paths {
			for method, op := range methods {
				operations[strings.ToUpper(method)+" "+path] = op
			}
		}
	}
	return operations
}

func (s *site) conform(request *http.Request, status int, sent, received []byte) {
	s.T.Helper()
	mux := http.NewServeMux()
	for pattern := range s.operations() {
		mux.Handle(pattern, http.NotFoundHandler())
	}
	_, pattern := mux.Handler(request)
	op, documented := s.operations()[pattern]
	if !documented {
		s.T.Fatalf("the OpenAPI document lacks %s %s", request.Method, request.URL.Path)
	}
	validate := func(m media, body []byte) {
		s.T.Helper()
		resolved, err := m.Content["application/json"].Schema.Resolve(nil)
		rig.Must(s.T, err)
		if err := resolved.Validate(decode[any](s.T, string(body))); err != nil {
			s.T.Fatalf("%s is not as documented: %v\n%s", pattern, err, body)
		}
	}
	if status != http.StatusOK {
		validate(op.Responses["default"], received)
		return
	}
	if validate(op.Responses["200"], received); op.RequestBody.Content["application/json"].Schema != nil {
		validate(op.RequestBody, sent)
	}
}

func decode[T any](t testing.TB, text string) (v T) {
	t.Helper()
	rig.Must(t, json.Unmarshal([]byte(text), &v))
	return v
}

// note returns Luna's note that holds some text.
func (s *site) note(text string) memory.Record {
	s.T.Helper()
	for _, r := range s.Records("luna", memory.Note) {
		if strings.Contains(r.Text, text) {
			return r
		}
	}
	s.T.Fatalf("no note holds %q", text)
	return memory.Record{}
}

var has, lacks = rig.Has, rig.Lacks
