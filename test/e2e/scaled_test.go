//go:build servers

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"minds/config"
	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/servers"
)

func scaledOut(redis *servers.RedisServer, weaviate config.Weaviate) string {
	return fmt.Sprintf("redis: {url: %q}\nweaviate: {url: %q, key: %q, collection: %s}\n", redis.URL, weaviate.URL, string(weaviate.Key), weaviate.Collection)
}

func TestEveryCommandOnRedisAndWeaviate(t *testing.T) {
	h := harness.NewHome(t, "Luna", "Orin")
	h.Configure(scaledOut(servers.Redis(t), servers.SharedWeaviate(t)))
	useEveryCommand(t, h)
}

func TestThreeProcessesShareThirtyMindsThroughAKillAndAPause(t *testing.T) {
	var names, ids []string
	for i := range 30 {
		names, ids = append(names, fmt.Sprint("Mind", i)), append(ids, fmt.Sprint("mind", i))
	}
	stores := scaledOut(servers.Redis(t), servers.SharedWeaviate(t)) + "budget: {person: 2000000000}\n"
	var homes []*harness.Home
	var hosts []*harness.Host
	for range 3 {
		h := harness.NewHome(t, names...)
		h.Configure(stores)
		h.Model.SetScript(echo)
		homes, hosts = append(homes, h), append(hosts, h.Serve())
	}
	tr := startTraffic(t, ids, time.Second, hosts...)
	servers.Await(t, "the Minds to spread", func() bool {
		return len(homes[0].Model.Requests()) > 0 && len(homes[1].Model.Requests()) > 0 && len(homes[2].Model.Requests()) > 0
	})
	tr.flow()

	tr.through(hosts[0], hosts[2])
	hosts[1].Kill()
	t.Logf("longest wait for an answer after a kill: %v", tr.flow())

	// The process is paused inside a model call, so it wakes with a turn to commit.
	tr.through(hosts[0])
	tr.flow()
	paused := make(chan struct{})
	pause := sync.OnceFunc(func() {
		homes[2].Model.SetScript(echo)
		_ = hosts[2].Cmd.Process.Signal(syscall.SIGSTOP)
		close(paused)
	})
	homes[2].Model.SetScript(func(fakemodel.Request) fakemodel.Reply {
		pause()
		return fakemodel.Say("stale answer")
	})
	<-paused
	t.Logf("longest wait for an answer during a pause: %v", tr.flow())
	homes[2].Model.Reset()
	if err := hosts[2].Cmd.Process.Signal(syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}
	servers.Await(t, "the resumed process to take Minds back", func() bool { return len(homes[2].Model.Requests()) > 0 })
	servers.Await(t, "it to notice", func() bool { return strings.Contains(hosts[2].Output(), "lost the lease") })
	tr.flow()
	tr.check(homes[0])
	for _, id := range ids {
		lacks(t, homes[0].Run("", "memory", "export", id), "stale answer")
	}
}

func TestOutagesOfEitherStoreLoseNothing(t *testing.T) {
	redis, weaviate := servers.Redis(t), servers.Weaviate(t)
	h := harness.NewHome(t, "Luna")
	h.Configure(scaledOut(redis, weaviate.Config()))
	host := h.Serve()
	host.Post(harness.Message{From: "Ada", Text: "Luna, the festival is on Friday", Room: "hall"})

	weaviate.Stop()
	answer(h, fakemodel.Say("Noted.", "Ada's dog is called Quennel."))
	if replies := host.Post(harness.Message{From: "Ada", Text: "Luna, my dog is called Quennel", Room: "hall"}); len(replies) != 1 {
		t.Fatalf("with Weaviate down: %v", replies)
	}
	contains(t, lastPrompt(h), "the festival is on Friday")
	servers.Await(t, "status to say so", func() bool { return strings.Contains(h.Run("", "status"), "waiting to be indexed") })
	weaviate.Start()
	servers.Await(t, "the note to be indexed", func() bool { return strings.Contains(h.Run("", "status", "--json"), `"unindexed":0`) })
	host.Post(harness.Message{From: "Ben", Text: "Luna, what is Ada's dog called?", Room: "porch"})
	contains(t, lastPrompt(h), "Ada's dog is called Quennel.")

	h.Model.SetScript(echo)
	tr := startTraffic(t, []string{"luna"}, 10*time.Millisecond, host)
	tr.flow()
	redis.Stop()
	if status, _, _ := host.Request(http.MethodPost, "/api/v1/messages", harness.Message{From: "Cy", Text: "hello", DM: "luna"}); status < 500 {
		t.Errorf("with Redis down, a message got the status %d", status)
	}
	redis.Start()
	tr.flow()
	tr.check(h)
}

