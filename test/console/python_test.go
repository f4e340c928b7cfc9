//go:build servers

package console_test

import (
	"os/exec"
	"testing"

	"minds/test/fakemodel"
	"minds/test/rig"
	"minds/test/servers"
)

func TestTheOfficialPythonClientTalksWithAMind(t *testing.T) {
	s := newSite(t, rig.Options{Names: []string{"Luna", "Orin"}})
	s.Answer(fakemodel.Say("Good evening.").Text)
	output, err := exec.Command(servers.Tool(t, "py/bin/python"), "testdata/client.py", s.url+"/v1", token).CombinedOutput()
	const want = "models: luna orin\nwhole: Good evening. True\nstreamed: Good evening. stop True\nNotFoundError\nAuthenticationError\n"
	if err != nil || string(output) != want {
		t.Fatalf("%v\n%s", err, output)
	}
	has(t, s.LastPrompt(), "I keep bees", "What do I keep?")
}
