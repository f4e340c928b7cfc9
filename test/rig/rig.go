// Package rig runs a host inside a test, on real stores, with a clock that the
// test moves, a scripted model, and a chat network whose permissions it sets.
package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"minds/bridges"
	"minds/bridges/local"
	"minds/config"
	"minds/desk"
	"minds/desk/sqlite"
	"minds/memory"
	"minds/memory/embedded"
	"minds/minds"
	"minds/minds/tools"
	"minds/model"
	"minds/model/providers"
	"minds/persona"
	"minds/test/fakemodel"
	"minds/test/servers"
)

// Stores opens a desk and a memory store for a home, each time with the same contents.
type Stores func(t testing.TB, home string) (desk.Store, memory.Store)

// Embedded is the default pair of stores.
func Embedded(t testing.TB, home string) (desk.Store, memory.Store) {
	t.Helper()
	d, err := sqlite.Open(filepath.Join(home, "data", "desk.db"))
	Must(t, err)
	m, err := embedded.Open(filepath.Join(home, "data", "memory"))
	Must(t, err)
	return d, m
}

// Options describe a Rig. The zero value is one Mind, Luna, on the embedded stores.
type Options struct {
	// Names are the personas'. Each id is the name in lower case.
	Names []string
	// Settings is minds.yaml. It gains the scripted model unless it has models, where $MODEL stands for its address.
	Settings string
	Stores   Stores
	Embedder model.Embedder
	// Wire, if set, is given each host before it runs.
	Wire func(*minds.Host)
}

// Rig is a running host. It stops with its test.
type Rig struct {
	T       testing.TB
	Home    string
	Host    *minds.Host
	Model   *fakemodel.Server
	Network *Network

	options  Options
	settings atomic.Pointer[config.Config]
	offset   atomic.Int64
	events   atomic.Int64
	stop     func()
}

// Start is where a Rig's clock begins: noon on a Monday.
var Start = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

// New starts a host. Until its script is changed, the model says "ok".
func New(t testing.TB, o Options) *Rig {
	t.Helper()
	if o.Stores == nil {
		o.Stores = Embedded
	}
	if o.Names == nil {
		o.Names = []string{"Luna"}
	}
	r := &Rig{T: t, Home: t.TempDir(), options: o}
	r.Network = newNetwork(r)
	r.offset.Store(int64(time.Until(Start)))
	r.Model = fakemodel.Start(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Say("ok") })
	t.Cleanup(r.Model.Close)
	for _, name := range o.Names {
		r.Write(filepath.Join("personas", strings.ToLower(name), "persona.yaml"), "name: "+name+"\n")
	}
	r.Configure(o.Settings)
	r.Start()
	t.Cleanup(r.Stop)
	return r
}