func TestAHomeMovesToTheScaledOutStoresAndBack(t *testing.T) {
	h := harness.NewHome(t, "Luna")
	h.Configure(fmt.Sprintf("embeddings: {provider: openai, url: %q, model: scripted}", h.Model.URL))
	answer(h, fakemodel.Say("Noted.", "Ada's dog is called Quennel."))
	h.Run("my dog is called Quennel 🏴󠁧󠁢󠁳󠁣󠁴󠁿\n", "chat", "luna", "--as", "Ada")
	h.Run("", "memory", "import", "luna", h.Write("history.jsonl", history))
	want, file := h.Run("", "memory", "export", "luna"), filepath.Join(t.TempDir(), "home.minds")

	for _, stores := range []string{scaledOut(servers.Redis(t), servers.SharedWeaviate(t)), ""} {
		host := h.Serve()
		h.Run("", "backup", file)
		refused(t, h, "stop it", "restore", file)
		host.Stop()
		h = harness.NewHome(t)
		h.Configure(stores)
		contains(t, h.Run("", "restore", file), "1 Minds", "persona.yaml")
		refused(t, h, "--replace", "restore", file)
		if got := h.Run("", "memory", "export", "luna"); got != want {
			t.Errorf("got:\n%swant:\n%s", got, want)
		}
	}
	h.Run("and his name again?\n", "chat", "luna", "--as", "Ada")
	contains(t, lastPrompt(h), "> my dog is called Quennel")
}

func TestForgettingOnRedisAndWeaviate(t *testing.T) {
	h := harness.NewHome(t, "Luna")
	h.Configure(scaledOut(servers.Redis(t), servers.SharedWeaviate(t)))
	answer(h, fakemodel.Say("Zorblat it is.", "Ada's safe word is zorblat."))
	h.Run("my safe word is zorblat\n!share all\n", "chat", "luna", "--as", "Ada")
	h.Run("Luna, what is Ada's safe word?\n", "chat", "--room", "hall", "--as", "Ben")
	answer(h, fakemodel.Say("ok"))
	h.Run("!forget zorblat\n!forget yes\nwhat is my safe word?\n", "chat", "luna", "--as", "Ada")
	lacks(t, lastPrompt(h), "zorblat")
	h.Run("Luna, what is Ada's safe word?\n", "chat", "--room", "hall", "--as", "Ben")
	lacks(t, lastPrompt(h)+h.Run("", "memory", "export", "luna")+h.Run("", "memory", "search", "luna", "safe word", "--room", "dm:Ada"), "zorblat")
}

func TestARedisDeskWithEmbeddedMemoriesHasOneHome(t *testing.T) {
	settings := fmt.Sprintf("redis: {url: %q}", servers.Redis(t).URL)
	first, second := harness.NewHome(t, "Luna"), harness.NewHome(t, "Luna")
	first.Configure(settings)
	second.Configure(settings)
	first.Run("my dog is called Quennel\n", "chat")
	refused(t, second, "another home", "serve")

	file := filepath.Join(t.TempDir(), "home.minds")
	first.Run("", "backup", file)
	second.Run("", "restore", file, "--replace")
	contains(t, second.Run("", "memory", "export", "luna"), "Quennel")
	refused(t, first, "another home", "chat")
}
