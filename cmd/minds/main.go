// Command minds hosts AI personas in Matrix and Discord rooms, a terminal and a web console.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata"

	"github.com/alecthomas/kong"
)

// version is set by the release build.
var version = "dev"

type commands struct {
	Home string `env:"MINDS_HOME" default:"." placeholder:"DIR" help:"The folder with minds.yaml, personas and data."`

	Init       initCmd       `cmd:"" help:"Write a commented home with example Minds. Overwrites nothing."`
	Try        tryCmd        `cmd:"" help:"Set up whatever is missing, a model included, and open a chat."`
	Check      checkCmd      `cmd:"" help:"Validate every file and try each configured service."`
	Serve      serveCmd      `cmd:"" help:"Run the host."`
	Console    consoleCmd    `cmd:"" help:"Print a new link that logs a browser in to the running host's console."`
	Chat       chatCmd       `cmd:"" help:"Talk with a Mind, or with all of them in a local room."`
	Status     statusCmd     `cmd:"" help:"Show how the Minds, models and connections are doing."`
	Persona    personaCmd    `cmd:"" help:"Show, import, export and invent personas."`
	Memory     memoryCmd     `cmd:"" help:"Import, search, export and forget a Mind's memories."`
	Maintain   maintainCmd   `cmd:"" help:"Run a maintenance pass now, or see and undo past ones."`
	Desk       deskCmd       `cmd:"" help:"See and settle a Mind's follow-ups, rulings, goals, runs and requests."`
	Rooms      roomsCmd      `cmd:"" help:"List the rooms that a Mind has been in, with their ids and audiences."`
	Usage      usageCmd      `cmd:"" help:"Show a Mind's tokens and cost by day, kind of work and room."`
	Replay     replayCmd     `cmd:"" help:"Show which Minds each message of a chat log is for, and why."`
	Backup     backupCmd     `cmd:"" help:"Write everything that is stored to one portable file."`
	Restore    restoreCmd    `cmd:"" help:"Fill the stores from a backup, whichever stores made it."`
	Matrix     matrixCmd     `cmd:"" help:"Print what a Matrix connection's set-up needs."`
	Schema     schemaCmd     `cmd:"" help:"Print the JSON Schema of minds.yaml or persona.yaml, for editors."`
	Completion completionCmd `cmd:"" help:"Print the script that completes commands in a shell."`
	Complete   completeCmd   `cmd:"" hidden:"" passthrough:""`
	Version    versionCmd    `cmd:"" help:"Print the version."`
}

// home is the folder that a command works in.
type home string

func main() {
	var all commands
	parsed := kong.Parse(&all, kong.Name("minds"), kong.Description("A host for AI personas that remember, and keep confidences."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal then ends the process at once.
	context.AfterFunc(ctx, stop)
	logAtLeast(slog.LevelWarn)
	paceCollector()

	parsed.BindTo(ctx, (*context.Context)(nil))
	if err := parsed.Run(home(all.Home)); err != nil {
		if !errors.Is(err, context.Canceled) {
			fmt.Fprintln(os.Stderr, "minds:", harmless(err.Error()))
		}
		os.Exit(1)
	}
}

func logAtLeast(level slog.Level) {
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})))
}

type versionCmd struct{}

func (versionCmd) Run() error {
	_, err := fmt.Println("minds", version)
	return err
}
