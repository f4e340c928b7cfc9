package main

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"minds/maintenance"
	"minds/memory"
)

type maintainCmd struct {
	Mind    string `arg:"" help:"The Mind."`
	DryRun  bool   `xor:"what" help:"Ask the model and show the changes, but apply none."`
	Force   bool   `help:"Accept the pass however much of the memory it drops."`
	Journal bool   `xor:"what" help:"List past runs instead."`
	Show    string `xor:"what" placeholder:"RUN" help:"Show what a past run changed."`
	Undo    string `xor:"what" placeholder:"RUN" help:"Take a run back."`
	Retired bool   `xor:"what" help:"List the retired records that can be restored."`
	Restore string `xor:"what" placeholder:"ID" help:"Put a retired record back in force."`
	listing
}

func (m maintainCmd) Run(ctx context.Context, h home) error {
	switch {
	case m.Journal:
		return list(ctx, h, m.listing, mindPath(m.Mind, "sleep"), printJournal)
	case m.Show != "":
		return list(ctx, h, m.listing, mindPath(m.Mind, "sleep/"+url.PathEscape(m.Show)), printReport)
	case m.Retired:
		return list(ctx, h, m.listing, mindPath(m.Mind, "retired"), printRetired)
	case m.Undo != "":
		return h.withClient(func(c *client) error {
			run, err := call[maintenance.Run](ctx, c, mindPath(m.Mind, "sleep/"+url.PathEscape(m.Undo)+"/undo"), struct{}{})
			return m.print(run, "Undid run "+run.ID+": "+run.Tally()+".\n", err)
		})
	case m.Restore != "":
		return h.withClient(func(c *client) error {
			r, err := call[memory.Record](ctx, c, mindPath(m.Mind, "retired/"+url.PathEscape(m.Restore)+"/restore"), struct{}{})
			return m.print(r, "Restored: "+r.Text+"\n", err)
		})
	}
	return (&client{home: h, embeds: true}).with(func(c *client) error { return m.pass(ctx, c) })
}

func (m maintainCmd) pass(ctx context.Context, c *client) error {
	report, err := call[maintenance.Report](ctx, c, mindPath(m.Mind, "sleep"), maintenance.Options{DryRun: m.DryRun, Force: m.Force})
	text := describeRun(report.Run)
	if m.DryRun {
		text = report.Diff() + text
	}
	if err := m.print(report, text, err); err != nil {
		return err
	}
	switch problems := strings.Join(report.Problems, "; "); report.Outcome {
	case maintenance.Failed:
		return fmt.Errorf("the pass failed, and changed nothing: %s", problems)
	case maintenance.Partial:
		return fmt.Errorf("part of the pass failed: %s", problems)
	case maintenance.Interrupted:
		return fmt.Errorf("the pass was interrupted; run it again for %s to go on", m.Mind)
	}
	return nil
}

// print shows a result, unless getting it failed.
func (m maintainCmd) print(result any, text string, err error) error {
	if err != nil {
		return err
	}
	if m.JSON {
		return printJSON(result)
	}
	_, err = fmt.Print(harmless(text))
	return err
}

func describeRun(r maintenance.Run) string {
	name := "Run " + r.ID
	switch {
	case r.Outcome == maintenance.Idle:
		return "Nothing to do.\n"
	case r.DryRun:
		name = "Dry run (nothing applied)"
	}
	return fmt.Sprintf("%s, %s: %s. Model calls: %d, tokens: %d, answers refused: %d.\n",
		name, outcomeOf(r), r.Tally(), r.Usage.Calls, r.Usage.Tokens(), r.Refused)
}

func outcomeOf(r maintenance.Run) string {
	if !r.Undone.IsZero() {
		return "undone"
	}
	return string(r.Outcome)
}

func printReport(r maintenance.Report) error {
	_, err := fmt.Print(harmless(r.Diff() + describeRun(r.Run) + strings.Join(append(r.Problems, ""), "\n")))
	return err
}

func printJournal(runs []maintenance.Run) error {
	rows := [][]any{{"RUN", "OUTCOME", "CALLS", "TOKENS", "CHANGES", "PROBLEMS"}}
	for _, r := range runs {
		rows = append(rows, []any{r.ID, outcomeOf(r), r.Usage.Calls, r.Usage.Tokens(), r.Tally(), strings.Join(r.Problems, "; ")})
	}
	return printTable(rows)
}

func printRetired(records []memory.Record) error {
	rows := [][]any{{"ID", "RETIRED", "AUDIENCE", "TEXT"}}
	for _, r := range records {
		rows = append(rows, []any{r.ID, r.Ended.Format("2006-01-02"), r.Audience, r.Text})
	}
	return printTable(rows)
}
