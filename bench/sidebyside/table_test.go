package sidebyside

import (
	"fmt"
	"slices"

	"minds/bench/stage"
)

type cell struct{ row, entrant string }

// figures holds what was measured. In every row, less is better.
type figures map[cell]float64

// rows compare minds with the entrant named, or else with the best peer.
var rows = []struct{ key, title, against, target string }{
	{"turn little", "Turn, little memory, ms", "", "1/5"},
	{"mean little", "The same as a mean, ms", "", ""},
	{"cpu little", "CPU per turn, little memory, ms", "", ""},
	{"turn 10k", "Turn at 10,000 memories, ms", "", "1/50"},
	{"search 10k", "Search at 10,000, ms", "", "1/50"},
	{"turn 100k", "Turn at 100,000, ms", "", ""},
	{"search 100k", "Search at 100,000, ms", "", ""},
	{"idle", "Resident when idle, MB", "elizaos", "1/8"},
	{"further", "Each further idle persona, MB", "elizaos", "0.25 MB"},
	{"busy little", "Resident after talking, MB", "elizaos", ""},
	{"busy 100k", "The same at 100,000, MB", "", ""},
	{"start", "Start to ready, ms", "openclaw", "1/50"},
	{"bytes", "Requests of a first turn, kB", "elizaos", "1/2"},
	{"calls little", "Model calls per remembered turn", "", "1 call"},
}

func (f figures) print() {
	head := []any{""}
	for _, e := range entrants {
		head = append(head, e.name)
	}
	stage.Head(append(head, "Ratio", "Target")...)
	for _, row := range rows {
		cells := []any{row.title}
		for _, e := range entrants {
			if value, measured := f[cell{row.key, e.name}]; measured {
				cells = append(cells, value)
			} else {
				cells = append(cells, "")
			}
		}
		against := row.against
		if against == "" {
			against = f.bestPeer(row.key)
		}
		stage.Row(append(cells, ratio(f[cell{row.key, ours}], f[cell{row.key, against}], against), row.target)...)
	}
	for _, kind := range []string{"turn", "search"} {
		stage.Row(slices.Concat([]any{"Growth of a " + kind + " from 10,000 to 100,000"}, slices.Repeat([]any{""}, len(entrants)),
			[]any{ratio(f[cell{kind + " 100k", ours}], f[cell{kind + " 10k", ours}], "its own"), "3 ×"})...)
	}
}

func (f figures) bestPeer(row string) (best string) {
	for _, e := range entrants[2:] {
		if value, measured := f[cell{row, e.name}]; measured && (best == "" || value < f[cell{row, best}]) {
			best = e.name
		}
	}
	return best
}

func ratio(own, other float64, whose string) string {
	switch {
	case own <= 0 || other <= 0:
		return ""
	case own < other:
		return fmt.Sprintf("1/%s of %s", stage.Figure(other/own), whose)
	}
	return fmt.Sprintf("%s × %s", stage.Figure(own/other), whose)
}
