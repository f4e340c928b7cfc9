// Package format holds a small home and its backup as format version 1 stored
// them. Every later version must open both, whole. They are never made again:
// a new format gets fixtures of its own, from -write.
package format

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/rig"
)

var write = flag.String("write", "", "a new folder under testdata to write fixtures to")

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	rig.Must(t, err)
	return string(content)
}

func TestStoredHomesAndBackupsOpenWhole(t *testing.T) {
	if *write != "" {
		writeFixtures(t, filepath.Join("testdata", *write))
	}
	versions, err := filepath.Glob("testdata/v*")
	if err != nil || len(versions) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, dir := range versions {
		t.Run(filepath.Base(dir)+" home", func(t *testing.T) {
			h := harness.NewHome(t, "Luna")
			rig.Must(t, os.CopyFS(filepath.Join(h.Dir, "data"), os.DirFS(filepath.Join(dir, "data"))))
			checkWhole(t, h, dir)
		})
		t.Run(filepath.Base(dir)+" backup", func(t *testing.T) {
			h := harness.NewHome(t)
			h.Run("", "restore", filepath.Join(dir, "home.minds"))
			checkWhole(t, h, dir)
		})
	}
}

func checkWhole(t *testing.T, h *harness.Home, dir string) {
	if got, want := h.Run("", "memory", "export", "luna"), read(t, dir, "export.jsonl"); got != want {
		t.Errorf("the export is:\n%swant:\n%s", got, want)
	}
	h.Run("what did I tell you?\n", "chat", "luna", "--as", "Ada")
	prompt := h.Model.Requests()[0].Prompt
	for what, found := range map[string]bool{
		"the conversation": strings.Contains(prompt, "> my dog is called Quennel"),
		"the bond":         !strings.Contains(prompt, "Ada is a stranger"),
		"the follow-up":    strings.Contains(prompt, "Ask after Quennel."),
		"the shared note":  strings.Contains(h.Run("", "memory", "search", "luna", "dog", "--room", "hall"), "Quennel"),
		"the journal":      strings.Count(h.Run("", "maintain", "luna", "--journal", "--json"), `"id"`) == 1,
		"the tombstone":    strings.Contains(h.Run("", "memory", "import", "luna", h.Write("history.jsonl", history)), "Added 0 of 2"),
		"the opt-out":      strings.Contains(h.Run("hello\n!memories\n", "chat", "luna", "--as", "Cy"), "0 lines"),
	} {
		if !found {
			t.Errorf("%s was lost", what)
		}
	}
}

const history = `{"id":"41","time":"2026-05-08T13:56:00Z","room":"history","from":"Ada","text":"We moved the launch to Friday."}
{"id":"42","time":"2026-05-08T13:57:00Z","room":"history","from":"Ben","text":"Then I will order the zorblat cake."}
`

func writeFixtures(t *testing.T, dir string) {
	rig.Must(t, os.Mkdir(dir, 0o755))
	h := harness.NewHome(t, "Luna")
	h.Configure("embeddings: {provider: openai, model: scripted, url: " + h.Model.URL + "}")
	h.Run("Luna, hello\n", "chat", "--room", "hall", "--as", "Ben")
	h.Model.SetScript(rig.Sleeper{}.Script(func(fakemodel.Request) fakemodel.Reply {
		return fakemodel.Reply{Text: `{"say":"A fine name.","remember":[{"text":"Ada's dog is called Quennel.","salience":7}],"feeling":"happy",
			"desk":[{"kind":"follow_up","text":"Ask after Quennel.","when":"2999-01-01 09:00"}]}`}
	}))
	h.Run("my dog is called Quennel\n!share all\n", "chat", "luna", "--as", "Ada")
	h.Run("!optout\n", "chat", "luna", "--as", "Cy")
	h.Run("", "memory", "import", "luna", h.Write("history.jsonl", history))
	h.Run("", "memory", "forget", "luna", "zorblat", "--yes")
	h.Run("", "maintain", "luna")
	h.Run("", "backup", filepath.Join(dir, "home.minds"))
	rig.Must(t, os.WriteFile(filepath.Join(dir, "export.jsonl"), []byte(h.Run("", "memory", "export", "luna")), 0o600))
	rig.Must(t, os.Remove(filepath.Join(h.Dir, "data", "lock")))
	rig.Must(t, os.CopyFS(filepath.Join(dir, "data"), os.DirFS(filepath.Join(h.Dir, "data"))))
}
