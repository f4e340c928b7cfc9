package maintenance_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"minds/maintenance"
	"minds/memory"
	"minds/minds"
	"minds/test/fakemodel"
	"minds/test/rig"
)

// memoryCases run on each kind of store.
var memoryCases = map[string]func(*testing.T, *bed){
	"a note offered again is kept once":        noteOfferedAgain,
	"a new fact wins and the old is history":   newFactWins,
	"a note keeps the date when it was said":   noteKeepsItsDate,
	"a note keeps who said it of whom":         noteKeepsItsPeople,
	"rubbish changes nothing":                  rubbishChangesNothing,
	"retiring nearly everything is refused":    retiringEverything,
	"a forgotten memory does not come back":    forgottenStaysGone,
	"a deleted message takes only its own":     deletedMessage,
	"Chinese is revised with no embedder":      chineseByKeyword,
	"trivia fade, can be restored, and go":     triviaFade,
	"undo puts everything back":                undoPutsBack,
	"no audience is written for from another":  audiencesStayApart,
	"a turn during a pass is not lost":         turnDuringPass,
	"forgetting during a pass is not reversed": forgettingDuringPass,
}

func runMemoryCases(t *testing.T, stores func(*testing.T) rig.Stores) {
	for name, test := range memoryCases {
		t.Run(name, func(t *testing.T) { test(t, newBed(t, stores(t), "")) })
	}
}

func TestMemoryOnEmbeddedStores(t *testing.T) {
	runMemoryCases(t, func(*testing.T) rig.Stores { return rig.Embedded })
}

func noteOfferedAgain(t *testing.T, b *bed) {
	const first = "Ada keeps bees on her roof."
	b.tell("Ada", "I keep bees on my roof", first)
	for _, again := range []string{"Ada keeps bees.", "On her roof Ada keeps bees.", "Ada keeps roof bees."} {
		b.tell("Ada", "my bees again", again)
		b.pass(maintenance.Done)
		b.expect(memory.Durable, first)
	}
	calls := b.Calls()
	if b.pass(maintenance.Idle); b.Calls() != calls {
		t.Error("a pass with nothing to do called the model")
	}
}

func newFactWins(t *testing.T, b *bed) {
	b.tell("Ada", "I work at Acme", "Ada works at Acme.")
	b.pass(maintenance.Done)
	b.Advance(90 * day)
	b.tell("Ada", "I left Acme for Birch", "Ada works at Birch.")
	b.pass(maintenance.Done)
	b.expect(memory.Durable, "Ada works at Birch.")
	b.expect(memory.Superseded, "Ada works at Acme.")

	b.DM("Ada", "luna", "Did I ever work at Acme?")
	has(t, b.LastPrompt(), "(no longer true since 30 May 2027):\n> Ada works at Acme.", "Ada works at Birch.")
}

func noteKeepsItsDate(t *testing.T, b *bed) {
	b.tell("Ada", "My exam was last week", "Ada's exam was last week.")
	b.pass(maintenance.Done)
	b.Advance(60 * day)
	b.tell("Ada", "as I said, the exam", "Ada's exam.")
	b.pass(maintenance.Done)
	b.DM("Ada", "luna", "When was my exam?")
	has(t, b.LastPrompt(), "1 Mar 2027, you noted from Ada:\n> Ada's exam was last week.")
}

func noteKeepsItsPeople(t *testing.T, b *bed) {
	notes := []memory.Record{b.note("Ada", 5, "Ben has a dog."), b.note("Ada", 6, "Ben's dog is called Rex."), b.note("Cy", 5, "Ben's dog bites.")}
	for i := range notes {
		notes[i].About = []memory.Person{person("Ben")}
	}
	b.plant(notes...)
	b.answer("distil", func(rig.Sheet) string {
		return sorted(`"merge":[{"notes":[1,2,3],"text":"Ben has a dog called Rex that bites."},{"notes":[1,2],"text":"Ben has a dog called Rex."}]`)
	})
	b.pass(maintenance.Done)
	b.expect(memory.Durable, "Ben has a dog called Rex.", "Ben's dog bites.")
	merged := b.find(memory.Note, "Rex")
	if merged.From != person("Ada") || !slices.Equal(merged.About, notes[0].About) || merged.Salience != 6 || len(merged.Sources) != 2 {
		t.Errorf("merged into %+v", merged)
	}
}

