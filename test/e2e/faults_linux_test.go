package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/servers"
)

// A limit on the size of its files fails the host's writes as a full disk would.
func TestAFullDiskLosesNothingAndWastesNoCalls(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "Luna")
	host := h.Serve()
	limitFiles := func(bytes uint64) {
		if err := unix.Prlimit(host.Cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Error(err)
		}
	}
	h.Model.SetScript(echo)
	tr := startTraffic(t, []string{"luna"}, 0, host)
	tr.flow()
	h.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		h.Model.SetScript(echo)
		limitFiles(4000)
		return echo(q)
	})
	servers.Await(t, "the host to say why", func() bool { return strings.Contains(host.Output(), "waiting to be stored") })
	if status, _, _ := host.Request(http.MethodPost, "/api/v1/messages", harness.Message{From: "Cy", Text: "hello", DM: "luna"}); status < 500 {
		t.Errorf("a message that could not be stored got the status %d", status)
	}
	limitFiles(unix.RLIM_INFINITY)
	tr.flow()
	tr.check(h)
	turns := slices.DeleteFunc(h.Model.Requests(), func(q fakemodel.Request) bool { return q.SchemaName != "reply" })
	if calls := len(turns); calls != int(tr.next.Load()) {
		t.Errorf("%d calls for %d messages", calls, tr.next.Load())
	}
}

func TestAModelThatHangsOrFailsDelaysAnswersAndLosesNone(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "Luna", "Orin")
	h.Configure(fmt.Sprintf("models: {default: {url: %q, model: flaky, timeout_seconds: 2}}", h.Model.URL))
	faults := []fakemodel.Reply{{Hang: true}, {Status: http.StatusTooManyRequests}, {Status: http.StatusInternalServerError}, {Text: "<think>rubbish"}}
	var calls, next atomic.Int32
	h.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		if calls.Add(1)%10 == 0 && int(next.Load()) < len(faults) {
			return faults[next.Add(1)-1]
		}
		return echo(q)
	})
	tr := startTraffic(t, []string{"luna", "orin"}, 0, h.Serve())
	servers.Await(t, "each fault", func() bool { return int(next.Load()) == len(faults) })
	tr.flow()
	tr.check(h)
}

func TestARestoreThatIsKilledCanBeRunAgain(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "Luna")
	var lines strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&lines, `{"id":"%d","time":"2026-05-08T13:56:00Z","room":"history","from":"Ada","text":"line %d"}`+"\n", i, i)
	}
	h.Run("", "memory", "import", "luna", h.Write("history.jsonl", lines.String()))
	want, file := h.Run("", "memory", "export", "luna"), filepath.Join(t.TempDir(), "home.minds")
	h.Run("", "backup", file)
	began := time.Now()
	h.Run("", "restore", file, "--replace")
	whole := time.Since(began)
	for range *kills / 2 {
		restore := servers.Start(t, h.Command("restore", file, "--replace"))
		time.Sleep(rand.N(whole))
		restore.Kill()
		if got, stderr, err := h.Try("", "memory", "export", "luna"); err == nil && got != want || err != nil && !strings.Contains(stderr, "minds restore") {
			t.Fatalf("a home that was half restored opened with %d of %d bytes: %s", len(got), len(want), stderr)
		}
	}
	if h.Run("", "restore", file, "--replace"); h.Run("", "memory", "export", "luna") != want {
		t.Error("the export differs")
	}
}

func TestOversizedInputIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	laughs := "name: Luna\na0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.TrimSuffix(strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9), ", "))
	}
	huge := strings.Repeat("x", 64<<20)
	for name, c := range map[string]struct {
		file, content string
		args          []string
	}{
		"aliases":   {"personas/luna/persona.yaml", laughs, []string{"persona", "show", "luna"}},
		"nesting":   {"personas/luna/persona.yaml", "name: " + strings.Repeat("[", 200_000), []string{"persona", "show", "luna"}},
		"settings":  {"minds.yaml", "# " + huge, []string{"status"}},
		"history":   {"in.jsonl", `{"text":"` + huge, []string{"memory", "import", "luna", "in.jsonl"}},
		"card":      {"in.json", `{"name":` + strings.Repeat("[", 1<<20), []string{"persona", "import", "in.json", "--id", "new"}},
		"backup":    {"in.minds", huge, []string{"restore", "in.minds"}},
		"chat line": {"unused", "", []string{"chat"}},
	} {
		h := harness.NewHome(t, "Luna")
		h.Write(c.file, c.content)
		// The kernel counts the test's own memory in a child's peak, so the cap is set instead of the peak being read.
		capped := h.Command(c.args...)
		cmd := exec.Command("sh", append([]string{"-c", `ulimit -d 250000 && exec "$@"`, "sh"}, capped.Args...)...)
		cmd.Dir, cmd.Stdin = h.Dir, strings.NewReader(huge)
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 1 || len(output) > 2000 || !strings.Contains(string(output), "minds: ") {
			t.Errorf("%s: %v: %.500s", name, cmd.ProcessState, output)
		}
	}
}
