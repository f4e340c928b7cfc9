package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"minds/minds"
	"minds/model"
)

// listing is embedded in each command that prints a table.
type listing struct {
	JSON bool `help:"Print JSON."`
}

// list fetches a route and prints it, as JSON or through show.
func list[T any](ctx context.Context, h home, l listing, path string, show func(T) error) error {
	return h.withClient(func(c *client) error {
		result, err := call[T](ctx, c, path, nil)
		if err != nil {
			return err
		}
		if l.JSON {
			return printJSON(result)
		}
		return show(result)
	})
}

type statusCmd struct{ listing }

func (s statusCmd) Run(ctx context.Context, h home) error {
	return list(ctx, h, s.listing, "status", printStatus)
}

func printStatus(s minds.Status) error {
	host := "serving"
	if !s.Serving {
		host = "not running"
	}
	general := [][]any{{"host", host}, {"recall", s.Recall}}
	for _, name := range slices.Sorted(maps.Keys(s.Models)) {
		if health := s.Models[name]; health.Down {
			general = append(general, []any{"model " + name, "down: " + health.Cause + " " + health.Cure})
		} else if s.Serving {
			general = append(general, []any{"model " + name, "no failure"})
		}
	}
	for _, c := range s.Connections {
		general = append(general, []any{"connection " + c.Name, cmp.Or(c.Problem, "connected")})
	}
	rows, problems := [][]any{{"MIND", "STATE", "MOOD", "WAITING", "UNSENT", "UNINDEXED", "TOKENS TODAY"}}, s.Problems
	for _, m := range s.Minds {
		state := "awake"
		if m.Paused {
			state = "paused"
		} else if m.Asleep {
			state = "asleep"
		} else if m.Working {
			state = "working"
		}
		rows = append(rows, []any{m.ID, state, m.Mood, m.Waiting, m.Unsent, m.Unindexed, m.Today.Tokens()})
		for _, problem := range m.Problems {
			problems = append(problems, m.ID+": "+problem)
		}
		for _, a := range m.Aside[:min(len(m.Aside), 5)] {
			problems = append(problems, fmt.Sprintf("%s: set aside on %s in %s: %s", m.ID, a.Time.Local().Format(time.DateTime), a.Room, a.Cause))
		}
	}
	err := printTable(slices.Concat(general, [][]any{{}}, rows))
	for _, problem := range problems {
		fmt.Println("!", harmless(problem))
	}
	return err
}

type roomsCmd struct {
	Mind string `arg:"" help:"The Mind."`
	listing
}

func (r roomsCmd) Run(ctx context.Context, h home) error {
	return list(ctx, h, r.listing, mindPath(r.Mind, "rooms"), func(rooms []minds.KnownRoom) error {
		rows := [][]any{{"ROOM", "NAME", "AUDIENCE"}}
		for _, room := range rooms {
			rows = append(rows, []any{room.ID, room.Name, describeAudience(room.Place.Audience)})
		}
		return printTable(rows)
	})
}

type usageCmd struct {
	Mind string `arg:"" help:"The Mind."`
	Days int    `default:"7" help:"How many days to show."`
	listing
}

func (u usageCmd) Run(ctx context.Context, h home) error {
	return list(ctx, h, u.listing, mindPath(u.Mind, "usage?days="+strconv.Itoa(u.Days)), func(days []minds.Day) error {
		rows := [][]any{{"DAY", "FOR", "CALLS", "INPUT", "CACHED", "OUTPUT", "COST"}}
		add := func(day, what string, u model.Usage) {
			rows = append(rows, []any{day, what, u.Calls, u.Input, u.Cached, u.Output, fmt.Sprintf("%.4f", u.Cost)})
		}
		for _, day := range days {
			add(day.Date, "everything", day.Total)
			for _, part := range []map[string]model.Usage{day.Kinds, day.Rooms} {
				for _, name := range slices.Sorted(maps.Keys(part)) {
					add("", name, part[name])
				}
			}
		}
		return printTable(rows)
	})
}
