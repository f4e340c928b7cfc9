package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"minds/console"
)

type memoryCmd struct {
	Import importCmd `cmd:"" help:"Add a history file, a chat export or a document to a Mind's memory."`
	Search searchCmd `cmd:"" help:"Show what a turn in a room would recall."`
	Export exportCmd `cmd:"" help:"Print every record, one JSON object a line."`
	Forget forgetCmd `cmd:"" help:"Delete memories for good, with whatever was made from them."`
	Carry  carryCmd  `cmd:"" help:"Let a closed room's memories be used more widely."`
}

type searchCmd struct {
	Mind    string  `arg:"" help:"The Mind."`
	Query   *string `arg:"" optional:"" help:"What is said. Without it, one query a line is read from standard input."`
	Room    string  `required:"" placeholder:"ROOM" help:"A room's id or name, or dm:PERSON."`
	K       int     `short:"k" default:"10" help:"How many hits to show."`
	JSON    bool    `help:"Print one JSON object for each query."`
	Explain bool    `help:"Show what each signal added to each score."`
}

func (s searchCmd) Run(ctx context.Context, h home) error {
	if s.K < 1 {
		return errors.New("-k must be at least 1")
	}
	return (&client{home: h, embeds: true}).with(func(c *client) error {
		search := func(query string) error {
			found, err := call[console.Hits](ctx, c, mindPath(s.Mind, "memory/search"), console.Search{Room: s.Room, Query: query, K: s.K})
			if err != nil {
				return err
			}
			return s.print(found)
		}
		if s.Query != nil {
			return search(*s.Query)
		}
		return lines(ctx, os.Stdin, func(query string) error {
			if query == "" {
				return nil
			}
			return search(query)
		})
	})
}

func (s searchCmd) print(found console.Hits) error {
	var rows [][]any
	for i, hit := range found.Hits {
		rows = append(rows, []any{fmt.Sprintf("%.2f", hit.Score), hit.ID, hit.Time.Local().Format(time.DateOnly), hit.From, hit.Text})
		if !s.Explain {
			found.Hits[i].Why = nil
			continue
		}
		var why []string
		for _, signal := range slices.Sorted(maps.Keys(hit.Why)) {
			why = append(why, fmt.Sprintf("%s %+.2f", signal, hit.Why[signal]))
		}
		rows = append(rows, []any{"", "", "", "", "(" + strings.Join(why, ", ") + ")"})
	}
	if s.JSON {
		return printJSON(found)
	}
	if len(rows) == 0 {
		fmt.Fprintln(os.Stderr, "Nothing that this room may know matches.")
	}
	return printTable(rows)
}

type exportCmd struct {
	Mind string `arg:"" help:"The Mind."`
	JSON bool   `hidden:"" help:"The export is always JSON."`
}

func (e exportCmd) Run(ctx context.Context, h home) error {
	return h.withClient(func(c *client) error {
		response, err := c.send(ctx, http.MethodGet, mindPath(e.Mind, "memory/export"), nil)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		if _, err := io.Copy(os.Stdout, response.Body); err != nil {
			return fmt.Errorf("the export is incomplete: %w", err)
		}
		return nil
	})
}

type forgetCmd struct {
	Mind       string   `arg:"" help:"The Mind."`
	Topic      []string `arg:"" optional:"" help:"Words that each record must hold."`
	ID         []string `help:"A record's id, from search or export."`
	Person     string   `placeholder:"ID" help:"A person's DMs and all that is from or about them, such as local:Ada."`
	Everything bool     `help:"All of the Mind's memories."`
	Yes        bool     `short:"y" help:"Do not ask first."`
}

func (f forgetCmd) Run(ctx context.Context, h home) error {
	request := console.Forget{IDs: f.ID, Topic: strings.Join(f.Topic, " "), Person: f.Person, Everything: f.Everything}
	return h.withClient(func(c *client) error {
		if !f.Yes {
			selected, err := call[console.Forgotten](ctx, c, mindPath(f.Mind, "memory/forget"), request)
			if err != nil {
				return err
			}
			if selected.Count > 0 && !confirmForgetting(selected) {
				return errors.New("nothing was forgotten; answer yes, or pass --yes")
			}
		}
		request.Confirm = true
		done, err := call[console.Forgotten](ctx, c, mindPath(f.Mind, "memory/forget"), request)
		if err == nil && done.Count == 0 {
			return errors.New("no record matches")
		} else if err == nil {
			fmt.Printf("Forgot %d records, and whatever was made from them.\n", done.Count)
		}
		return err
	})
}

func confirmForgetting(selected console.Forgotten) bool {
	for _, r := range selected.Sample {
		fmt.Fprintf(os.Stderr, "  %s  %s  %.200s\n", r.ID, r.Kind, strings.Join(strings.Fields(harmless(r.Text)), " "))
	}
	fmt.Fprintf(os.Stderr, "Delete %d records for good, and whatever was made from them? [y/N] ", selected.Count)
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

type carryCmd struct {
	Mind string `arg:"" help:"The Mind."`
	From string `arg:"" help:"The room that is or was closed."`
	To   string `placeholder:"ROOM" help:"The room whose audience they take. The default is the same room, now that it is open."`
}

func (m carryCmd) Run(ctx context.Context, h home) error {
	return h.withClient(func(c *client) error {
		carried, err := call[console.Carried](ctx, c, mindPath(m.Mind, "memory/carry"), console.Carry{From: m.From, To: m.To})
		if err == nil {
			fmt.Printf("Carried %d records over.\n", carried.Count)
		}
		return err
	})
}
