package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"

	"minds/config"
	"minds/persona"
	"minds/persona/card"
)

type personaCmd struct {
	Show   personaShowCmd   `cmd:"" help:"Print a persona as the model reads it."`
	Import personaImportCmd `cmd:"" help:"Make a persona from a character card, or add a lorebook to one."`
	Export personaExportCmd `cmd:"" help:"Print a persona as a character card."`
	Random personaRandomCmd `cmd:"" help:"Invent a persona."`
}

type personaShowCmd struct {
	ID string `arg:"" help:"The persona's folder name."`
	As string `placeholder:"NAME" help:"Show it as in a DM with this person, rather than in a room."`
}

func (c personaShowCmd) Run(ctx context.Context, h home) error {
	p, err := persona.NewLibrary(string(h)).Get(c.ID)
	if err != nil {
		return err
	}
	constantLore, err := p.Lore(ctx, nil, c.As, nil, math.MaxInt32)
	text := p.Steady(c.As, 0)
	for _, part := range []string{constantLore, p.Changing(c.As, nil)} {
		if part != "" {
			text += "\n\n" + part
		}
	}
	fmt.Println(harmless(text))
	return err
}

type personaImportCmd struct {
	File string `arg:"" help:"A Tavern card (JSON, PNG or CHARX), W++ or SBF text, a lorebook or a persona.yaml."`
	ID   string `help:"The persona's folder name. The default comes from the card's name."`
	JSON bool   `help:"Print the report as JSON."`
}

func (c personaImportCmd) Run(h home) error {
	data, err := config.ReadFile(c.File, card.MaxSize)
	if err != nil {
		return err
	}
	read, err := card.Read(c.File, data)
	if err != nil {
		return err
	}
	id := cmp.Or(c.ID, read.ID())
	path, err := read.Save(persona.NewLibrary(string(h)), id)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(struct {
			ID   string `json:"id"`
			Name string `json:"name"`
			Path string `json:"path"`
			card.Report
		}{id, read.Persona.Name, path, read.Report})
	}
	report := fmt.Sprintf("Imported the %s %q to %s\nKept: %s\n", read.Format, read.Persona.Name, path, strings.Join(read.Kept, ", "))
	if len(read.Unused) > 0 {
		report += "Not used in prompts: " + strings.Join(read.Unused, ", ") + "\n"
	}
	for _, note := range read.Notes {
		report += "Note: " + note + "\n"
	}
	_, err = fmt.Print(harmless(report))
	return err
}

type personaExportCmd struct {
	ID     string `arg:"" help:"The persona's folder name."`
	Format string `enum:"v2,v3" default:"v2" help:"The card's version: v2 or v3."`
	PNG    bool   `help:"Put the card inside the avatar, instead of printing JSON."`
}

func (c personaExportCmd) Run(h home) error {
	export := card.ExportJSON
	if c.PNG {
		if isTerminal(os.Stdout) {
			return errors.New("a PNG cannot be shown in a terminal; add `> card.png`")
		}
		export = card.ExportPNG
	}
	data, err := export(persona.NewLibrary(string(h)), c.ID, map[string]card.Version{"v2": card.V2, "v3": card.V3}[c.Format])
	if err == nil {
		_, err = os.Stdout.Write(data)
	}
	return err
}

type personaRandomCmd struct {
	Seed *uint64  `placeholder:"N" help:"The same seed gives the same persona."`
	Set  []string `sep:"none" placeholder:"FIELD=VALUE" help:"Pin a field, such as name=Ada or ocean.E=0.9. May be repeated."`
	ID   string   `help:"Save it under this folder name, instead of printing it."`
}

func (c personaRandomCmd) Run(h home) error {
	seed := *cmp.Or(c.Seed, new(rand.Uint64N(1_000_000)))
	p, err := persona.Random(seed, c.Set...)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("# Invented from seed %d.\n%s", seed, config.Encode(p))
	if c.ID == "" {
		_, err = fmt.Print(text)
		return err
	}
	library := persona.NewLibrary(string(h))
	if err = library.Create(c.ID, map[string][]byte{persona.FileName: []byte(text)}); err == nil {
		fmt.Println("wrote", p.Name, "to", library.Dir(c.ID))
	}
	return err
}
