package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"minds/config"
	modelstarter "minds/model/starter"
	"minds/persona/starter"
)

type initCmd struct{}

func (initCmd) Run(ctx context.Context, h home) error {
	written, err := starter.Write(string(h))
	for _, path := range written {
		fmt.Println("wrote", filepath.Join(string(h), path))
	}
	if err == nil && slices.Contains(written, config.FileName) && isTerminal(os.Stdin) && isTerminal(os.Stdout) {
		return (&walk{home: h, interview: onTerminal()}).run(ctx)
	}
	if err == nil {
		fmt.Fprintln(os.Stderr, "Name a model in minds.yaml and run `minds chat`, or run `minds try` to have one found for you.")
	}
	return err
}

type tryCmd struct{ chatCmd }

func (t tryCmd) Run(ctx context.Context, h home) error {
	if _, err := os.Stat(filepath.Join(string(h), config.FileName)); err != nil {
		if _, err := starter.Write(string(h)); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Wrote a home with example Minds in %s.\n", h)
	}
	settings, err := config.Load(string(h))
	if err != nil {
		return err
	}
	if configured, ok := settings.Models["default"]; ok {
		fmt.Fprintf(os.Stderr, "Using %s, from minds.yaml.\n", configured.Model)
	} else {
		found, err := modelstarter.Find(ctx, os.Stderr)
		if err != nil {
			return err
		}
		defer found.Stop()
		fmt.Fprintln(os.Stderr, found.Note)
		models := map[string]config.Model{"default": found.Model}
		maps.Copy(models, settings.Models)
		settings.Models = models
	}
	return t.talk(ctx, &client{home: h, settings: settings, embeds: true})
}
