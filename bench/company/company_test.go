// Package company counts the model calls that eight Minds make in one busy room.
//
//	go test -tags goolm ./bench/company -bench . -benchtime 1x -logs DIR
package company

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"minds/bench/stage"
	"minds/maintenance"
	"minds/memory/history"
	"minds/minds"
	"minds/test/fakemodel"
	"minds/test/rig"
)

const (
	cast = 8
	room = "channel"
)

var logs = flag.String("logs", "", "the full path of a folder of NAME.history.jsonl files")

// tally counts what happened in a room.
type tally struct{ messages, unanswered, posts, turns, others int }

func BenchmarkCompany(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(*logs, "*.history.jsonl"))
	if len(paths) == 0 {
		b.Fatal("-logs must be the full path of a folder that holds NAME.history.jsonl files")
	}
	var t tally
	for _, path := range paths {
		t.replay(b, read(b, path))
	}
	calls := float64(t.turns + t.others)
	stage.Head("People's messages", "Of those, with no call", "Minds' posts", "Turn calls", "Summary and maintenance calls",
		"Calls per person's message", "Calls per message in the room")
	stage.Row(t.messages, t.unanswered, t.posts, t.turns, t.others, calls/float64(t.messages), calls/float64(t.messages+t.posts))
}

func read(b *testing.B, path string) []history.Line {
	file, err := os.Open(path)
	rig.Must(b, err)
	defer func() { _ = file.Close() }()
	var lines []history.Line
	for line, err := range history.ReadAll(path, file) {
		rig.Must(b, err)
		lines = append(lines, line)
	}
	return lines
}

// replay has the other speakers say their lines on the log's own clock, to Minds that stand in for the busiest.
func (t *tally) replay(b *testing.B, lines []history.Line) {
	names := busiest(lines)
	r := rig.New(b, rig.Options{Names: names, Wire: func(h *minds.Host) { h.Sleep = maintenance.New(h) }})
	defer r.Stop()
	if len(r.Host.Usable()) != cast {
		b.Fatalf("only %v of the speakers %v could become Minds", r.Host.Usable(), names)
	}
	r.Network.Set(room, rig.Open("town"))
	script := &prompter{lines: slices.Clone(lines)}
	r.Model.SetScript(script.answer)
	for i, line := range lines {
		if slices.Contains(names, line.From.Name) {
			continue
		}
		if gap := line.Time.Sub(lines[0].Time) - r.Now().Sub(rig.Start); gap > time.Second {
			r.Advance(gap)
		}
		before := script.moveTo(i)
		r.Network.Say(line.From.Name, room, line.Text)
		if t.messages++; script.moveTo(i) == before {
			t.unanswered++
		}
	}
	t.posts += len(r.Network.Posts())
	t.turns += script.turns
	t.others += r.Calls() - script.turns
}

func busiest(lines []history.Line) []string {
	counts := map[string]int{}
	for _, line := range lines {
		counts[line.From.Name]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })[:cast]
}

// prompter has a Mind say what its speaker said next in the log, each line once, and never lets it stay silent.
type prompter struct {
	lines []history.Line

	mu        sync.Mutex
	at, turns int
}

// moveTo sets the place in the log, and returns the turns so far.
func (p *prompter) moveTo(line int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.at = line
	return p.turns
}

func (p *prompter) answer(r fakemodel.Request) fakemodel.Reply {
	if !stage.IsTurn(r) {
		return stage.Answer(r)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.turns++
	for i, line := range p.lines[p.at:] {
		if line.Text != "" && strings.HasPrefix(r.Prompt, fmt.Sprintf("You are %s.", line.From.Name)) {
			p.lines[p.at+i].Text = ""
			return fakemodel.Say(line.Text)
		}
	}
	return fakemodel.Say(stage.Fresh())
}
