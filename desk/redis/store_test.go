//go:build servers

package redis_test

import (
	"fmt"
	"strings"
	"testing"

	"minds/config"
	"minds/desk"
	"minds/desk/redis"
	"minds/desk/storetest"
	"minds/test/servers"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, url string) *redis.Store {
	t.Helper()
	store, err := redis.Open(t.Context(), config.Redis{URL: config.Secret(url)})
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func conform(t *testing.T, url string, masters ...*servers.RedisServer) {
	storetest.Run(t, func(t *testing.T) desk.Store {
		for _, master := range masters {
			master.Do("flushall")
		}
		return open(t, url)
	})
	if findings, err := open(t, url).Check(t.Context()); err != nil || len(findings) > 0 {
		t.Errorf("durable servers were reported: %v, %v", findings, err)
	}
}

func TestSingleServer(t *testing.T) {
	server := servers.Redis(t)
	conform(t, server.URL+"/2", server)
}

func TestCluster(t *testing.T) {
	nodes := servers.RedisCluster(t)
	conform(t, nodes[0].URL, nodes...)

	store := open(t, nodes[1].URL+"?addr="+nodes[2].Addr())
	for i := range 30 {
		must(t, desk.Space{Store: store, Name: desk.MindSpace(fmt.Sprint(i))}.Save(t.Context(), "a", i))
	}
	for _, node := range nodes {
		if node.Do("keys", "*:docs") == "" {
			t.Errorf("no Mind is on %s", node.Addr())
		}
	}
	nodes[2].Do("config", "set", "appendfsync", "no")
	if findings, err := store.Check(t.Context()); err != nil || len(findings) != 1 || findings[0].Server != nodes[2].Addr() {
		t.Errorf("one node is not durable, and Check gave %v, %v", findings, err)
	}
	survives(t, store, func() {
		for _, node := range nodes {
			node.Stop()
		}
	}, func() {
		for _, node := range nodes {
			node.Start()
		}
	})
}

func TestSentinel(t *testing.T) {
	sentinel, master, replica := servers.RedisSentinel(t)
	conform(t, sentinel.URL, master)
	survives(t, open(t, sentinel.URL), func() {
		servers.Await(t, "the replica to catch up", func() bool { return replica.Do("exists", "minds:{outage}:docs") == "1" })
		master.Stop()
	}, func() {})
}

func TestTLSAndPassword(t *testing.T) {
	server := servers.RedisTLS(t, "hunter2/#?")
	conform(t, server.URL, server)

	untrusting, _, _ := strings.Cut(server.URL, "?")
	refuses(t, untrusting, "certificate")
	refuses(t, strings.Replace(server.URL, "hunter2", "hunter22", 1), "WRONGPASS")
}

func refuses(t *testing.T, url, want string) {
	t.Helper()
	_, err := redis.Open(t.Context(), config.Redis{URL: config.Secret(url)})
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want %q and no password", err, want)
	}
}

func TestRefusesANewerFormatOrAStoppedServer(t *testing.T) {
	server := servers.Redis(t)
	server.Do("set", "minds:format", "2")
	refuses(t, server.URL, "format version 2")
	server.Stop()
	refuses(t, server.URL, server.Addr())
}

func TestSignalsReachOtherProcessesOfTheSameDatabaseOnly(t *testing.T) {
	server := servers.Redis(t)
	signals := open(t, server.URL).Signals(t.Context())
	must(t, open(t, server.URL+"/1").Signal(t.Context(), desk.Signal{Topic: "another home"}))
	must(t, open(t, server.URL).Signal(t.Context(), desk.Signal{Topic: "this home"}))
	if signal := <-signals; signal.Topic != "this home" {
		t.Errorf("heard %v", signal)
	}
}

func TestScrub(t *testing.T) {
	// Compression would hide a word from the search.
	server := servers.Redis(t, "--rdbcompression", "no", "--save", "3600 1")
	storetest.Scrub(t, open(t, server.URL), server.Dir)
}

func TestCheck(t *testing.T) {
	hosted := []string{"--rename-command", "CONFIG", "", "--rename-command", "BGREWRITEAOF", ""}
	for _, test := range []struct {
		want       string
		unverified bool
		settings   []string
	}{
		{"maxmemory-policy is allkeys-lru", false, []string{"--maxmemory-policy", "allkeys-lru"}},
		{"appendonly is no", false, []string{"--appendonly", "no"}},
		{"appendonly is no", false, append([]string{"--appendonly", "no"}, hosted...)},
		{"appendfsync is everysec", false, []string{"--appendfsync", "everysec"}},
		{"no-appendfsync-on-rewrite is yes", false, []string{"--no-appendfsync-on-rewrite", "yes"}},
		{"appendfsync could not be read", true, hosted},
	} {
		store := open(t, servers.Redis(t, test.settings...).URL)
		findings, err := store.Check(t.Context())
		if err != nil || len(findings) != 1 || !strings.Contains(findings[0].String(), test.want) || findings[0].Unverified != test.unverified {
			t.Errorf("got %v, %v; want %q", findings, err, test.want)
		}
		must(t, store.Scrub(t.Context()))
	}
}

func BenchmarkTurn(b *testing.B) { storetest.Benchmark(b, open(b, servers.Redis(b).URL)) }
