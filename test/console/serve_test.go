package console_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/rig"
	"minds/test/servers"
)

func TestServeLogsJSONAndALinkWithoutTheToken(t *testing.T) {
	t.Setenv("MINDS_LOG_FORMAT", "json")
	home := harness.NewHome(t, "Luna")
	if _, problem, err := home.Try("", "console"); err == nil || !strings.Contains(problem, "minds serve") {
		t.Fatalf("with no host: %v, %s", err, problem)
	}
	host := home.Serve()
	host.Post(harness.Message{From: "Ada", DM: "luna", Text: "I hide a quetzal"})
	servers.Await(t, "the link", func() bool { return strings.Contains(host.Output(), "#login=") })
	links := []string{strings.TrimSpace(home.Run("", "console"))}
	for line := range strings.Lines(host.Output()) {
		if link := decode[struct{ Link string }](t, line).Link; link != "" {
			links = append(links, link)
		}
	}
	for _, link := range links {
		status, _, err := host.Request(http.MethodPost, "/api/v1/login", object{"secret": strings.TrimPrefix(link, host.URL+"/#login=")})
		if status != http.StatusOK {
			t.Fatal(link, status, err)
		}
	}
	host.Stop()
	lacks(t, host.Output(), harness.Token, secret)
}

func TestServeFollowsThePersonasFolder(t *testing.T) {
	home := harness.NewHome(t, "Luna")
	host := home.Serve()
	for _, tone := range []string{"You whisper.", "You bellow loudly."} {
		home.Write("personas/wren/persona.yaml", "name: Wren\ntone: "+tone)
		host.Post(harness.Message{From: "Ada", DM: "wren", Text: "hello"})
		requests := home.Model.Requests()
		has(t, requests[len(requests)-1].Prompt, tone)
	}
	rig.Must(t, os.RemoveAll(filepath.Join(home.Dir, "personas", "wren")))
	if _, err := host.TryPost(harness.Message{From: "Ada", DM: "wren", Text: "hello"}); err == nil || !strings.Contains(err.Error(), "404") {
		t.Fatal(err)
	}
	lacks(t, home.Run("", "status"), "wren")
}

func TestShutdownFinishesATurnInFlight(t *testing.T) {
	home := harness.NewHome(t, "Luna")
	host := home.Serve()
	home.Model.SetScript(func(fakemodel.Request) fakemodel.Reply {
		_ = host.Cmd.Process.Signal(syscall.SIGTERM)
		servers.Await(t, "the shutdown to begin", func() bool {
			_, body, _ := host.Request(http.MethodGet, "/readyz", nil)
			return strings.Contains(string(body), "shutting down")
		})
		return fakemodel.Say("goodbye")
	})
	replies := host.Post(harness.Message{From: "Ada", DM: "luna", Text: "hello"})
	if <-host.Done(); len(replies) != 1 || replies[0].Text != "goodbye" || !host.Cmd.ProcessState.Success() {
		t.Fatal(replies, host.Cmd.ProcessState)
	}
}
