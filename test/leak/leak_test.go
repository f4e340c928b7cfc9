package leak

import (
	"flag"
	"fmt"
	"slices"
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
	// Turns interleave differently each time, so a short game may need longer to reach every kind of prompt.
	for extra := 0; extra < 350 && len(w.unreached()) > 0; extra += 25 {
		w.play(25)
	}
	w.Stop()
	if len(w.leaks) > 0 {
		t.Fatalf("%d leaks, of which the first: %s", len(w.leaks), w.leaks[0])
	}
	t.Logf("prompts with marked words: %v; words forgotten: %d", w.seen, len(w.forgotten))
	if kinds := w.unreached(); len(kinds) > 0 {
		t.Errorf("the game never reached prompts of the kinds %q", kinds)
	}
}

func (w *world) unreached() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	kinds := []string{"turn", "tools", "cue", "run", "plan", "distil", "profile", "crystallise"}
	return slices.DeleteFunc(kinds, func(kind string) bool { return w.seen[kind] > 0 })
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
