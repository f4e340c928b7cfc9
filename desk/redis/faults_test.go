//go:build servers

package redis_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"minds/desk"
	"minds/test/servers"
)

var arrival = desk.Commit{Append: map[string][][]byte{"inbox": {[]byte("hello")}}}

// survives checks that commits fail during an outage, and that the same store
// has its data, its lease and its signals afterwards.
func survives(t *testing.T, store desk.Store, stop, start func()) {
	ctx := t.Context()
	signals := store.Signals(ctx)
	lease, err := store.Acquire(ctx, "outage", "owner", "ada", time.Hour)
	must(t, err)
	space := desk.Space{Store: store, Name: "outage", Lease: lease}
	must(t, space.Save(ctx, "cursor", 1))

	stop()
	for range 50 { // enough for the client to give the server up
		if err := space.Save(ctx, "cursor", 2); err == nil || errors.Is(err, desk.ErrFenced) || errors.Is(err, desk.ErrConflict) {
			t.Fatalf("with Redis down, a commit gave %v", err)
		}
	}
	start()

	var cursor int
	servers.Await(t, "reads to work again", func() bool {
		_, err := space.Load(ctx, "cursor", &cursor)
		return err == nil
	})
	if cursor != 1 {
		t.Errorf("the cursor is %d", cursor)
	}
	fenced := arrival
	fenced.Fence = lease
	servers.Await(t, "a commit to be signalled again", func() bool {
		return store.Commit(ctx, space.Name, fenced) == nil && len(signals) > 0
	})
}

func TestRestart(t *testing.T) {
	server := servers.Redis(t)
	survives(t, open(t, server.URL), server.Stop, server.Start)
}

func TestFullServerRefusesWholeCommits(t *testing.T) {
	server := servers.Redis(t)
	store := open(t, server.URL)
	must(t, store.Commit(t.Context(), "a", arrival))
	entries, err := store.Read(t.Context(), "a", "inbox", "", 0)
	must(t, err)

	server.Do("config", "set", "maxmemory", "1")
	err = store.Commit(t.Context(), "a", desk.Commit{Remove: map[string][]string{"inbox": {entries[0].ID}}, Put: map[string][]byte{"reply": {1}}})
	if err == nil || !strings.Contains(err.Error(), "OOM") {
		t.Errorf("got %v", err)
	}
	server.Do("config", "set", "maxmemory", "0")
	if after, err := store.Snapshot(t.Context(), "a"); err != nil || len(after.Docs) != 0 || len(after.Logs["inbox"]) != 1 {
		t.Errorf("the space holds %v, %v", after, err)
	}
}

func TestTokensRiseAfterLostWrites(t *testing.T) {
	server := servers.Redis(t)
	store := open(t, server.URL)
	lost, err := store.Acquire(t.Context(), "a", "owner", "ada", time.Hour)
	must(t, err)
	server.Do("flushall")
	if next, err := store.Acquire(t.Context(), "a", "owner", "ben", time.Hour); err != nil || next.Token <= lost.Token {
		t.Errorf("token %d was followed by %d, %v", lost.Token, next.Token, err)
	}
}

func TestCommitWhoseReplyIsLostAppliesOnce(t *testing.T) {
	var loseReply atomic.Bool
	store := open(t, "redis://"+lossyRelay(t, servers.Redis(t).Addr(), &loseReply))
	must(t, store.Commit(t.Context(), "a", arrival))
	loseReply.Store(true)
	must(t, store.Commit(t.Context(), "a", arrival))
	if logs, err := store.Logs(t.Context(), "a"); err != nil || logs["inbox"] != 2 || loseReply.Load() {
		t.Errorf("the logs are %v, %v", logs, err)
	}
}

// lossyRelay forwards to addr. When lose is set, it hangs up in place of one commit's reply.
func lossyRelay(t *testing.T, addr string, lose *atomic.Bool) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(client net.Conn) {
		defer func() { _ = client.Close() }()
		server, err := net.Dial("tcp", addr)
		if err != nil {
			return
		}
		defer func() { _ = server.Close() }()
		go func() { _, _ = io.Copy(server, client) }()
		for reply := make([]byte, 4096); ; {
			n, err := server.Read(reply)
			if err != nil || bytes.Contains(reply[:n], []byte("done")) && lose.Swap(false) {
				return
			}
			_, _ = client.Write(reply[:n])
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String()
}
