package tools_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"minds/config"
	"minds/minds/tools"
	"minds/test/toolserver"
)

func newBox(t *testing.T, url string) *tools.Box {
	settings := config.ToolServer{URL: url}
	if err := settings.Check(); err != nil {
		t.Fatal(err)
	}
	box := tools.NewBox(map[string]config.ToolServer{"town": settings}, t.TempDir())
	t.Cleanup(box.Close)
	return box
}

func TestAKeyInTheURLIsSentAndNeverQuoted(t *testing.T) {
	town := toolserver.New(t.Context())
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return town.Server }, nil)
	var broken atomic.Bool
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, _, _ := r.BasicAuth(); broken.Load() || user != "secret1" || r.RequestURI != "/secret2/mcp?key=secret3" {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	url := strings.Replace(listener.URL, "//", "//secret1@", 1) + "/secret2/mcp?key=secret3"
	offered, err := newBox(t, url).List(t.Context(), "town")
	if err != nil {
		t.Fatal(err)
	}
	broken.Store(true)
	_, calling := offered[0].Call(t.Context(), []byte("{}"))
	_, listing := newBox(t, url).List(t.Context(), "town")
	_, parsing := newBox(t, url+"\x7f").List(t.Context(), "town")
	for _, err := range []error{calling, listing, parsing} {
		if err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("the error is %v", err)
		}
	}
}

func TestACallerThatGivesUpCostsOthersNoTools(t *testing.T) {
	box := newBox(t, toolserver.Start(t).URL)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := box.List(ended, "town"); err == nil {
		t.Fatal("it connected for a caller that had gone")
	}
	if offered, err := box.List(t.Context(), "town"); err != nil || len(offered) == 0 {
		t.Errorf("the next caller got %d tools, and %v", len(offered), err)
	}
}

func TestToolsThatLookAlikeGetNamesOfTheirOwn(t *testing.T) {
	long := strings.Repeat("x", 70)
	remotes := []string{"read_file", "read.file", "file", long + "1", long + "2"}
	server := mcp.NewServer(&mcp.Implementation{Name: "files"}, nil)
	for _, name := range remotes {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{}, nil, nil
		})
	}
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(listener.Close)
	settings := config.ToolServer{URL: listener.URL}
	box := tools.NewBox(map[string]config.ToolServer{"my": settings, "my_read": settings}, t.TempDir())
	t.Cleanup(box.Close)
	named, fit := map[string]string{}, regexp.MustCompile(`^[\w-]{1,64}$`)
	for _, entry := range []string{"my", "my_read"} {
		offered, err := box.List(t.Context(), entry)
		if err != nil {
			t.Fatal(err)
		}
		for _, tool := range offered {
			if named[tool.Name] = entry + "." + tool.Remote; !fit.MatchString(tool.Name) {
				t.Errorf("no model takes the name %q", tool.Name)
			}
		}
	}
	if len(named) != 2*len(remotes) || named["my_read_file"] != "my.read_file" {
		t.Errorf("the names are %v", named)
	}
}
