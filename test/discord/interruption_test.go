//go:build servers

package discord_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	fake "minds/test/fakediscord"
	"minds/test/fakemodel"
	"minds/test/servers"
)

// Each reply has two parts. The interruption lands during the model call, or
// just before or after Discord takes either part: ten times in a channel and
// ten in a DM. The four runs mostly wait, so they all go at once.
func TestEveryMessageIsAnsweredOnceThroughInterruptions(t *testing.T) {
	t.Parallel()
	var runs sync.WaitGroup
	for how, kill := range map[string]bool{"cut": false, "killed": true} {
		for where, inDM := range map[string]bool{" in a channel": false, " in a DM": true} {
			runs.Go(func() { t.Run(how+where, func(t *testing.T) { interrupt(newWorld(t), kill, inDM) }) })
		}
	}
	runs.Wait()
}

func interrupt(w *world, kill, inDM bool) {
	var trap trap
	w.home.Model.SetScript(func(r fakemodel.Request) fakemodel.Reply {
		trap.pass()
		a := answerTo(newest(r))
		return fakemodel.Say(a + "-head " + strings.Repeat("word ", 300) + "\n\n" + strings.Repeat("more ", 150) + a + "-tail")
	})
	w.Inject(func(r *http.Request, _ bool) int {
		posts := r.Method == http.MethodPost && (strings.HasSuffix(r.URL.Path, "/messages") || r.URL.Query().Has("wait"))
		if posts && trap.pass() {
			return fake.Drop
		}
		return 0
	})
	host, c := w.serve(), w.general
	if inDM {
		c = w.OpenDM(w.ada, w.bot)
	}
	var answers []string
	ask := func() string {
		q := w.nextQuestion()
		w.Say(c, w.ada, "Luna, "+q+"?")
		answers = append(answers, answerTo(q))
		return answerTo(q)
	}
	for round := range 10 {
		spring := w.Cut
		if kill {
			spring = host.Kill
		} else if round >= 5 {
			spring = w.Expire
		}
		sprung, answer := trap.set(round%5, spring), ask()
		servers.Await(w.t, "the interruption", sprung)
		if kill {
			host = w.home.Serve()
		}
		w.awaitMessage(c, answer+"-tail")
	}
	w.awaitMessage(c, ask()+"-tail") // replies keep their order, so no repeat can follow this one
	for _, a := range answers {
		if heads, tails := len(w.holding(c, a+"-head")), len(w.holding(c, a+"-tail")); heads != 1 || tails != 1 {
			w.t.Errorf("%s: its parts were posted %d and %d times", a, heads, tails)
		}
	}
	if posts := len(w.Messages(c)); posts != 3*len(answers) {
		w.t.Errorf("%d messages for %d questions", posts, len(answers))
	}
}

// trap springs once, after letting some steps pass.
type trap struct {
	mu     sync.Mutex
	steps  int
	spring func()
}

func (t *trap) set(steps int, spring func()) (sprung func() bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.steps, t.spring = steps, spring
	return func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.spring == nil
	}
}

func (t *trap) pass() (sprang bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.steps--; t.spring == nil || t.steps >= 0 {
		return false
	}
	t.spring()
	t.spring = nil
	return true
}