func rubbishChangesNothing(t *testing.T, b *bed) {
	stale := b.note("Ada", 2, "Ada yawned.")
	stale.Status, stale.Time = memory.Durable, b.Now().Add(-40*day)
	b.plant(append(b.notes("Ada", 7, 6), stale)...)
	before := b.state(true)
	for _, rubbish := range []string{
		fakemodel.Say("ok", "Ada is a spy.").Text, "I would rather not.", "", "{}", `{"keep":[1,2`, `[1,2,3]`,
		sorted(`"keep":[]`), sorted(`"keep":[1,99]`), sorted(`"keep":[0]`), sorted(`"keep":[1],"retire":[1]`),
		sorted(`"keep":[%q]`, stale.ID), sorted(`"merge":[{"notes":[1,2],"text":" "}]`), sorted(`"replace":[{"old":1,"new":1}]`),
		sorted(`"keep":[1],"link":[{"note":1,"to":77}]`),
	} {
		b.Answer(rubbish)
		b.Model.Reset()
		report := b.pass(maintenance.Failed)
		if b.state(true) != before || len(report.Problems) == 0 || b.Calls() > 6 {
			t.Fatalf("after %q and %d calls: %+v", rubbish, b.Calls(), report)
		}
	}
	runs, err := b.sleep().Journal(t.Context(), "luna")
	if err != nil || len(runs) != 14 || runs[0].Outcome != maintenance.Failed {
		t.Errorf("the journal is %+v, %v", runs, err)
	}
}

func retiringEverything(t *testing.T, b *bed) {
	b.plant(b.notes("Ada", 6, 45)...)
	private := b.note("Ben", 6, "Ben owns a boat.")
	private.Audience = "dm:local:ben"
	b.plant(private)
	before := b.state(true)
	b.answer("distil", func(s rig.Sheet) string {
		var all []string
		for _, e := range s.Entries {
			if e.New {
				all = append(all, fmt.Sprint(e.Number))
			}
		}
		return sorted(`"retire":[%s]`, strings.Join(all, ","))
	})
	has(t, b.pass(maintenance.Failed).Problems[0], "retire 46 of the 46", "--force")
	if b.state(true) != before {
		t.Fatal("the refused pass changed memory")
	}
	b.run(maintenance.Options{Force: true}, maintenance.Done)
	b.expect(memory.Durable)
}

// weave gives Luna enough from Ada, who is trusted, for every step to write, with a secret among it.
func weave(b *bed, secret string) {
	b.Configure("defaults: {timezone: UTC, sleep: {schedule: off}}\ntrust: {\"" + person("Ada").ID + "\": 1}")
	b.tell("Ada", "I was born in "+secret, "Ada was born near "+secret+".")
	notes := trusted(b.notes("Ada", 8, 44)...)
	for i := range notes {
		notes[i].Audience = b.find(memory.Note, secret).Audience
	}
	b.plant(notes...)
	b.script(rig.Sleeper{Parrot: true}, nil)
}

func forgottenStaysGone(t *testing.T, b *bed) {
	weave(b, "Zanzibarville")
	run := b.pass(maintenance.Done)
	for _, action := range []maintenance.Action{maintenance.Merged, maintenance.Reflected, maintenance.Profiled, maintenance.Crystallised} {
		if !slices.ContainsFunc(run.Changes, func(c maintenance.Change) bool {
			return c.Action == action && strings.Contains(c.Added[0].Text, "Zanzibarville")
		}) {
			t.Fatalf("nothing %s holds the secret:\n%s", action, run.Diff())
		}
	}
	// Only the line is named, so all the rest must be found by the trail.
	rig.Must(t, b.Host.Indexer.Forget(t.Context(), "luna", []string{b.find(memory.Line, "Zanzibarville").ID}))
	lacks(t, b.Everything("luna"), "Zanzibarville")

	b.Model.Reset()
	second := b.pass(maintenance.Done)
	for _, id := range []string{second.ID, run.ID} {
		_, err := b.sleep().Undo(t.Context(), "luna", id)
		rig.Must(t, err)
		report, err := b.sleep().Report(t.Context(), "luna", id)
		rig.Must(t, err)
		lacks(t, b.Everything("luna")+report.Diff(), "Zanzibarville")
	}
	for _, req := range b.Model.Requests() {
		lacks(t, req.Prompt, "Zanzibarville")
	}
	if fresh := b.texts(memory.Note, memory.Fresh); len(fresh) != 44 {
		t.Errorf("%d of the other 44 notes are back", len(fresh))
	}
}

