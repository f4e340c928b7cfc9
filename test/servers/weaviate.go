package servers

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"minds/config"
)

const weaviateKey = "test-key"

var weaviateSettings = []string{
	"AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED=false",
	"AUTHENTICATION_APIKEY_ENABLED=true",
	"AUTHENTICATION_APIKEY_ALLOWED_KEYS=" + weaviateKey,
	"AUTHENTICATION_APIKEY_USERS=test",
	"DEFAULT_VECTORIZER_MODULE=none",
	"DISABLE_TELEMETRY=true",
	"GO_PROFILING_DISABLE=true",
	"DISK_USE_READONLY_PERCENTAGE=0",
	"DISK_USE_WARNING_PERCENTAGE=0",
	"CLUSTER_HOSTNAME=test",
	"CLUSTER_ADVERTISE_ADDR=127.0.0.1",
	"CLUSTER_IN_LOCALHOST=true",
	"RAFT_BOOTSTRAP_EXPECT=1",
	"RAFT_TIMEOUTS_MULTIPLIER=1",
	"LOG_LEVEL=warning",
	// Off, as the manual asks. A benchmark of Weaviate's own speed turns it back on.
	"USE_BLOCKMAX_WAND=" + cmp.Or(os.Getenv("USE_BLOCKMAX_WAND"), "false"),
}

// WeaviateServer is a Weaviate whose address and data outlast a restart. Some
// of its ports bind every interface, so it runs in a network of its own, which
// only Linux offers. It ends with this process at the latest.
type WeaviateServer struct {
	// URL and Key are the values for weaviate.url and weaviate.key.
	URL, Key string

	t       testing.TB
	address string
	dir     string
	relay   *exec.Cmd
	ended   chan struct{}
}

// Weaviate starts a server for one test, which may stop and start it.
func Weaviate(t testing.TB) *WeaviateServer {
	t.Helper()
	w, err := LaunchWeaviate()
	if err != nil {
		t.Fatal(err)
	}
	w.t = t
	t.Cleanup(w.Close)
	return w
}

var sharedWeaviate = sync.OnceValues(LaunchWeaviate)

// SharedWeaviate returns a new collection on a server that all of a package's tests share.
func SharedWeaviate(t testing.TB) config.Weaviate {
	t.Helper()
	w, err := sharedWeaviate()
	if err != nil {
		t.Fatal(err)
	}
	return w.Config()
}

// LaunchWeaviate starts a server outside a test, for a benchmark. Close it.
func LaunchWeaviate() (*WeaviateServer, error) {
	dir, err := os.MkdirTemp("", "weaviate")
	if err != nil {
		return nil, err
	}
	w := &WeaviateServer{Key: weaviateKey, address: "127.0.0.1:0", dir: dir}
	if err := w.start(); err != nil {
		w.Close()
		return nil, fmt.Errorf("start Weaviate: %w", err)
	}
	return w, nil
}

// Config names a new collection on this server.
func (w *WeaviateServer) Config() config.Weaviate {
	return config.Weaviate{URL: w.URL, Key: config.Secret(w.Key), Collection: "Minds" + rand.Text()}
}

// Start runs a test's server again after Stop, and waits until it is ready.
func (w *WeaviateServer) Start() {
	w.t.Helper()
	if err := w.start(); err != nil {
		w.t.Fatal(err)
	}
}

// Stop kills the server without warning.
func (w *WeaviateServer) Stop() {
	if w.ended != nil {
		_ = w.relay.Process.Kill()
		<-w.ended
	}
}

// Close stops the server and removes its data.
func (w *WeaviateServer) Close() {
	w.Stop()
	_ = os.RemoveAll(w.dir)
}

func (w *WeaviateServer) log() string { return filepath.Join(w.dir, "output") }

func (w *WeaviateServer) start() error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	program := filepath.Join(cache, "minds-dev", "bin", "weaviate-server")
	if _, err := os.Stat(program); err != nil {
		return fmt.Errorf("%w: run `make setup`", err)
	}
	listener, err := net.Listen("tcp", w.address)
	if err != nil {
		return err
	}
	w.address = listener.Addr().String()
	w.URL = "http://" + w.address
	err = w.isolate(program, listener.(*net.TCPListener))
	if err := errors.Join(err, listener.Close()); err != nil {
		return err
	}
	ended, relay := make(chan struct{}), w.relay
	w.ended = ended
	go func() {
		_ = relay.Wait()
		close(ended)
	}()
	return w.awaitReady()
}

func (w *WeaviateServer) awaitReady() error {
	client := http.Client{Timeout: 5 * time.Second}
	for deadline := time.After(3 * time.Minute); ; {
		if reply, err := client.Get(w.URL + "/v1/.well-known/ready"); err == nil {
			_ = reply.Body.Close()
			if reply.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-w.ended:
		case <-deadline:
		}
		output, _ := os.ReadFile(w.log())
		return fmt.Errorf("it never became ready, and said:\n%s", output)
	}
}
