//go:build servers

package maintenance_test

import (
	"fmt"
	"testing"

	"minds/maintenance"
	"minds/memory"
	"minds/test/rig"
	"minds/test/servers"
)

func TestARealSmallModelEndsCleanly(t *testing.T) {
	llm := servers.LLM(t)
	b := newBed(t, rig.Embedded, fmt.Sprintf("tokens: 12000\nmodels: {default: {url: %q, model: %q, context: 4096}}", llm.URL, llm.Model))
	notes := trusted(
		b.note("Ada", 7, "Ada works at Acme."), b.note("Ada", 5, "Ada keeps bees."), b.note("Ada", 2, "Ada said good morning."),
		b.note("Ada", 9, "Ada's sister Mia had a baby."), b.note("Ada", 6, "Ada lives in Leeds."), b.note("Ada", 7, "Ada left Acme for Birch."),
	)
	b.plant(notes...)
	before := b.state(true)
	report, err := b.sleep().Run(t.Context(), "luna", maintenance.Options{})
	rig.Must(t, err)
	t.Logf("%+v\n%s", report.Run, report.Diff())
	switch report.Outcome {
	case maintenance.Done, maintenance.Partial, maintenance.Unfinished:
		_, err := b.sleep().Undo(t.Context(), "luna", report.ID)
		rig.Must(t, err)
		if fresh := b.texts(memory.Note, memory.Fresh); len(fresh) != len(notes) {
			t.Errorf("after undoing it, the short-term notes are %q", fresh)
		}
	case maintenance.Failed:
		if b.state(true) != before || report.Usage.Calls == 0 {
			t.Errorf("it failed after %d calls, and must have changed nothing", report.Usage.Calls)
		}
	default:
		t.Errorf("the pass was %s", report.Outcome)
	}
}
