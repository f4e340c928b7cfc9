package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"minds/audience"
	"minds/console"
	"minds/memory/history"
	"minds/minds"
)

// An import goes to the host in steps, between which turns get their share of the stores.
const (
	linesPerStep = 1000
	bytesPerStep = 2 << 20
)

type importCmd struct {
	Mind string `arg:"" help:"The Mind."`
	File string `arg:"" help:"JSON Lines history, a DiscordChatExporter, Element or SillyTavern export, Markdown or text."`
	Room string `placeholder:"ROOM" help:"The room whose audience the lines take, in place of the file's own."`
}

func (i importCmd) Run(ctx context.Context, h home) error {
	file, err := os.Open(i.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	// The whole file is read first, so that one with a mistake adds nothing.
	total := 0
	for line, err := range history.Read(i.File, file) {
		if err != nil {
			return err
		}
		if total++; line.Room == "" && i.Room == "" {
			return fmt.Errorf("%s names no room: say with --room where its words may be used", i.File)
		}
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("an import reads its file twice, so it cannot be a pipe: %w", err)
	}
	return (&client{home: h, embeds: true}).with(func(c *client) error {
		done, err := i.send(ctx, c, file, total)
		if err != nil {
			return err
		}
		if err := embedAll(ctx, c, i.Mind); err != nil {
			return err
		}
		fmt.Printf("Added %d of %d lines.\n", done.Added, total)
		for _, room := range slices.Sorted(maps.Keys(done.Audiences)) {
			fmt.Println(harmless(fmt.Sprintf("  %s: %s", room, describeAudience(done.Audiences[room]))))
		}
		if slices.ContainsFunc(slices.Collect(maps.Values(done.Audiences)), func(a audience.Audience) bool { return a.Kind() == audience.Closed }) {
			fmt.Fprintln(os.Stderr, "A closed room's lines are recalled only there. `minds memory carry` lets them be used elsewhere.")
		}
		return nil
	})
}

func (i importCmd) send(ctx context.Context, c *client, file io.Reader, total int) (minds.Imported, error) {
	bar := newProgress(int64(max(total, 1)), "importing")
	defer func() { _ = bar.Finish() }()
	all := minds.Imported{Audiences: map[string]audience.Audience{}}
	step, size := minds.ImportStep{Room: i.Room}, 0
	flush := func() error {
		done, err := call[minds.Imported](ctx, c, mindPath(i.Mind, "memory/import"), step)
		all.Added += done.Added
		maps.Copy(all.Audiences, done.Audiences)
		_ = bar.Add(len(step.Lines))
		step.Lines, step.Last, size = nil, done.Last, 0
		return err
	}
	for line, err := range history.Read(i.File, file) {
		step.Lines, size = append(step.Lines, line), size+len(line.Text)
		if err == nil && (len(step.Lines) == linesPerStep || size > bytesPerStep) {
			err = flush()
		}
		if err != nil {
			return all, err
		}
	}
	return all, flush()
}

// embedAll waits for every record to have its vector, unless the embedder is down.
func embedAll(ctx context.Context, c *client, mind string) error {
	bar, total := newProgress(1, "embedding"), 0
	defer func() { _ = bar.Clear() }()
	for {
		indexed, err := call[console.Indexed](ctx, c, mindPath(mind, "memory/index"), struct{}{})
		if indexed.Problem != "" {
			fmt.Fprintln(os.Stderr, "The lines can be found by keyword, and will be embedded later:", harmless(indexed.Problem))
		}
		if err != nil || indexed.Remaining == 0 || indexed.Problem != "" {
			return err
		}
		total = max(total, indexed.Remaining)
		bar.ChangeMax(total)
		_ = bar.Set(total - indexed.Remaining)
	}
}

func describeAudience(a audience.Audience) string {
	switch a.Kind() {
	case audience.DM:
		return "private to " + a.Subject()
	case audience.Open:
		return "open, in the community " + a.Subject()
	}
	return "closed"
}
