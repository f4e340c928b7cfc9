package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func loadText(t *testing.T, text string) (*Config, error) {
	t.Helper()
	home := t.TempDir()
	for name, content := range map[string]string{FileName: text, "token.txt": "from-a-file-0123456789\r\n"} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(home)
}

func TestLoadExpandsWithinValues(t *testing.T) {
	t.Setenv("TEST_KEY", "a: [b # ${TEST_SIZE}")
	t.Setenv("TEST_SIZE", "8192")
	got, err := loadText(t, `
models:
  default: {model: "m-${TEST_SIZE}-$${X}", key: ${TEST_KEY}, context: ${TEST_SIZE}}
  other:
    model: m
    key: ${TEST_UNSET} # ${NOR_THIS}
console:
  token: ${file:token.txt}
`)
	if err != nil {
		t.Fatal(err)
	}
	if m := got.Models["default"]; m.Model != "m-8192-${X}" || m.Key != "a: [b # ${TEST_SIZE}" || m.Context != 8192 {
		t.Errorf("got %#v", m)
	}
	if got.Console.Token != "from-a-file-0123456789" || !slices.Equal(got.Unset, []Unset{{"models.other.key", "TEST_UNSET"}}) {
		t.Errorf("got %#v and %v", got.Console, got.Unset)
	}
}

func TestLoadRefusesMissingValues(t *testing.T) {
	for text, want := range map[string]string{
		"console:\n  listen: ${TEST_UNSET}": ":2: console.listen: the environment variable TEST_UNSET is not set",
		"console:\n  token: a${TEST_UNSET}": "TEST_UNSET is not set",
		"console:\n  token: ${file:absent}": "absent",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Load(t.TempDir()); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "minds init") {
		t.Errorf("a missing file gave %v", err)
	}
	if _, err := loadText(t, ""); err != nil {
		t.Errorf("an empty file gave %v", err)
	}
}

func TestLoadKeepsSecretsOutOfErrors(t *testing.T) {
	t.Setenv("TEST_KEY", "hunter2")
	for _, text := range []string{
		"console:\n  token:hunter2: a", "console:\n  token: \"hunter2", "console:\n  token: *hunter2", "console:\n  token: !hunter2",
		"console:\n  token hunter2", "console:\n  tokn: hunter2", "console:\n  token: hunter2\n   a: b", "console:\n  token: |hunter2\n",
		"models:\n  default:\n    context: hunter2", "models:\n  default:\n    provider: ${TEST_KEY}\n    x: 1",
	} {
		if _, err := loadText(t, text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAListItemThatReadsAsACommentIsRefused(t *testing.T) {
	var c struct {
		Rooms []string `json:"rooms"`
	}
	err := Decode("minds.yaml", "rooms:\n  - one\n  - #two:example.org\n  - three\n", &c)
	if err == nil || !strings.Contains(err.Error(), "minds.yaml:3") {
		t.Errorf("got %v and %v", c.Rooms, err)
	}
}

func TestALimitOfZeroIsRefused(t *testing.T) {
	for text, path := range map[string]string{
		"budget: {person: 0}":               "budget.person",
		"minds: {luna: {daily_tokens: 0}}":  "minds.luna.daily_tokens",
		"defaults: {tool_steps: -1}":        "defaults.tool_steps",
		"defaults: {sleep: {cooldown: 0s}}": "defaults.sleep.cooldown",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), path+": must be above 0") {
			t.Errorf("%q: got %v", text, err)
		}
	}
	if c, err := loadText(t, "budget:\n  person:\n"); err != nil || c.Budget.Person != 2_000_000 {
		t.Errorf("an empty value gave %v, %v", c, err)
	}
}
