package main

import (
	"context"
	"fmt"
	"net/url"

	"github.com/alecthomas/kong"

	"minds/console"
	"minds/minds"
)

type deskCmd struct {
	List    deskListCmd   `cmd:"" default:"withargs" help:"List what is on a Mind's desk."`
	Add     deskAddCmd    `cmd:"" help:"Give a Mind a ruling, a goal or a follow-up."`
	Approve deskSettleCmd `cmd:"" help:"Let a Mind make a change that it asked to make."`
	Refuse  deskSettleCmd `cmd:"" help:"Refuse such a change."`
	Cancel  deskSettleCmd `cmd:"" help:"Take any item off the desk, stopping it if it is a run."`
}

type deskListCmd struct {
	Mind string `arg:"" help:"The Mind."`
	listing
}

func (d deskListCmd) Run(ctx context.Context, h home) error {
	return list(ctx, h, d.listing, mindPath(d.Mind, "desk"), func(items []minds.Task) error {
		rows := [][]any{{"ID", "KIND", "DUE", "AUDIENCE", "TEXT"}}
		for _, item := range items {
			due := ""
			if !item.Due.IsZero() {
				due = item.Due.Format("2006-01-02 15:04 -07:00")
			}
			kind := string(item.Kind)
			if item.Approved {
				kind = "approved"
			} else if item.Refused {
				kind = "refused"
			}
			rows = append(rows, []any{item.ID[:8], kind, due, item.Audience, item.Text + " " + string(item.Arguments)})
		}
		return printTable(rows)
	})
}

type deskAddCmd struct {
	Mind string `arg:"" help:"The Mind."`
	Kind string `arg:"" enum:"ruling,goal,followup" help:"ruling, goal or followup."`
	Text string `arg:"" help:"What it says."`
	Room string `required:"" placeholder:"ROOM" help:"The room whose audience it has."`
	When string `placeholder:"TIME" help:"When a follow-up is due, such as '2027-03-05 09:00', in the Mind's time zone."`
}

func (d deskAddCmd) Run(ctx context.Context, h home) error {
	return h.withClient(func(c *client) error {
		item, err := call[minds.Task](ctx, c, mindPath(d.Mind, "desk"), console.NewItem{Kind: minds.TaskKind(d.Kind), Text: d.Text, Room: d.Room, When: d.When})
		if err == nil {
			fmt.Println(item.ID)
		}
		return err
	})
}

type deskSettleCmd struct {
	Mind string `arg:"" help:"The Mind."`
	ID   string `arg:"" help:"The item's id, from the list."`
}

// Run takes its verdict from the name that it was called by.
func (d deskSettleCmd) Run(ctx context.Context, h home, parsed *kong.Context) error {
	return h.withClient(func(c *client) error {
		_, err := call[struct{}](ctx, c, mindPath(d.Mind, "desk/"+url.PathEscape(d.ID)+"/"+parsed.Selected().Name), struct{}{})
		return err
	})
}
