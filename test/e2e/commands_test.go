// Package e2e tests the built binary as its users run it.
package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/servers"
)

const history = `{"id":"41","time":"2026-05-08T13:56:00Z","room":"history","from":"Ada","text":"We moved the launch to Friday."}
{"id":"42","time":"2026-05-08T13:57:00Z","room":"history","from":"Ben","text":"Then I will order the zorblat cake."}
`

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func lacks(t *testing.T, text, word string) {
	t.Helper()
	if strings.Contains(strings.ToLower(text), word) {
		t.Errorf("%q should not be in:\n%s", word, text)
	}
}

func lastPrompt(h *harness.Home) string {
	requests := h.Model.Requests()
	return requests[len(requests)-1].Prompt
}

func answer(h *harness.Home, reply fakemodel.Reply) {
	h.Model.SetScript(func(fakemodel.Request) fakemodel.Reply { return reply })
}

func refused(t *testing.T, h *harness.Home, cause string, args ...string) {
	t.Helper()
	if _, stderr, err := h.Try("", args...); err == nil || !strings.Contains(stderr, cause) {
		t.Errorf("minds %v: got %v and %q, want a failure naming %q", args, err, stderr, cause)
	}
}

// useEveryCommand does what an operator would, which must work alike with and without a running host.
func useEveryCommand(t *testing.T, h *harness.Home) {
	answer(h, fakemodel.Say("Noted.\x1b[2J", "Ada's dog is called Quennel."))
	out := h.Run("\ufeffmy dog is called Quennel\r\n\r\nthanks\n", "chat", "Luna", "--as", "Ada")
	if want := strings.Repeat("Luna: Noted.\ufffd[2J\n", 2); out != want {
		t.Errorf("chat printed %q", out)
	}
	answer(h, fakemodel.Say("ok"))
	contains(t, h.Run("Orin, what is Ada's dog called?\n", "chat", "--as", "Ben", "--room", "hall"), "Orin: ok")
	lacks(t, lastPrompt(h), "quennel")
	contains(t, h.Run("", "memory", "search", "luna", "dog", "--room", "dm:Ada"), "Quennel")
	lacks(t, h.Run("", "memory", "search", "luna", "dog", "--room", "hall"), "quennel")

	file := h.Write("history.jsonl", history)
	contains(t, h.Run("", "memory", "import", "luna", file), "Added 2 of 2", "closed")
	contains(t, h.Run("", "memory", "import", "luna", file), "Added 0 of 2")
	contains(t, h.Run("", "memory", "import", "luna", h.Write("other.jsonl", strings.NewReplacer("2026", "2025", "the", "our").Replace(history))), "Added 2 of 2")
	var ids []string
	for line := range strings.Lines(h.Run("when is the launch?\nwho orders cake?\n", "memory", "search", "luna", "--room", "history", "-k", "1", "--json")) {
		var found struct{ Hits []struct{ ID, Text string } }
		if err := json.Unmarshal([]byte(line), &found); err != nil || len(found.Hits) != 1 {
			t.Fatalf("search printed %s", line)
		}
		ids = append(ids, found.Hits[0].ID)
	}
	if fmt.Sprint(ids) != "[41 42]" {
		t.Errorf("search found %v", ids)
	}
	lacks(t, h.Run("", "memory", "search", "luna", "cake", "--room", "hall"), "zorblat")
	refused(t, h, "DM", "memory", "carry", "luna", "dm:Ada", "--to", "hall")
	contains(t, h.Run("", "memory", "carry", "luna", "history", "--to", "hall"), "4 records")
	contains(t, h.Run("", "memory", "search", "luna", "cake", "--room", "hall", "--explain"), "zorblat")

	refused(t, h, "--yes", "memory", "forget", "luna", "zorblat")
	contains(t, h.Run("y\n", "memory", "forget", "luna", "zorblat"), "Forgot 2")
	contains(t, h.Run("", "memory", "import", "luna", file), "Added 0 of 2")
	export := h.Run("", "memory", "export", "luna")
	contains(t, export, `"text":"We moved the launch to Friday."`)
	lacks(t, export, "zorblat")

	id := strings.TrimSpace(h.Run("", "desk", "add", "luna", "ruling", "No spoilers.", "--room", "hall"))
	contains(t, h.Run("", "desk", "luna"), "No spoilers.")
	h.Run("", "desk", "cancel", "luna", id)
	lacks(t, h.Run("", "desk", "list", "luna", "--json"), "spoilers")
	contains(t, h.Run("", "rooms", "luna"), "local:hall", "private to local:Ada")
	contains(t, h.Run("", "usage", "luna"), "turn")
	contains(t, h.Run("", "status"), "luna", "orin", "by keyword only")
	contains(t, h.Run("", "persona", "show", "luna"), "You are Luna")
	contains(t, h.Run("", "backup", filepath.Join(t.TempDir(), "home.minds")), "Wrote")
	refused(t, h, "no Mind is called", "memory", "export", "nobody")
}