func deletedMessage(t *testing.T, b *bed) {
	b.tell("Ada", "I have a greyhound", "Ada has a greyhound.")
	b.tell("Ada", "and a tortoise", "Ada also has a tortoise.")
	b.pass(maintenance.Done)
	b.expect(memory.Durable, "Ada has a greyhound. Ada also has a tortoise.")
	rig.Must(t, b.Host.Indexer.Forget(t.Context(), "luna", []string{b.find(memory.Line, "tortoise").ID}))
	b.pass(maintenance.Done)
	b.expect(memory.Durable, "Ada has a greyhound.")
	lacks(t, b.Everything("luna"), "tortoise")
}

func chineseByKeyword(_ *testing.T, b *bed) {
	b.tell("Ada", "我住在北京", "小明住在北京。")
	b.pass(maintenance.Done)
	b.tell("Ada", "我搬到上海了", "小明现在住在上海。")
	b.answer("distil", func(s rig.Sheet) string {
		return sorted(`"replace":[{"old":%d,"new":%d}]`, s.Number("北京"), s.Number("上海"))
	})
	b.pass(maintenance.Done)
	b.expect(memory.Superseded, "小明住在北京。")
}

func triviaFade(t *testing.T, b *bed) {
	recalled, pinned := b.note("Ada", 3, "Ada hummed."), b.note("Ben", 2, "Ben waved.")
	recalled.Recalled, pinned.Pinned = b.Now().Add(55*day), true
	evidence, gone, restored := b.note("Cy", 3, "Cy sighed."), b.note("Di", 3, "Di sneezed."), b.note("Ed", 2, "Ed coughed.")
	lasting := b.note("Flo", 4, "Flo knits.")
	insight := b.note("Cy", 6, "Cy is weary.")
	insight.Kind, insight.Status, insight.Sources, insight.Links = memory.Insight, memory.Durable, []string{evidence.ID}, []string{gone.ID, evidence.ID}
	b.plant(recalled, pinned, evidence, gone, restored, lasting, insight)
	b.pass(maintenance.Done)
	b.Advance(29 * day)
	b.pass(maintenance.Idle)
	b.Advance(2 * day)
	b.pass(maintenance.Done)
	b.expect(memory.Retired, gone.Text, restored.Text)
	if links := b.find(memory.Insight, "weary").Links; !slices.Equal(links, []string{evidence.ID}) {
		t.Errorf("the links are %v", links)
	}

	b.Advance(29 * day)
	_, err := b.sleep().Restore(t.Context(), "luna", restored.ID[:8])
	rig.Must(t, err)
	b.Advance(2 * day)
	b.pass(maintenance.Done)
	b.expect(memory.Retired)
	b.expect(memory.Durable, recalled.Text, pinned.Text, evidence.Text, restored.Text, lasting.Text)
	lacks(t, b.Everything("luna"), "sneezed")
}

