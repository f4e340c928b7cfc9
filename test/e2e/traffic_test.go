package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/rig"
	"minds/test/servers"
)

var kills = flag.Int("kills", 10, "how often the host is killed under traffic")

var numbered = regexp.MustCompile(`msg\d+x`)

// echo has each reply name the messages that it answers, and make a note of each. It also does maintenance.
func echo(q fakemodel.Request) fakemodel.Reply {
	if answer, ok := (rig.Sleeper{}).Answer(q); ok {
		return fakemodel.JSON(answer)
	}
	_, fresh, _ := strings.Cut(q.Prompt, "\n# New, for you to answer\n")
	time.Sleep(rand.N(20 * time.Millisecond))
	heard := strings.Join(numbered.FindAllString(fresh, -1), " ")
	return fakemodel.Say("re "+heard, "noted "+heard)
}

// traffic keeps one person talking with each Mind, who posts each message again until it is answered.
type traffic struct {
	t     *testing.T
	minds []string
	hosts atomic.Pointer[[]*harness.Host]
	next  atomic.Int64
	done  atomic.Bool
	group sync.WaitGroup

	mu   sync.Mutex
	sent map[string][]string
	// slowest is the longest that an answer has taken.
	slowest time.Duration
}

func startTraffic(t *testing.T, minds []string, gap time.Duration, hosts ...*harness.Host) *traffic {
	tr := &traffic{t: t, minds: minds, sent: map[string][]string{}}
	tr.through(hosts...)
	for _, mind := range minds {
		tr.group.Go(func() {
			for ; !tr.done.Load(); time.Sleep(rand.N(2*gap + 1)) {
				tr.send(mind)
			}
		})
	}
	t.Cleanup(tr.stop)
	return tr
}

func (tr *traffic) through(hosts ...*harness.Host) { tr.hosts.Store(&hosts) }

func (tr *traffic) latest() *harness.Host { return (*tr.hosts.Load())[0] }

func (tr *traffic) send(mind string) {
	word, began := fmt.Sprintf("msg%dx", tr.next.Add(1)), time.Now()
	for ; tr.t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
		hosts := *tr.hosts.Load()
		replies, err := hosts[rand.N(len(hosts))].TryPost(harness.Message{ID: word, From: "Ada", Text: word, DM: mind})
		if err != nil {
			continue
		}
		if len(replies) != 1 || replies[0].Text != "re "+word {
			tr.t.Errorf("%s answered %s with %v", mind, word, replies)
		}
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.sent[mind], tr.slowest = append(tr.sent[mind], word), max(tr.slowest, time.Since(began))
		return
	}
}

// flow waits until every Mind has answered two more messages, and returns the longest wait since it was last called.
func (tr *traffic) flow() time.Duration {
	tr.t.Helper()
	tr.mu.Lock()
	before := map[string]int{}
	for mind, words := range tr.sent {
		before[mind] = len(words)
	}
	tr.mu.Unlock()
	for _, mind := range tr.minds {
		servers.Await(tr.t, mind+" to answer", func() bool {
			tr.mu.Lock()
			defer tr.mu.Unlock()
			return len(tr.sent[mind]) >= before[mind]+2
		})
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	slowest := tr.slowest
	tr.slowest = 0
	return slowest
}

func (tr *traffic) stop() {
	tr.done.Store(true)
	tr.group.Wait()
}

// check ends the traffic, and finds each message, its one answer and its one note in memory.
func (tr *traffic) check(h *harness.Home) {
	tr.t.Helper()
	tr.stop()
	for mind, words := range tr.sent {
		held := map[string]int{}
		for line := range strings.Lines(h.Run("", "memory", "export", mind)) {
			var r struct{ Kind, Text string }
			if err := json.Unmarshal([]byte(line), &r); err == nil && (r.Kind == "line" || r.Kind == "note") {
				held[r.Text]++
			}
		}
		for _, word := range words {
			for _, text := range []string{word, "re " + word, "noted " + word} {
				if count := held[text]; count != 1 {
					tr.t.Errorf("%s holds %q %d times", mind, text, count)
				}
			}
		}
	}
	tr.t.Logf("%d messages", tr.next.Load())
}

func TestKilledAtAnyMomentEveryMessageIsAnsweredOnce(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "Luna", "Orin", "Pip")
	h.Configure("budget: {person: 2000000000, mind: 2000000000, host: 2000000000}")
	h.Model.SetScript(echo)
	host := h.Serve()
	tr := startTraffic(t, []string{"luna", "orin", "pip"}, 0, host)
	var passes sync.WaitGroup
	defer passes.Wait()
	for range *kills {
		passes.Go(func() { _, _, _ = tr.latest().Request(http.MethodPost, "/api/v1/minds/luna/sleep", struct{}{}) })
		time.Sleep(rand.N(200 * time.Millisecond))
		host.Kill()
		h.Model.Reset()
		host = h.Serve()
	}
	tr.flow()
	tr.check(h)
}