func TestEveryCommandWithoutAHost(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "Luna", "Orin")
	useEveryCommand(t, h)
	err := filepath.Walk(filepath.Join(h.Dir, "data"), func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others can read %s", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryCommandWhileServing(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "Luna", "Orin")
	host := h.Serve()
	useEveryCommand(t, h)
	refused(t, h, "already running", "serve")
	host.Stop()
	for _, private := range []string{"quennel", "zorblat", harness.Token} {
		lacks(t, host.Output(), private)
	}
}

func TestANewHomeChecksOutOnceItHasAModel(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	if err := os.Remove(filepath.Join(h.Dir, "minds.yaml")); err != nil {
		t.Fatal(err)
	}
	refused(t, h, "minds init", "chat")
	contains(t, h.Run("", "init"), "minds.yaml", "luna")
	h.Write("minds.yaml", "embeddings: {provider: none}\n")
	refused(t, h, "minds try", "chat")
	refused(t, h, "none is named default", "check")
	h.Configure("")
	answer(h, fakemodel.Reply{Text: `{"ok":true,"say":"hello","remember":[]}`})
	h.Run("", "init")
	contains(t, h.Run("", "check"), "scripted answers")
	contains(t, h.Run("Pip, hello\n", "try"), "Pip: hello")
	h.Configure("\nconsol: {}")
	refused(t, h, "minds.yaml:2", "check")
}

func TestAFileWithAMistakeImportsNothing(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "Luna")
	refused(t, h, "3", "memory", "import", "luna", h.Write("bad.jsonl", history+"{not json}\n"))
	if export := h.Run("", "memory", "export", "luna"); export != "" {
		t.Errorf("exported %s", export)
	}
}

func TestTheMessageRoute(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "Luna")
	host := h.Serve()
	answer(h, fakemodel.Say("first"))
	m := harness.Message{ID: "1", From: "Ada", Text: "hello", DM: "luna"}
	var group sync.WaitGroup
	for range 5 {
		group.Go(func() {
			if replies, err := host.TryPost(m); fmt.Sprint(replies) != "[{luna first}]" {
				t.Errorf("got %v, %v", replies, err)
			}
		})
	}
	group.Wait()
	host.Kill()
	host = h.Serve()
	answer(h, fakemodel.Say("second"))
	if replies := host.Post(m); replies[0].Text != "first" || len(h.Model.Requests()) != 1 {
		t.Errorf("posting again gave %v, after %d calls", replies, len(h.Model.Requests()))
	}
	if m.From = "Ben"; host.Post(m)[0].Text != "second" {
		t.Error("another sender's id was taken for the first's")
	}

	for want, bad := range map[int][]harness.Message{
		http.StatusBadRequest:            {{From: "Ada", Text: "hi"}, {From: "Ada", Text: "hi", DM: "luna", Room: "hall"}, {Text: "hi", DM: "luna"}, {From: "Ada", Text: " ", DM: "luna"}},
		http.StatusNotFound:              {{From: "Ada", Text: "hi", DM: "../luna"}},
		http.StatusRequestEntityTooLarge: {{From: "Ada", Text: strings.Repeat("x", 70_000), DM: "luna"}},
	} {
		for _, m := range bad {
			if status, body, _ := host.Request(http.MethodPost, "/api/v1/messages", m); status != want {
				t.Errorf("got %d %s, want %d", status, body, want)
			}
		}
	}
	response, err := http.Post(host.URL+"/api/v1/messages", "application/json", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	if _ = response.Body.Close(); response.StatusCode != http.StatusUnauthorized {
		t.Errorf("with no token: %s", response.Status)
	}
}

