package starter

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"minds/config"
	"minds/persona"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestExampleMindsReadAsTheirGoldenFiles(t *testing.T) {
	home := t.TempDir()
	must(Write(home))
	library := persona.NewLibrary(home)
	for _, id := range []string{"luna", "orin", "pip"} {
		p, golden := must(library.Get(id)), filepath.Join("testdata", id+".txt")
		got := p.Steady("", 0) + "\n\n" + p.Changing("", nil) + " " + persona.Mood{}.Prose(p.Ocean, time.Now()) + "\n"
		if *update {
			must(0, os.WriteFile(golden, []byte(got), 0o600))
		}
		if diff := cmp.Diff(must(config.ReadText(golden)), got); diff != "" {
			t.Errorf("%s:\n%s", id, diff)
		}
	}
}

func TestWriteOverwritesNothing(t *testing.T) {
	home := t.TempDir()
	must(Write(home))
	settings, orin := filepath.Join(home, config.FileName), filepath.Join("personas", "orin", "persona.yaml")
	must(0, os.WriteFile(settings, []byte("# mine"), 0o600))
	must(0, os.Remove(filepath.Join(home, orin)))
	if written := must(Write(home)); !slices.Equal(written, []string{orin}) || must(config.ReadText(settings)) != "# mine" {
		t.Errorf("wrote %v", written)
	}
}

func TestSettingsLoadAsWrittenAndUncommented(t *testing.T) {
	home := t.TempDir()
	must(Write(home))
	if models := must(config.Load(home)).Models; len(models) != 0 {
		t.Errorf("models are set: %v", models)
	}
	t.Setenv("LUNA_PASSWORD", "password")
	t.Setenv("DISCORD_TOKEN", "token")
	path := filepath.Join(home, config.FileName)
	text := regexp.MustCompile(`(?m)^# ( |[a-z]+:$)`).ReplaceAllString(must(config.ReadText(path)), "$1")
	must(0, os.WriteFile(path, []byte(text), 0o600))
	if got := must(config.Load(home)); got.Models["default"].Model == "" || len(got.Matrix) != 1 || got.Redis == nil {
		t.Errorf("got %+v", got)
	}
}