// Write puts a file in the home.
func (r *Rig) Write(name, content string) {
	r.T.Helper()
	path := filepath.Join(r.Home, name)
	Must(r.T, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(r.T, os.WriteFile(path, []byte(content), 0o600))
}

// Configure replaces minds.yaml. The default time zone is UTC unless it has defaults of its own.
func (r *Rig) Configure(yaml string) {
	r.T.Helper()
	if !strings.Contains("\n"+yaml, "\nmodels:") {
		yaml += "\nmodels: {default: {url: $MODEL, model: scripted, context: 32768}}"
	}
	if !strings.Contains("\n"+yaml, "\ndefaults:") {
		yaml += "\ndefaults: {timezone: UTC}"
	}
	r.Write(config.FileName, strings.ReplaceAll(yaml, "$MODEL", fmt.Sprintf("%q", r.Model.URL)))
	settings, err := config.Load(r.Home)
	Must(r.T, err)
	r.settings.Store(settings)
}

// Start runs a new host on the same stores, after Stop.
func (r *Rig) Start() {
	r.T.Helper()
	settings := r.settings.Load()
	models, err := providers.Open(settings.Models)
	Must(r.T, err)
	desks, memories := r.options.Stores(r.T, r.Home)
	r.Host = minds.New(minds.Options{
		Config: r.settings.Load, Personas: persona.NewLibrary(r.Home), Desk: desks, Models: models, Now: r.Now,
		Memory:  &memory.Memory{Store: memories, Embedder: r.options.Embedder},
		Bridges: map[string]bridges.Bridge{local.Connection: &local.Bridge{}, connection: r.Network},
		Tools:   tools.NewBox(settings.Tools, r.Home),
	})
	if r.options.Wire != nil {
		r.options.Wire(r.Host)
	}
	ctx, cancel := context.WithCancel(context.Background())
	host, stopped := r.Host, make(chan struct{})
	go func() {
		defer close(stopped)
		host.Run(ctx)
	}()
	r.stop = func() {
		cancel()
		<-stopped
		host.Tools.Close()
		Must(r.T, memories.Close())
		Must(r.T, desks.Close())
	}
}

// Stop shuts the host down, if it is running.
func (r *Rig) Stop() {
	if stop := r.stop; stop != nil {
		r.stop = nil
		stop()
	}
}

// Restart stops the host and starts another.
func (r *Rig) Restart() {
	r.Stop()
	r.Start()
}

// Now is the Minds' clock, which runs at the usual pace between the test's moves.
func (r *Rig) Now() time.Time { return time.Now().Round(0).Add(time.Duration(r.offset.Load())).UTC() }

// Advance moves the clock, either way. If the host is running, each Mind then does what has come due.
func (r *Rig) Advance(d time.Duration) {
	r.T.Helper()
	if r.offset.Add(int64(d)); r.stop == nil {
		return
	}
	for _, id := range r.Host.IDs() {
		servers.Await(r.T, id+" to review its desk", func() bool { return r.Host.Review(r.T.Context(), id) == nil })
	}
	r.Settle()
}

// Settle waits until nothing is waiting to be read, answered, sent or indexed.
func (r *Rig) Settle() {
	r.T.Helper()
	r.settle(true)
}

// Answered is like Settle, but leaves the indexing to take its own time.
func (r *Rig) Answered() {
	r.T.Helper()
	r.settle(false)
}

func (r *Rig) settle(indexed bool) {
	r.T.Helper()
	quiet := 0
	servers.Await(r.T, "the host to settle", func() bool {
		// One Mind's work can be on its way to another that was already looked at, so it takes two quiet rounds.
		for ; quiet < 2; quiet++ {
			if !r.idle(indexed) {
				quiet = 0
				return false
			}
		}
		return true
	})
}

func (r *Rig) idle(indexed bool) bool {
	for _, id := range r.Host.IDs() {
		if indexed && r.Host.Indexer.Flush(r.T.Context(), id) != nil {
			return false
		}
		s, err := r.Host.MindStatus(r.T.Context(), id)
		if err != nil || s.Waiting+s.Unsent > 0 || indexed && s.Unindexed > 0 || s.Working {
			return false
		}
	}
	return true
}

func (r *Rig) nextEvent() string { return fmt.Sprintf("e%d", r.events.Add(1)) }

// Post sends a local message and waits for what comes of it.
func (r *Rig) Post(room bridges.Room, from, text string) minds.Outcome {
	r.T.Helper()
	ctx, cancel := context.WithTimeout(r.T.Context(), 3*time.Minute)
	defer cancel()
	outcome, err := r.Host.Post(ctx, bridges.Delivery{
		Event: r.nextEvent(), Connection: local.Connection, Room: room, Sender: local.Person(from), Time: r.Now(), Text: text, Whole: true,
	})
	Must(r.T, err)
	return outcome
}

// DM says something to a Mind in private, and returns what it says back.
func (r *Rig) DM(from, mind, text string) string {
	r.T.Helper()
	return spoken(r.Post(local.DM(from, mind), from, text))
}

// Say says something in an open local room, and returns what the Minds say, a line each.
func (r *Rig) Say(from, room, text string) string {
	r.T.Helper()
	return spoken(r.Post(local.Room(room, r.Host.IDs()), from, text))
}

func spoken(outcome minds.Outcome) string {
	var texts []string
	for _, said := range outcome.Replies {
		texts = append(texts, said.Text)
	}
	return strings.Join(texts, "\n")
}

// Answer has the model give this JSON to every request from now on.
func (r *Rig) Answer(reply string) {
	r.Model.SetScript(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Reply{Text: reply} })
}

// Tell has a Mind make one note of something said in a DM, and then go back to saying "ok".
func (r *Rig) Tell(from, mind, text, note string) {
	r.T.Helper()
	r.Answer(fakemodel.Say("ok", note).Text)
	r.DM(from, mind, text)
	r.Answer(fakemodel.Say("ok").Text)
}

// Calls counts the chat requests so far.
func (r *Rig) Calls() int { return len(r.Model.Requests()) }

// LastPrompt is the text of the latest chat request.
func (r *Rig) LastPrompt() string {
	r.T.Helper()
	requests := r.Model.Requests()
	if len(requests) == 0 {
		r.T.Fatal("the model has not been called")
	}
	return requests[len(requests)-1].Prompt
}

// Records returns a Mind's records of some kinds, or of all, once what is waiting has been indexed.
func (r *Rig) Records(mind string, kinds ...memory.Kind) []memory.Record {
	r.T.Helper()
	Must(r.T, r.Host.Indexer.Flush(r.T.Context(), mind))
	records, err := memory.Collect(r.T.Context(), r.Host.Memory.Store, mind, memory.Filter{Everything: true, Kinds: kinds})
	Must(r.T, err)
	return records
}

// Everything is all the text that either store holds for a Mind.
func (r *Rig) Everything(mind string) string {
	r.T.Helper()
	all, err := json.Marshal(r.Records(mind))
	Must(r.T, err)
	docs, err := r.Host.Desk.List(r.T.Context(), desk.MindSpace(mind), desk.Range{})
	Must(r.T, err)
	for _, doc := range docs {
		all = append(all, doc.Value...)
	}
	return string(all)
}
