//go:build servers

package maintenance_test

import (
	"encoding/json"
	"strings"
	"testing"

	"minds/maintenance"
	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/rig"
	"minds/test/servers"
)

func TestTheMaintainCommand(t *testing.T) {
	h := harness.NewHome(t, "Luna")
	has(t, h.Run("", "maintain", "luna"), "Nothing to do")
	h.Model.SetScript(func(fakemodel.Request) fakemodel.Reply {
		return fakemodel.Say("ok", "Ada works at Acme.", "Ada also keeps \x1b[2Jbees.")
	})
	h.Run("I work at Acme and keep bees\n", "chat", "luna", "--as", "Ada")
	before := h.Run("", "memory", "export", "luna")

	_, stderr, err := h.Try("", "maintain", "luna")
	if err == nil || h.Run("", "memory", "export", "luna") != before {
		t.Fatalf("a pass on rubbish gave %v: %s", err, stderr)
	}
	has(t, stderr, "failed, and changed nothing")

	h.Model.Reset()
	h.Model.SetScript(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Reply{Hang: true} })
	killed := servers.Start(t, h.Command("maintain", "luna"))
	servers.Await(t, "the pass to call the model", func() bool { return len(h.Model.Requests()) > 0 })
	rig.Must(t, killed.Cmd.Process.Kill())
	<-killed.Done()

	h.Model.SetScript(rig.Sleeper{}.Script(sayOK))
	h.Serve()
	diff := h.Run("", "maintain", "Luna", "--dry-run")
	has(t, diff, "merged in dm:local:Ada\n- ", "Dry run")
	if strings.Contains(diff, "\x1b") || h.Run("", "memory", "export", "luna") != before {
		t.Fatalf("after a kill and this dry run, memory has changed:\n%q", diff)
	}
	var run maintenance.Report
	rig.Must(t, json.Unmarshal([]byte(h.Run("", "maintain", "luna", "--json")), &run))
	has(t, h.Run("", "maintain", "luna", "--journal"), run.ID+"  done", "interrupted", "failed")
	has(t, h.Run("", "maintain", "luna", "--show", run.ID), run.Diff())
	has(t, h.Run("", "maintain", "luna", "--undo", run.ID), "Undid")
	merged := run.Changes[0].Added[0]
	has(t, h.Run("", "maintain", "luna", "--retired"), merged.ID)
	has(t, h.Run("", "maintain", "luna", "--restore", merged.ID[:8]), merged.Text)
	if _, stderr, err := h.Try("", "maintain", "luna", "--undo", "yesterday"); err == nil || !strings.Contains(stderr, "no run") {
		t.Errorf("undoing an unknown run gave %v: %s", err, stderr)
	}
}
