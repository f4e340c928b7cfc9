package weaviate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"minds/audience"
	"minds/config"
	"minds/memory"
)

var everything = memory.Filter{Everything: true}

func note(id string) memory.Record {
	return memory.Record{ID: id, Kind: memory.Note, Audience: audience.Community("town"), Time: time.Unix(1e9, 0), Text: "a pear"}
}

func open(t testing.TB, settings config.Weaviate) *Store {
	t.Helper()
	store, err := Open(settings)
	must(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one with %q", err, words)
	}
}

func TestASilentServerIsLeftAloneUntilItAnswers(t *testing.T) {
	var requests atomic.Int32
	var answering atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); !answering.Load() {
			<-r.Context().Done()
		}
		fmt.Fprint(w, `{"version":"1.27.0"}`)
	}))
	defer server.Close()
	store := open(t, config.Weaviate{URL: server.URL})

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := store.Count(ctx, "luna", everything); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	for range 10 {
		if _, err := store.Count(t.Context(), "luna", everything); !errors.Is(err, errSilent) {
			t.Fatalf("got %v", err)
		}
	}
	if n := requests.Load(); n > 2 {
		t.Errorf("made %d requests, want the first and one probe", n)
	}

	answering.Store(true)
	store.nextProbe.Store(0)
	wantError(t, store.Check(t.Context()), "1.31 or later")
}

func TestAWriteIsTriedAgainOnlyWhileAnIndexIsAdded(t *testing.T) {
	store := open(t, config.Weaviate{URL: "http://127.0.0.1"})
	for cause, want := range map[string]int{"UpdateVectorIndexConfig": 3, "resource pressure": 1} {
		tries := 0
		err := store.write(t.Context(), func() error {
			if tries++; tries < 3 {
				return errors.New("store is read-only due to: " + cause)
			}
			return nil
		})
		if tries != want || (err == nil) != (want == 3) {
			t.Errorf("%s: %d tries ended in %v", cause, tries, err)
		}
	}
}

func FuzzOriginalScores(f *testing.F) {
	f.Add("\nHybrid (Result Set keyword,bm25) Document 1: original score 1.5, normalized score: 0.5 - " +
		"\nHybrid (Result Set vector,hybridVector) Document 1: original score -2e-05, normalized score: 0")
	f.Add("(Result Set keyword) contributed 0.01 to the score")
	f.Fuzz(func(t *testing.T, explanation string) {
		if _, _, err := originalScores(explanation); err == nil && !strings.Contains(explanation, "original score ") {
			t.Error("read scores that are not there")
		}
	})
}
