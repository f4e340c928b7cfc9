package leak

import (
	"flag"
	"fmt"
	"testing"

	"minds/test/rig"
)

var (
	steps = flag.Int("leak.steps", 150, "steps in each game of the leak test")
	games = flag.Uint64("leak.games", 2, "games in the leak test, each with its own seed")
	first = flag.Uint64("leak.seed", 0, "the first game's seed")
)

func playAndCheck(t *testing.T, seed uint64, o rig.Options) {
	w := newWorld(t, seed, o, declaredCircle)
	w.play(*steps)
	w.Stop()
	if len(w.leaks) > 0 {
		t.Fatalf("%d leaks, of which the first: %s", len(w.leaks), w.leaks[0])
	}
	t.Logf("prompts with marked words: %v; words forgotten: %d", w.seen, len(w.forgotten))
	for _, kind := range []string{"turn", "tools", "cue", "run", "plan", "distil", "profile", "crystallise"} {
		if w.seen[kind] == 0 {
			t.Errorf("the game never reached a prompt of the kind %q", kind)
		}
	}
}

func TestNoMarkedWordLeavesItsAudience(t *testing.T) {
	for seed := *first; seed < *first+*games; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			playAndCheck(t, seed, rig.Options{})
		})
	}
}

// A circle of every room, which the oracle is not told of, takes the filter between rooms away.
func TestTheGameNoticesAMissingFilter(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 0, rig.Options{}, `circles: {all: ["discord:alpha", "discord:beta", "discord:hall", "discord:yard", "discord:staff", "discord:attic", "discord:porch"]}`)
	w.play(40)
	w.Stop()
	if len(w.leaks) == 0 {
		t.Error("no leak was found")
	}
}
