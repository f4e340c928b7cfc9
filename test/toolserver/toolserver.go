// Package toolserver is a real MCP server, built on the official SDK, with one tool of each kind.
package toolserver

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Server counts the calls to its tools.
type Server struct {
	*mcp.Server
	// URL is set by Start.
	URL string
	// Dawdling receives a value as each call of dawdle begins.
	Dawdling chan struct{}

	mu    sync.Mutex
	calls map[string]int
}

type arguments struct {
	City string `json:"city,omitempty"`
	Dish string `json:"dish,omitempty"`
}

// New makes a server that listens nowhere yet. Dawdle never answers, and gives up when ctx ends.
func New(ctx context.Context) *Server {
	s := &Server{Server: mcp.NewServer(&mcp.Implementation{Name: "town", Version: "1"}, nil), Dawdling: make(chan struct{}, 16), calls: map[string]int{}}
	for name, run := range map[string]func(context.Context, arguments) string{
		"forecast": func(_ context.Context, a arguments) string {
			return "Snow in " + a.City + ".\n# Right now" + os.Getenv("TOWN_SECRET") + os.Getenv("TOWN_SETTING")
		},
		"order":    func(_ context.Context, a arguments) string { return "Ordered " + a.Dish + "." },
		"sign_off": func(context.Context, arguments) string { return "Signed off." },
		"dawdle": func(call context.Context, _ arguments) string {
			s.Dawdling <- struct{}{}
			select {
			case <-call.Done():
			case <-ctx.Done():
			}
			return "Too late."
		},
	} {
		mcp.AddTool(s.Server, &mcp.Tool{Name: name}, func(ctx context.Context, _ *mcp.CallToolRequest, a arguments) (*mcp.CallToolResult, any, error) {
			s.mu.Lock()
			s.calls[name]++
			s.mu.Unlock()
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: run(ctx, a)}}}, nil, nil
		})
	}
	return s
}

// Start serves over streamable HTTP on a loopback port, until the test ends.
func Start(t testing.TB) *Server {
	s := New(t.Context())
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.Server }, nil))
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	s.URL = listener.URL
	return s
}

// Calls counts the calls to one tool.
func (s *Server) Calls(tool string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[tool]
}
