// Package sidebyside measures minds and its peers against one instant model and embedder. `make bench` runs it.
package sidebyside

import (
	"slices"
	"testing"
	"time"

	"minds/bench/stage"
)

// system is something to measure, in a home of its own.
type system interface {
	// start returns a process id once the system is ready for a message.
	start() int
	stop()
	// turn says something in a DM, and returns the answer.
	turn(text string) string
}

// searchable is a system that can be given memories and asked for them.
type searchable interface {
	// fill adds the first count of stage.Memory.
	fill(count int)
	// search returns the best ten.
	search(query string) []string
}

type entrant struct {
	name string
	// prepare makes a home for some personas.
	prepare func(b *testing.B, calls *meter, personas int) system
	// sizes are the numbers of memories to measure at, and crowd the personas that give the cost of a further one.
	sizes []size
	crowd int
}

type size struct {
	name     string
	memories int
}

var sizes = []size{{"little", 100}, {"10k", 10_000}, {"100k", 100_000}}

// entrants has ours first, twice, and then the peers.
var entrants = []entrant{
	{ours, mindsWith(stage.InstantEmbeddings), sizes, 501},
	{"default-embedder", mindsWith(func(testing.TB) string { return stage.DefaultEmbeddings }), sizes[:2], 0},
	{"agethos", agethos, sizes, 0},
	{"mem0", mem0, sizes[:2], 0},
	{"elizaos", elizaOS, sizes[:1], 6},
	{"openclaw", openClaw, sizes[:1], 0},
}

const (
	ours     = "minds"
	samples  = 100
	warmUps  = 10
	patience = 10 * time.Second
	idleFor  = 10 * time.Second
)

func BenchmarkSideBySide(b *testing.B) {
	all := figures{}
	for _, e := range entrants {
		b.Run(e.name, func(b *testing.B) {
			note := func(row string, value float64) { all[cell{row, e.name}] = value }
			b.Run("idle", func(b *testing.B) { e.measureIdle(b, note) })
			for _, s := range e.sizes {
				b.Run(s.name, func(b *testing.B) { e.measureTurns(b, s, note) })
			}
		})
	}
	all.print()
}

// measureIdle times starts after the first, which has stores to create. Then it lets the system rest, and says hello.
func (e entrant) measureIdle(b *testing.B, note func(string, float64)) {
	calls := &meter{}
	s := e.prepare(b, calls, 1)
	pid := s.start()
	var starts []time.Duration
	stage.Sample(5, patience, func(int) {
		s.stop()
		began := time.Now()
		pid = s.start()
		starts = append(starts, time.Since(began))
	})
	note("start", stage.Quantile(starts, 0.5))
	alone := idleMB(b, pid)
	note("idle", alone)

	calls.take()
	s.turn("Hello! How is your evening going?")
	_, bytes := calls.take()
	note("bytes", float64(bytes)/1000)
	s.stop()

	if e.crowd > 1 {
		s = e.prepare(b, calls, e.crowd)
		s.start()
		s.stop()
		note("further", (idleMB(b, s.start())-alone)/float64(e.crowd-1))
	}
}

func idleMB(b *testing.B, pid int) float64 {
	time.Sleep(idleFor)
	return stage.UsageOf(b, pid).ResidentMB
}

func (e entrant) measureTurns(b *testing.B, at size, note func(string, float64)) {
	calls := &meter{}
	s := e.prepare(b, calls, 1)
	pid := s.start()
	if s, ok := s.(searchable); ok {
		s.fill(at.memories)
		if known := stage.Memory(at.memories - 1); !slices.Contains(s.search(known), known) {
			b.Fatal("the newest memory is not found by its own words")
		}
		note("search "+at.name, stage.Quantile(stage.Sample(samples, patience, func(n int) { s.search(stage.Message(-1 - n)) }), 0.5))
	}
	talk := func(n int) {
		if answer := s.turn(stage.Message(n)); !calls.wrote(answer) {
			b.Fatalf("the answer is not the model's: %q", answer)
		}
	}
	stage.Sample(warmUps, patience, talk)
	calls.take()
	before := stage.UsageOf(b, pid)
	times := stage.Sample(samples, patience, func(n int) { talk(warmUps + n) })
	count, _ := calls.take()
	after, turns := stage.UsageOf(b, pid), float64(len(times))
	note("turn "+at.name, stage.Quantile(times, 0.5))
	var total time.Duration
	for _, took := range times {
		total += took
	}
	note("mean "+at.name, stage.Milliseconds(total)/turns)
	note("cpu "+at.name, stage.Milliseconds(after.CPU-before.CPU)/turns)
	note("calls "+at.name, float64(count)/turns)
	note("busy "+at.name, after.ResidentMB)
	b.ReportMetric(turns, "turns")
}