func TestServeTakesTheHomeOverFromAChat(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "Luna")
	cmd := h.Command("chat", "luna", "--as", "Ada")
	typed, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	chat := servers.Start(t, cmd)
	for i := 1; i <= 3; i++ {
		fmt.Fprintln(typed, "hello", i)
		servers.Await(t, "an answer", func() bool { return strings.Count(chat.Output(), "Luna: ok") == i })
		if i == 1 {
			contains(t, h.Run("", "memory", "export", "luna"), "hello 1")
			defer h.Serve().Stop()
		}
	}
	_ = typed.Close()
	if <-chat.Done(); !cmd.ProcessState.Success() || len(h.Model.Requests()) != 3 {
		t.Errorf("%d calls, and chat said:\n%s", len(h.Model.Requests()), chat.Output())
	}
}

func TestAToolServerOnStandardInputGetsOnlyItsOwnEnvironment(t *testing.T) {
	t.Setenv("TOWN_SECRET", "zorblat")
	h := harness.NewHome(t, "Luna")
	h.Configure(fmt.Sprintf("tools: {town: {command: [%q], env: {TOWN_SETTING: quennel}, kinds: {forecast: free}}}\nminds: {luna: {tools: [town]}}", harness.Build(t, "./test/toolserver/stdio")))
	h.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		if strings.Contains(q.Prompt, "Snow") {
			return fakemodel.Say("Snow.")
		}
		return fakemodel.Reply{Calls: []fakemodel.Call{{Name: "town_forecast", Arguments: `{"city":"Oslo"}`}}}
	})
	contains(t, h.Run("Luna, the weather?\n", "chat", "--room", "hall"), "Luna: Snow.")
	contains(t, lastPrompt(h), "quennel")
	lacks(t, lastPrompt(h), "zorblat")
}

func TestRestoringAnOlderBackupGivesBackNothingThatWasWithdrawn(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "Luna")
	file := filepath.Join(t.TempDir(), "home.minds")
	answer(h, fakemodel.Say("Noted.", "Ada's capital is Zorblat."))
	h.Run("my capital is Zorblat\n!share all\nand what is my capital?\n", "chat", "luna", "--as", "Ada")
	h.Run("", "backup", file)
	h.Run("!unshare all\n", "chat", "luna", "--as", "Ada")
	h.Run("!optout\n", "chat", "luna", "--as", "Ben")
	h.Run("", "restore", file, "--replace")

	answer(h, fakemodel.Say("Noted.", "Ada's river is the Quennel."))
	h.Run("my river is the Quennel\n", "chat", "luna", "--as", "Ada")
	h.Run("my word is vexley\n", "chat", "luna", "--as", "Ben")
	public := h.Run("", "memory", "search", "luna", "Ada's capital and river", "--room", "dm:Cy")
	lacks(t, public, "zorblat")
	lacks(t, public, "quennel")
	export := h.Run("", "memory", "export", "luna")
	contains(t, export, "Ada's capital is Zorblat.")
	lacks(t, export, "vexley")
}

func TestAPersonasLastGoodVersionOutlastsTheHost(t *testing.T) {
	t.Parallel()
	const file, mistake = "personas/luna/persona.yaml", "persona.yaml:2: toen"
	h := harness.NewHome(t, "Luna", "Orin")
	h.Write("personas/luna/lore/sea.yaml", "entries: {keys: reef, content: It sings.}")
	host := h.Serve()
	h.Run("", "status")
	host.Stop()
	h.Write(file, "name: Luna\ntoen: dry\n")

	refused(t, h, mistake, "chat", "luna")
	_, warned, _ := h.Try("Orin, hello\n", "chat")
	contains(t, warned, mistake)

	host = h.Serve()
	if replies := host.Post(harness.Message{From: "Ada", Text: "Luna, what of the reef?", Room: "hall"}); fmt.Sprint(replies) != "[{luna ok}]" {
		t.Errorf("the room answered %v", replies)
	}
	contains(t, lastPrompt(h), "It sings.")
	contains(t, h.Run("", "status"), mistake)
	host.Stop()
	contains(t, host.Output(), mistake)
}
