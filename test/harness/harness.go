// Package harness runs the built binary as a user would, against a stand-in for the model's API.
package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"minds/test/fakemodel"
	"minds/test/servers"
)

// Token is the console token of every Home.
const Token = "test-token"

// builds holds a function for each package, which builds it once.
var builds sync.Map

func build(pkg string) (string, error) {
	_, file, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(file), "..", "..")
	binary := filepath.Join(root, "bin", "test", filepath.Base(pkg))
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return "", err
	}
	// Test packages run side by side, and share one build.
	lock := flock.New(binary + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	cmd := exec.Command("go", "build", "-tags", "goolm", "-o", binary, pkg)
	cmd.Dir, cmd.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", pkg, err, output)
	}
	return binary, nil
}

// Build builds one of the project's programs, once, and returns its path.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	once, _ := builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(pkg) }))
	binary, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// Binary is the path of the built minds program.
func Binary(t testing.TB) string { return Build(t, "./cmd/minds") }

// Home is a home folder with a model that answers from a script.
type Home struct {
	Dir   string
	Model *fakemodel.Server
	t     testing.TB
	port  int
}

// NewHome makes a home with a persona for each name, whose id is the name in
// lower case. Until its script is changed, the model says "ok".
func NewHome(t testing.TB, names ...string) *Home {
	t.Helper()
	h := &Home{Dir: t.TempDir(), t: t, port: servers.FreePort(t)}
	h.Model = fakemodel.Start(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Say("ok") })
	t.Cleanup(h.Model.Close)
	for _, name := range names {
		h.Write(filepath.Join("personas", strings.ToLower(name), "persona.yaml"), "name: "+name+"\n")
	}
	h.Configure("")
	return h
}

// Configure writes minds.yaml as given, adding whichever of these sections it
// lacks: the scripted model, a console on a free port, and no embedder.
func (h *Home) Configure(yaml string) {
	h.t.Helper()
	for _, section := range []string{
		fmt.Sprintf("models: {default: {url: %q, model: scripted, context: 32768}}", h.Model.URL),
		fmt.Sprintf(`console: {listen: "127.0.0.1:%d", token: %s}`, h.port, Token),
		"embeddings: {provider: none}",
	} {
		if key, _, _ := strings.Cut(section, " "); !strings.Contains("\n"+yaml, "\n"+key) {
			yaml += "\n" + section
		}
	}
	h.Write("minds.yaml", yaml+"\n")
}

// Write puts a file in the home, and returns its path.
func (h *Home) Write(name, content string) string {
	h.t.Helper()
	path := filepath.Join(h.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		h.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		h.t.Fatal(err)
	}
	return path
}

// Command is the program with these arguments, on this home.
func (h *Home) Command(args ...string) *exec.Cmd {
	return exec.Command(Binary(h.t), append([]string{"--home", h.Dir}, args...)...)
}

// Try runs a command to its end.
func (h *Home) Try(stdin string, args ...string) (stdout, stderr string, err error) {
	var out, problems bytes.Buffer
	cmd := h.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &problems
	err = cmd.Run()
	return out.String(), problems.String(), err
}

// Run is Try for a command that must succeed. It returns standard output.
func (h *Home) Run(stdin string, args ...string) string {
	h.t.Helper()
	stdout, stderr, err := h.Try(stdin, args...)
	if err != nil {
		h.t.Fatalf("minds %s: %v\n%s%s", strings.Join(args, " "), err, stdout, stderr)
	}
	return stdout
}

// Host is a running `minds serve`.
type Host struct {
	*servers.Process
	URL string
	t   testing.TB
}

// Serve starts the host, and waits until it answers.
func (h *Home) Serve() *Host {
	h.t.Helper()
	host := &Host{Process: servers.Start(h.t, h.Command("serve")), URL: fmt.Sprintf("http://127.0.0.1:%d", h.port), t: h.t}
	servers.Await(h.t, "minds serve to start", func() bool {
		select {
		case <-host.Done():
			h.t.Fatalf("minds serve ended:\n%s", host.Output())
		default:
		}
		status, _, _ := host.Request(http.MethodGet, "/healthz", nil)
		return status == http.StatusOK
	})
	return host
}

// Stop ends the host as a service manager would, and waits for it.
func (h *Host) Stop() {
	h.t.Helper()
	if err := h.Cmd.Process.Signal(syscall.SIGTERM); err != nil {
		h.t.Fatal(err)
	}
	if <-h.Done(); !h.Cmd.ProcessState.Success() {
		h.t.Fatalf("minds serve ended badly:\n%s", h.Output())
	}
}

// Request calls a route with the token, and with in as its JSON body unless that is nil.
func (h *Host) Request(method, path string, in any) (status int, body []byte, err error) {
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return 0, nil, err
		}
	}
	request, err := http.NewRequest(method, h.URL+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

// Message is the body of POST /api/v1/messages.
type Message struct {
	ID   string `json:"id,omitempty"`
	From string `json:"from"`
	Text string `json:"text"`
	Room string `json:"room,omitempty"`
	DM   string `json:"dm,omitempty"`
}

// Reply is one of the answers to a Message.
type Reply struct{ Mind, Text string }

// TryPost sends a message, and waits for its answers.
func (h *Host) TryPost(m Message) ([]Reply, error) {
	status, body, err := h.Request(http.MethodPost, "/api/v1/messages", m)
	if err != nil {
		return nil, err
	} else if status != http.StatusOK {
		return nil, fmt.Errorf("status %d: %s", status, body)
	}
	var outcome struct{ Replies []Reply }
	err = json.Unmarshal(body, &outcome)
	return outcome.Replies, err
}

// Post is TryPost for a message that must be accepted.
func (h *Host) Post(m Message) []Reply {
	h.t.Helper()
	replies, err := h.TryPost(m)
	if err != nil {
		h.t.Fatal(err)
	}
	return replies
}
