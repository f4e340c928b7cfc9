package maintenance_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"minds/audience"
	"minds/bridges/local"
	"minds/desk"
	"minds/maintenance"
	"minds/memory"
	"minds/minds"
	"minds/persona"
	"minds/test/fakemodel"
	"minds/test/rig"
)

const day = 24 * time.Hour

var (
	hall = local.Room("hall", nil).Place.Audience
	luna = memory.Person{ID: "mind:luna", Name: "Luna"}
)

// bed is a host whose Mind, Luna, sleeps only when a test says so.
type bed struct {
	*rig.Rig
	planted int
}

// newBed takes the contents of the sleep setting, and the rest of minds.yaml after a line break.
func newBed(t testing.TB, stores rig.Stores, settings string) *bed {
	t.Helper()
	sleep, rest, _ := strings.Cut(settings, "\n")
	b := &bed{Rig: rig.New(t, rig.Options{Stores: stores, Settings: "defaults: {timezone: UTC, sleep: {" + sleep + "}}\n" + rest})}
	b.script(rig.Sleeper{}, nil)
	return b
}

func sayOK(fakemodel.Request) fakemodel.Reply { return fakemodel.Say("ok") }

// script has a sleeper answer, except for the kinds of call that are given answers of their own.
func (b *bed) script(s rig.Sleeper, own map[string]func(rig.Sheet) string) {
	b.Model.SetScript(func(req fakemodel.Request) fakemodel.Reply {
		if answer := own[req.SchemaName]; answer != nil {
			return fakemodel.Reply{Text: answer(rig.ReadSheet(req))}
		}
		return s.Script(sayOK)(req)
	})
}

func (b *bed) answer(kind string, answer func(rig.Sheet) string) {
	b.script(rig.Sleeper{}, map[string]func(rig.Sheet) string{kind: answer})
}

// sorted is an answer to a distil call, whose other lists are empty.
func sorted(format string, args ...any) string {
	return `{"replace":[],"repeat":[],"merge":[],"retire":[],"keep":[],` + fmt.Sprintf(format, args...) + "}"
}

func (b *bed) sleep() *maintenance.Sleep { return maintenance.New(b.Host) }

func (b *bed) run(o maintenance.Options, want maintenance.Outcome) maintenance.Report {
	b.T.Helper()
	report, err := b.sleep().Run(b.T.Context(), "luna", o)
	rig.Must(b.T, err)
	if report.Outcome != want {
		b.T.Fatalf("the pass was %s, not %s: %v\n%s", report.Outcome, want, report.Problems, report.Diff())
	}
	return report
}

func (b *bed) pass(want maintenance.Outcome) maintenance.Report {
	b.T.Helper()
	return b.run(maintenance.Options{}, want)
}

// tell has Luna make a note of something said in a DM.
func (b *bed) tell(from, text, note string) {
	b.T.Helper()
	b.Tell(from, "luna", text, note)
	b.script(rig.Sleeper{}, nil)
}

func person(name string) memory.Person { return memory.Person{ID: local.Person(name).ID, Name: name} }

// note is a short-term note in the hall of what a stranger said of themselves.
func (b *bed) note(from string, salience int, text string) memory.Record {
	b.planted++
	return memory.Record{
		ID: memory.NewID("note", fmt.Sprint(b.planted)), Kind: memory.Note, Status: memory.Fresh, Audience: hall, Time: b.Now(),
		From: person(from), About: []memory.Person{person(from)}, Text: text, Salience: salience, Scored: true, Trust: 0.2,
	}
}

// notes makes unrelated notes.
func (b *bed) notes(from string, salience, count int) []memory.Record {
	notes := make([]memory.Record, count)
	for i := range notes {
		notes[i] = b.note(from, salience, fmt.Sprintf("%s owns thing%d.", from, b.planted))
	}
	return notes
}

func trusted(notes ...memory.Record) []memory.Record {
	for i := range notes {
		notes[i].Trust = 0.9
	}
	return notes
}

func (b *bed) plant(records ...memory.Record) {
	b.T.Helper()
	rig.Must(b.T, b.Host.ChangeMemory(b.T.Context(), "luna", memory.Change{Put: records}))
}

// texts lists those of Luna's records of a kind and status.
func (b *bed) texts(kind memory.Kind, status memory.Status) []string {
	b.T.Helper()
	var texts []string
	for _, r := range b.Records("luna", kind) {
		if r.Status == status {
			texts = append(texts, r.Text)
		}
	}
	return texts
}

func (b *bed) expect(status memory.Status, want ...string) {
	b.T.Helper()
	got := b.texts(memory.Note, status)
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		b.T.Fatalf("%s notes are %q, not %q", status, got, want)
	}
}

// find returns the newest record of a kind that holds some text.
func (b *bed) find(kind memory.Kind, text string) memory.Record {
	b.T.Helper()
	for _, r := range slices.Backward(b.Records("luna", kind)) {
		if strings.Contains(r.Text, text) && r.Status != memory.Retired {
			return r
		}
	}
	b.T.Fatalf("no %s holds %q", kind, text)
	return memory.Record{}
}

func (b *bed) crystals(a audience.Audience) []persona.Crystal {
	b.T.Helper()
	var crystals []persona.Crystal
	_, err := b.Host.Space("luna").Load(b.T.Context(), minds.CrystalsPrefix+string(a), &crystals)
	rig.Must(b.T, err)
	return crystals
}

// state is all that a pass may change, but for retired records unless they are asked for.
func (b *bed) state(retired bool) string {
	b.T.Helper()
	records := slices.DeleteFunc(b.Records("luna"), func(r memory.Record) bool { return !retired && r.Status == memory.Retired })
	docs, err := desk.List[[]persona.Crystal](b.T.Context(), b.Host.Space("luna"), desk.Range{Prefix: minds.CrystalsPrefix})
	rig.Must(b.T, err)
	var crystals []string
	for _, doc := range docs {
		for _, c := range doc.Value {
			crystals = append(crystals, c.Text)
		}
	}
	slices.Sort(crystals)
	text, err := json.Marshal([]any{records, crystals})
	rig.Must(b.T, err)
	return string(text)
}

func (b *bed) forget(s minds.Selection) {
	b.T.Helper()
	records, err := b.Host.Select(b.T.Context(), "luna", s)
	rig.Must(b.T, err)
	rig.Must(b.T, b.Host.Indexer.Forget(b.T.Context(), "luna", memory.IDs(records)))
}

func (b *bed) calls(kind string) int {
	return len(slices.DeleteFunc(b.Model.Requests(), func(r fakemodel.Request) bool { return r.SchemaName != kind }))
}

var has, lacks = rig.Has, rig.Lacks