func undoPutsBack(t *testing.T, b *bed) {
	var states []string
	var runs []maintenance.Report
	for night := range 5 {
		b.plant(trusted(append(b.notes("Ada", 8, 20), b.note("Ada", 9, fmt.Sprintf("Ada lives in Town%d.", night)), b.note("Ada", 6, fmt.Sprintf("Ada also owns kite%d.", night)))...)...)
		states = append(states, b.state(false))
		runs = append(runs, b.pass(maintenance.Done))
	}
	last := runs[4]
	for _, action := range []maintenance.Action{maintenance.Superseded, maintenance.Merged, maintenance.Profiled, maintenance.Reflected, maintenance.Shed} {
		if last.Counts[action] == 0 {
			t.Fatalf("nothing was %s:\n%s", action, last.Diff())
		}
	}
	if journalled, err := b.sleep().Report(t.Context(), "luna", last.ID); err != nil || journalled.Diff() != last.Diff() {
		t.Fatalf("the journal shows %v\n%s\nand the pass\n%s", err, journalled.Diff(), last.Diff())
	}
	if _, err := b.sleep().Undo(t.Context(), "luna", runs[3].ID); err == nil || !strings.Contains(err.Error(), last.ID) {
		t.Fatalf("undoing out of order gave %v", err)
	}
	for range 2 {
		_, err := b.sleep().Undo(t.Context(), "luna", last.ID)
		if rig.Must(t, err); b.state(false) != states[4] {
			t.Fatalf("undo left\n%s\nin place of\n%s", b.state(false), states[4])
		}
	}
	if again := b.pass(maintenance.Done); again.Counts[maintenance.Reflected] == 0 || again.Notes != last.Notes {
		t.Errorf("the pass after the undo did %s, and the first %s", again.Tally(), last.Tally())
	}
}

func audiencesStayApart(t *testing.T, b *bed) {
	weave(b, "Zanzibarville")
	b.plant(trusted(b.notes("Ada", 8, 44)...)...)
	private := b.find(memory.Note, "Zanzibarville").Audience
	run := b.pass(maintenance.Done)
	if len(b.crystals(hall)) == 0 || len(b.crystals(private)) == 0 {
		t.Fatalf("both audiences should have dreamt:\n%s", run.Diff())
	}
	for _, c := range run.Changes {
		if c.Audience != private {
			lacks(t, fmt.Sprint(c), "Zanzibarville")
		}
	}
	b.Say("Ben", "hall", "Luna, where was Ada born?")
	lacks(t, b.LastPrompt(), "Zanzibarville")
	b.Say("Ada", "hall", "Luna, where was I born?")
	lacks(t, b.LastPrompt(), "Zanzibarville")
	b.DM("Ada", "luna", "hello")
	has(t, b.LastPrompt(), "These moments shaped you", "What you know of Ada")
}

// meanwhile runs something once, while the first distil call is with the model.
func (b *bed) meanwhile(turns fakemodel.Script, during func()) {
	done := false
	b.Model.SetScript(func(req fakemodel.Request) fakemodel.Reply {
		if req.SchemaName == "distil" && !done {
			done = true
			during()
		}
		return rig.Sleeper{}.Script(turns)(req)
	})
}

func turnDuringPass(t *testing.T, b *bed) {
	b.tell("Ada", "I have a greyhound", "Ada has a greyhound.")
	b.tell("Ada", "and a tortoise", "Ada also has a tortoise.")
	said := ""
	b.meanwhile(func(fakemodel.Request) fakemodel.Reply {
		return fakemodel.Say("still here", "Ada has a greyhound.", "Ada plays the oboe.")
	}, func() { said = b.DM("Ada", "luna", "Ada here: the greyhound hates my oboe") })
	b.pass(maintenance.Done)
	b.expect(memory.Durable, "Ada has a greyhound. Ada also has a tortoise.", "Ada plays the oboe.")
	if merged := b.find(memory.Note, "tortoise"); said != "still here" || merged.Salience != 8 || !slices.Contains(merged.Sources, b.find(memory.Line, "hates").ID) {
		t.Errorf("Luna said %q, and the note that the turn strengthened became %+v", said, merged)
	}
}

func forgettingDuringPass(t *testing.T, b *bed) {
	b.tell("Ada", "I have a greyhound", "Ada has a greyhound.")
	b.tell("Ada", "and a tortoise", "Ada also has a tortoise.")
	b.meanwhile(sayOK, func() { b.forget(minds.Selection{Topic: "tortoise"}) })
	report := b.pass(maintenance.Done)
	b.expect(memory.Durable, "Ada has a greyhound.")
	lacks(t, b.Everything("luna")+report.Diff(), "tortoise")
}
