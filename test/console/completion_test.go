package console_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"minds/test/harness"
)

func TestBashCompletesCommandsFlagsAndMinds(t *testing.T) {
	home := harness.NewHome(t, "Luna", "Orin")
	for typed, want := range map[string]string{
		"minds ch":                            "check chat",
		"minds comp":                          "completion",
		"minds persona sh":                    "show",
		"minds chat --r":                      "--room",
		"minds serve --log-format ":           "text json",
		"minds --home HOME chat --as Ada ":    "luna orin",
		"minds --home HOME memory export l":   "luna",
		"minds --home HOME memory export l f": "",
	} {
		const script = `eval "$(minds completion bash)"; COMP_WORDS=("$@"); COMP_CWORD=$(($#-1)); _minds minds "${!#}"; echo "${COMPREPLY[@]}"`
		bash := exec.Command("bash", append([]string{"-c", script, "bash"}, strings.Split(strings.ReplaceAll(typed, "HOME", home.Dir), " ")...)...)
		bash.Env = append(os.Environ(), "PATH="+filepath.Dir(harness.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
		if got, err := bash.CombinedOutput(); err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%q offers %q, not %q (%v)", typed, got, want, err)
		}
	}
}
