package hub

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var weights = bytes.Repeat([]byte("0123456789"), 200_000)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	return server
}

func wantFile(t *testing.T, want []byte, progress *bytes.Buffer) {
	t.Helper()
	path, err := Fetch(t.Context(), "owner/model", "sub/weights", progress)
	if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d bytes that differ from the %d served: %v", len(got), len(want), err)
	}
}

func TestCallersShareOneDownload(t *testing.T) {
	var requests atomic.Int32
	serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path != "/owner/model/resolve/main/sub/weights" {
			t.Errorf("asked for %s", r.URL.Path)
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(weights))
	})
	var callers sync.WaitGroup
	var progress [3]bytes.Buffer
	for i := range progress {
		callers.Go(func() { wantFile(t, weights, &progress[i]) })
	}
	callers.Wait()
	if said := progress[0].String() + progress[1].String() + progress[2].String(); requests.Load() != 1 || said != "Downloading owner/model (2 MB)\n" {
		t.Errorf("made %d requests, and said %q", requests.Load(), said)
	}
}

func TestACutDownloadContinuesUnlessTheFileChanged(t *testing.T) {
	for etag, second := range map[string][]byte{`"first"`: weights, `"second"`: bytes.Repeat([]byte("new"), 1000)} {
		var requests atomic.Int32
		serve(t, func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1) == 1 {
				w.Header().Set("ETag", `"first"`)
				w.Header().Set("Content-Length", strconv.Itoa(len(weights)))
				_, _ = w.Write(weights[:1003])
				return
			}
			if r.Header.Get("Range") != "bytes=1003-" {
				t.Errorf("asked for range %q", r.Header.Get("Range"))
			}
			w.Header().Set("ETag", etag)
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(second))
		})
		if _, err := Fetch(t.Context(), "owner/model", "sub/weights", nil); err == nil {
			t.Fatal("part of a file passed for the whole")
		}
		wantFile(t, second, new(bytes.Buffer))
	}
}

func TestOnlyARefusalIsFinal(t *testing.T) {
	for status, final := range map[int]bool{401: true, 403: true, 404: true, 429: false, 500: false} {
		serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		if _, err := Fetch(t.Context(), "owner/model", "weights", nil); err == nil || errors.Is(err, ErrNotServed) != final {
			t.Errorf("status %d: got %v", status, err)
		}
	}
	serve(t, nil).Close()
	if _, err := Fetch(t.Context(), "owner/model", "weights", nil); err == nil || errors.Is(err, ErrNotServed) || !strings.Contains(err.Error(), "reach") {
		t.Errorf("offline: got %v", err)
	}
}

func TestNamesStayInsideTheCache(t *testing.T) {
	serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) })
	for repo, file := range map[string]string{"../model": "weights", "model": "weights", "a/b/c": "weights", "owner/model": "../weights"} {
		if _, err := Fetch(t.Context(), repo, file, nil); err == nil {
			t.Errorf("fetched %s of %s", file, repo)
		}
	}
}
