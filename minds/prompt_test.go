package minds_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"minds/test/rig"
)

var update = flag.Bool("update", false, "rewrite the golden prompts")

// The rig's clock keeps running, so the minutes vary.
var minutes = regexp.MustCompile(`\b12:\d\d\b`)

func TestEachExampleMindsWholePrompt(t *testing.T) {
	for _, name := range []string{"Luna", "Orin", "Pip"} {
		t.Run(name, func(t *testing.T) {
			r := start(t, rig.Options{Names: []string{name}})
			id := r.Host.IDs()[0]
			r.Write("personas/"+id+"/persona.yaml", examplePersona(t, id))
			r.Answer(`{"say":"Good luck with it.","remember":[{"text":"Ada's cello exam is on 12 March 2027.","salience":7}],
				"desk":[{"kind":"follow_up","text":"Ask Ada how the cello exam went.","when":"2027-03-12 18:00"}]}`)
			r.Say("Ada", "porch", name+", my cello exam is on the 12th")
			r.Advance(48 * time.Hour)
			r.Answer(`{"say":"Hello, Ben.","remember":[],"feeling":"happy"}`)
			r.Say("Ben", "lobby", "hi "+name+"!")
			r.Say("Ada", "lobby", name+", I'm so nervous about my exam. Remind me tomorrow at nine to restring, will you? Ben is driving me there.")

			got, golden := minutes.ReplaceAllString(r.LastPrompt(), "12:00")+"\n", filepath.Join("testdata", id+".prompt.md")
			if *update {
				rig.Must(t, os.WriteFile(golden, []byte(got), 0o600))
			}
			want, err := os.ReadFile(golden)
			rig.Must(t, err)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("the prompt changed (-update accepts it):\n%s", diff)
			}
		})
	}
}
