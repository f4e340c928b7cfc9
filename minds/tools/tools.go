// Package tools reaches the MCP servers that an operator has given to Minds.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"minds/config"
	"minds/model"
)

// Kind says how a tool may be used within a turn.
type Kind string

// The kinds of tool.
const (
	Free   Kind = "free"   // chained at will
	Final  Kind = "final"  // the Mind must reply after it
	Slow   Kind = "slow"   // has the server's long time-out
	Change Kind = "change" // one in a turn, approved first, and never repeated
)

const (
	quickTimeout = 20 * time.Second
	// redialAfter keeps a server that is down from delaying every turn.
	redialAfter = 30 * time.Second
)

// Tool is something that a Mind can call.
type Tool struct {
	model.Tool
	Kind Kind
	// Server and Remote name an MCP tool as the operator's settings do.
	Server, Remote string
	// Call returns untrusted text. An error's text is for the model too.
	Call func(ctx context.Context, arguments json.RawMessage) (string, error)
}

// Box holds the configured servers, each of which is reached when first needed.
type Box struct{ servers map[string]*server }

// NewBox connects to nothing yet. Commands run in dir.
func NewBox(settings map[string]config.ToolServer, dir string) *Box {
	b := &Box{servers: map[string]*server{}}
	for name, s := range settings {
		b.servers[name] = &server{name: name, settings: s, dir: dir}
	}
	return b
}

// List returns a server's tools.
func (b *Box) List(ctx context.Context, name string) ([]Tool, error) {
	if b == nil || b.servers[name] == nil {
		return nil, fmt.Errorf("the tool server %s was not configured when the host started", name)
	}
	return b.servers[name].list(ctx)
}

// Close ends the servers' sessions and programs.
func (b *Box) Close() {
	for _, s := range b.servers {
		s.mu.Lock()
		if s.session != nil {
			_ = s.session.Close()
		}
		s.mu.Unlock()
	}
}

type server struct {
	name, dir string
	settings  config.ToolServer

	mu      sync.Mutex
	session *mcp.ClientSession
	tools   []Tool
	failure error
	tried   time.Time
}

func (s *server) list(ctx context.Context) ([]Tool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session != nil {
		return s.tools, nil
	}
	if s.failure == nil || time.Since(s.tried) > redialAfter {
		if s.failure = s.connect(ctx); s.failure != nil {
			s.failure = fmt.Errorf("reach the tool server %s: %w", s.name, s.failure)
		}
		// A caller that gave up says nothing about the server, so the next may try at once.
		if ctx.Err() == nil {
			s.tried = time.Now()
		}
	}
	return s.tools, s.failure
}

func (s *server) connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, quickTimeout)
	defer cancel()
	s.tools = nil
	transport, err := s.transport()
	if err != nil {
		return err
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "minds", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	var tools []Tool
	for remote, err := range session.Tools(ctx, nil) {
		if err != nil {
			return errors.Join(err, session.Close())
		}
		tools = append(tools, s.tool(session, remote))
	}
	s.session, s.tools = session, tools
	go func() {
		_ = session.Wait()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.session = nil
	}()
	return nil
}

func (s *server) tool(session *mcp.ClientSession, remote *mcp.Tool) Tool {
	// What the SDK decoded from JSON always encodes again.
	parameters, _ := json.Marshal(remote.InputSchema)
	kind, timeout := cmp.Or(Kind(s.settings.Kinds[remote.Name]), Change), s.settings.Timeout
	if kind == Free || kind == Final {
		timeout = min(timeout, quickTimeout)
	}
	return Tool{
		Name: modelName(s.name, remote.Name), Description: model.Clip(remote.Description, 300), Parameters: parameters,
		Kind: kind, Server: s.name, Remote: remote.Name,
		Call: func(ctx context.Context, arguments json.RawMessage) (string, error) {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: remote.Name, Arguments: arguments})
			if errors.Is(err, context.DeadlineExceeded) {
				return "", fmt.Errorf("no answer came within %v", timeout)
			} else if err != nil {
				return "", err
			}
			return resultText(result)
		},
	}
}

// Models take names of up to maxName letters, digits, _ and -.
const maxName = 64

var unfitForName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// modelName is what the model, and so an approval, calls a tool. A name that
// could also stand for another tool ends in a checksum of the real one.
func modelName(server, tool string) string {
	whole := server + "_" + tool
	name := unfitForName.ReplaceAllString(whole, "_")
	if name == whole && len(name) <= maxName && !strings.Contains(server, "_") {
		return name
	}
	sum := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(server+"\x00"+tool)))
	return name[:min(len(name), maxName-len(sum))] + sum
}

func resultText(result *mcp.CallToolResult) (string, error) {
	var parts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, text.Text)
		} else if resource, ok := content.(*mcp.EmbeddedResource); ok && resource.Resource != nil && resource.Resource.Text != "" {
			parts = append(parts, resource.Resource.Text)
		} else {
			parts = append(parts, "[something that is not text]")
		}
	}
	if result.IsError {
		return "", errors.New(strings.Join(parts, "\n"))
	}
	return strings.Join(parts, "\n"), nil
}

func (s *server) transport() (mcp.Transport, error) {
	if s.settings.URL != "" {
		address, err := url.Parse(s.settings.URL)
		if err != nil || address.Host == "" {
			return nil, errors.New("its url is not an address such as https://example.org/mcp")
		}
		return &mcp.StreamableClientTransport{Endpoint: address.Scheme + "://" + address.Host, HTTPClient: &http.Client{
			Transport: endpoint{address, s.settings.Headers},
			// The headers are for this server alone.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}}, nil
	}
	cmd := exec.Command(s.settings.Command[0], s.settings.Command[1:]...)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for name, value := range s.settings.Env {
		cmd.Env = append(cmd.Env, name+"="+string(value))
	}
	return &mcp.CommandTransport{Command: cmd}, nil
}

// endpoint completes each request as it leaves. Many services put a key in the
// URL, and the SDK quotes the one that it knows in errors, which reach logs and the model.
type endpoint struct {
	address *url.URL
	headers map[string]config.Secret
}

func (e endpoint) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL = e.address
	if user := e.address.User; user != nil {
		password, _ := user.Password()
		r.SetBasicAuth(user.Username(), password)
	}
	for name, value := range e.headers {
		r.Header.Set(name, string(value))
	}
	return http.DefaultTransport.RoundTrip(r)
}
