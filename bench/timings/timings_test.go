// Package timings times the commands and routes on a small home and a large one, on both kinds of store.
//
//	go test -tags goolm ./bench/timings -benchtime 1x -bench Timings[/embedded[/small]]
package timings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"minds/bench/stage"
	"minds/test/harness"
)

// size describes a home. The first Mind has all the memories, people and turns.
type size struct {
	name                           string
	minds, memories, people, turns int
}

var (
	small = size{"small", 3, 100, 2, 10}
	// large is ten times a home that has been in use for some months.
	large = size{"large", 100, 100_000, 200, 1000}
)

// results holds milliseconds by operation and then by column.
type results map[string]map[string]float64

func BenchmarkTimings(b *testing.B) {
	all := results{}
	var columns []string
	for _, store := range []string{"embedded", "scaled-out"} {
		b.Run(store, func(b *testing.B) {
			for _, at := range []size{small, large} {
				b.Run(at.name, func(b *testing.B) {
					settings, column := stage.InstantEmbeddings(b), store+", "+at.name
					if store != "embedded" {
						settings += stage.ScaledOut(b)
					}
					columns = append(columns, column)
					all.measure(&scene{b: b, home: stage.Home(b, at.minds, settings)}, at, column)
				})
			}
		})
	}
	all.print(columns)
}

func (r results) measure(s *scene, at size, column string) {
	note := func(label string, ms float64) {
		if r[label] == nil {
			r[label] = map[string]float64{}
		}
		r[label][column] = ms
		if testing.Verbose() {
			fmt.Println(stage.Figure(ms), label)
		}
	}
	timeEach := func(format string, operations []string, do func(string) (time.Duration, error)) {
		for _, operation := range operations {
			if ms, err := median(operation, do); err != nil {
				s.b.Errorf("%s: %v", operation, err)
			} else {
				note(fmt.Sprintf(format, strings.Replace(operation, "/api/v1/", "…/", 1)), ms)
			}
			s.home.Model.Reset()
		}
	}
	s.host = s.home.Serve()
	note("`minds memory import` of the home's whole history", s.populate(at))
	timeEach("`%s`", routes, s.timeRoute)
	timeEach("`minds %s`", slices.Concat(commands, storeCommands), s.timeCommand)
	s.logUntimedRoutes()
	s.host.Stop()
	timeEach("`minds %s`, no host", append(storeCommands, restore), s.timeCommand)
}

// median is of three runs, or of one if that is slow.
func median(operation string, do func(string) (time.Duration, error)) (float64, error) {
	var times []time.Duration
	for len(times) == 0 || len(times) < 3 && times[0] < time.Second {
		took, err := do(operation)
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return stage.Quantile(times, 0.5), nil
}

// populate returns the milliseconds that the import took.
func (s *scene) populate(at size) float64 {
	file := s.home.Write("history.jsonl", stage.History(at.memories))
	began := time.Now()
	s.home.Run("", "memory", "import", stage.ID(0), file, "--room", "dm:"+stage.Person)
	took := time.Since(began)
	for n := range at.turns {
		s.host.Post(harness.Message{From: fmt.Sprint("person", n%at.people), DM: stage.ID(0), Text: stage.Message(n)})
	}
	return stage.Milliseconds(took)
}

// logUntimedRoutes holds the list of routes against the host's own.
func (s *scene) logUntimedRoutes() {
	timed := map[string]bool{}
	for _, operation := range routes {
		words := strings.FieldsFunc(placeholder.ReplaceAllString(operation, "{}"), func(r rune) bool { return r == ' ' || r == '?' })
		timed[words[0]+" "+words[1]] = true
	}
	var untimed []string
	for path, methods := range decode[struct{ Paths map[string]map[string]any }](s, "GET /api/v1/openapi.json").Paths {
		for method := range methods {
			if route := strings.ToUpper(method) + " " + path; !timed[placeholder.ReplaceAllString(route, "{}")] {
				untimed = append(untimed, route)
			}
		}
	}
	slices.Sort(untimed)
	s.b.Log("not timed:", strings.Join(untimed, ", "))
}

func (r results) print(columns []string) {
	head := []any{"Milliseconds"}
	for _, column := range columns {
		head = append(head, column)
	}
	stage.Head(head...)
	worst := func(label string) float64 { return slices.Max(slices.Collect(maps.Values(r[label]))) }
	for _, label := range slices.SortedFunc(maps.Keys(r), func(a, b string) int { return cmp.Compare(worst(b), worst(a)) }) {
		cells := []any{label}
		for _, column := range columns {
			if ms, timed := r[label][column]; timed {
				cells = append(cells, ms)
			} else {
				cells = append(cells, "failed")
			}
		}
		stage.Row(cells...)
	}
}
