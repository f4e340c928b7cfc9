package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"minds/bridges"
	"minds/memory/history"
	"minds/minds"
	"minds/minds/floor"
	"minds/persona"
)

type replayCmd struct {
	File  string     `arg:"" help:"JSON Lines history, or a DiscordChatExporter, Element or SillyTavern export."`
	Minds []string   `required:"" placeholder:"NAME" help:"The speakers to treat as Minds."`
	Mode  floor.Mode `enum:"addressed,conversational,lively,listen" default:"conversational" help:"The room's mode: ${enum}."`
	JSON  bool       `help:"Print one JSON object for each message."`
}

// replayed is the floor's decision on one message.
type replayed struct {
	ID  string   `json:"id"`
	For []string `json:"for"`
	Why string   `json:"why"`
}

func (r replayCmd) Run(ctx context.Context, h home) error {
	file, err := os.Open(r.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	room := floor.Room{Mode: r.Mode, Minds: r.cast(persona.NewLibrary(string(h)))}
	if len(room.Minds) == 0 {
		return errors.New("--minds names nobody")
	}
	rows := [][]any{{"ID", "FROM", "FOR", "WHY", "TEXT"}}
	err = r.play(room, file, func(msg floor.Message, d floor.Decision) error {
		if r.JSON {
			return errors.Join(ctx.Err(), printJSON(replayed{ID: msg.ID, For: append([]string{}, d.For...), Why: d.Why}))
		}
		rows = append(rows, []any{msg.ID, msg.Sender.Name, strings.Join(d.For, ", "), d.Why, fmt.Sprintf("%.70s", msg.Text)})
		return ctx.Err()
	})
	if err != nil || r.JSON {
		return err
	}
	return printTable(rows)
}

// cast makes a Mind of each name, with the aliases and temper of the home's persona of that name, if any.
func (r replayCmd) cast(library *persona.Library) []floor.Mind {
	ids, _ := library.IDs() // a replay needs no home
	var cast []floor.Mind
	for _, name := range r.Minds {
		if name = strings.TrimSpace(name); name == "" || mindNamed(cast, name) != "" {
			continue
		}
		mind := minds.FloorMind(name, &persona.Persona{Name: name})
		for _, id := range ids {
			if p, err := library.Get(id); err == nil && (strings.EqualFold(id, name) || strings.EqualFold(p.Name, name)) {
				mind = minds.FloorMind(name, p)
			}
		}
		mind.Name, mind.Aliases = name, append(mind.Aliases, mind.Name)
		cast = append(cast, mind)
	}
	return cast
}

// play decides each message, keeping the file's rooms apart.
func (r replayCmd) play(room floor.Room, file io.Reader, decided func(floor.Message, floor.Decision) error) error {
	rooms, senders, spoke := map[string]*floor.Replay{}, map[[2]string]bridges.Person{}, map[string]bool{}
	for line, err := range history.ReadAll(r.File, file) {
		if err != nil {
			return err
		}
		if line.Lore {
			return fmt.Errorf("%s is a document, and only a chat can be replayed", r.File)
		}
		msg := floor.Message{ID: line.ID, Sender: asMind(room.Minds, line.From), Time: line.Time, Text: line.Text}
		for _, p := range line.Mentions {
			msg.Mentions = append(msg.Mentions, asMind(room.Minds, p))
		}
		if line.ReplyTo != "" {
			msg.ReplyTo = &bridges.Quote{Event: line.ReplyTo, Sender: senders[[2]string{line.Room, line.ReplyTo}]}
		}
		senders[[2]string{line.Room, line.ID}], spoke[msg.Sender.Mind] = msg.Sender, true
		if rooms[line.Room] == nil {
			rooms[line.Room] = &floor.Replay{Room: room}
		}
		if err := decided(msg, rooms[line.Room].Add(msg)); err != nil {
			return err
		}
	}
	for _, mind := range room.Minds {
		if !spoke[mind.ID] {
			fmt.Fprintf(os.Stderr, "Nobody named %q speaks in this file.\n", mind.ID)
		}
	}
	return nil
}

// asMind turns a speaker into the Mind of the same name, if there is one.
func asMind(cast []floor.Mind, p bridges.Person) bridges.Person {
	if id := mindNamed(cast, p.Name); id != "" {
		return bridges.Person{ID: bridges.MindID(id), Name: p.Name, Mind: id}
	}
	return p
}

func mindNamed(cast []floor.Mind, name string) string {
	if i := slices.IndexFunc(cast, func(m floor.Mind) bool { return strings.EqualFold(m.ID, name) }); i >= 0 {
		return cast[i].ID
	}
	return ""
}
