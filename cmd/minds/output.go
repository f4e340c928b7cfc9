package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// harmless keeps people's and models' text from acting on a terminal.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// printJSON writes one value on one line.
func printJSON(v any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// printTable aligns rows in columns, each cell on one line.
func printTable(rows [][]any) error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.Join(strings.Fields(harmless(fmt.Sprint(cell))), " ")
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	return w.Flush()
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// newProgress draws a bar on a terminal, and elsewhere a line now and then. A total of -1 is unknown.
func newProgress(total int64, what string) *progressbar.ProgressBar {
	options := []progressbar.Option{
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(what), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100 * time.Millisecond), progressbar.OptionClearOnFinish(),
	}
	if !isTerminal(os.Stderr) {
		options = append(options, progressbar.OptionThrottle(5*time.Second), progressbar.OptionSetWriter(plainLines{}))
	}
	return progressbar.NewOptions64(total, options...)
}

// plainLines turns each redrawing of a bar into a line of its own.
type plainLines struct{}

func (plainLines) Write(drawn []byte) (int, error) {
	if line := strings.TrimSpace(string(drawn)); line != "" {
		fmt.Fprintln(os.Stderr, line)
	}
	return len(drawn), nil
}
