package minds

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"minds/audience"
	"minds/bridges"
	"minds/bridges/local"
	"minds/desk"
	"minds/memory"
	"minds/memory/history"
)

// ImportStep is a stretch of a history file.
type ImportStep struct {
	Lines []history.Line `json:"lines"`
	// Room, if set, takes the place of the lines' own.
	Room string `json:"room,omitempty"`
	// Last is from the step before, and chains each room's lines across steps.
	Last map[string]string `json:"last,omitempty"`
}

// Imported is what came of an ImportStep.
type Imported struct {
	Added int               `json:"added"`
	Last  map[string]string `json:"last"`
	// Audiences gives the audience that each room's lines have.
	Audiences map[string]audience.Audience `json:"audiences"`
}

// Import adds lines to a Mind's memory under their room's audience. Lines that
// it has, or has forgotten, or whose speaker has opted out, are left out.
func (h *Host) Import(ctx context.Context, mind string, step ImportStep) (Imported, error) {
	result := Imported{Last: map[string]string{}, Audiences: map[string]audience.Audience{}}
	maps.Copy(result.Last, step.Last)
	records, err := h.importedRecords(ctx, mind, step)
	if err != nil {
		return result, err
	}
	held, err := h.held(ctx, mind, records)
	if err != nil {
		return result, err
	}
	var speakers []string
	for i, r := range records {
		records[i].Previous, result.Last[r.Conversation] = result.Last[r.Conversation], r.ID
		result.Audiences[r.Conversation] = cmp.Or(held[r.ID], r.Audience)
		speakers = append(speakers, r.From.ID)
	}
	choices, err := h.loadChoices(ctx, slices.Compact(slices.Sorted(slices.Values(speakers))), nil)
	if err != nil {
		return result, err
	}
	records = slices.DeleteFunc(records, func(r memory.Record) bool { return held[r.ID] != "" || choices.people[r.From.ID].OptedOut })
	err = h.Space(mind).Update(ctx, func(tx *desk.Tx) error {
		result.Added = memory.Write(tx, memory.Change{Put: records})
		return nil
	})
	if err != nil {
		return result, err
	}
	return result, h.Indexer.Flush(ctx, mind)
}

func (h *Host) importedRecords(ctx context.Context, mind string, step ImportStep) ([]memory.Record, error) {
	self, err := h.Personas.Get(mind)
	if err != nil {
		return nil, err
	}
	rooms := map[string]bridges.Room{}
	records := make([]memory.Record, len(step.Lines))
	for i, l := range step.Lines {
		name := cmp.Or(step.Room, l.Room)
		if name == "" || l.ID == "" || l.Text == "" {
			return nil, fmt.Errorf("%w: each line needs an id, text and a room, which --room can give", ErrInvalid)
		}
		room, known := rooms[name]
		if !known {
			if room, err = h.FindRoom(ctx, mind, name); err != nil {
				return nil, err
			}
			rooms[name] = room
		}
		r := memory.Record{
			ID: importedID(room.ID, l), Origin: l.ID, Kind: memory.Line, Status: memory.Durable, Audience: room.Place.Audience,
			Conversation: room.ID, Time: l.Time.UTC(), From: remembered(l.From), Text: l.Text, Salience: memory.GuessSalience(l.Text),
		}
		switch {
		case l.Lore:
			r.Kind, r.Salience, r.Scored, r.Trust = memory.Lore, 5, true, 1
		case r.From.ID != "":
		case r.From.Name == self.Name:
			r.From.ID = bridges.MindID(mind)
		case strings.HasPrefix(room.ID, local.Connection):
			r.From.ID = local.Person(r.From.Name).ID
		}
		if l.Time.IsZero() {
			r.Time = h.Now().UTC()
		}
		records[i] = r
	}
	return records, nil
}

// importedID is, for a network's line, the id that it would have had live. Other
// files may number their lines alike, so those are told apart by time and speaker.
func importedID(room string, l history.Line) string {
	if strings.HasPrefix(l.Room, "matrix:") || strings.HasPrefix(l.Room, "discord:") {
		return LineID(l.Room, l.ID)
	}
	return memory.NewID("imported", room, l.ID, l.Time.UTC().String(), l.From.Name)
}

// held returns the audience of each of the records that the Mind already has.
func (h *Host) held(ctx context.Context, mind string, records []memory.Record) (map[string]audience.Audience, error) {
	if err := h.Indexer.Flush(ctx, mind); err != nil {
		return nil, err
	}
	stored, err := h.Memory.Store.Get(ctx, mind, memory.IDs(records))
	held := make(map[string]audience.Audience, len(stored))
	for _, r := range stored {
		held[r.ID] = r.Audience
	}
	return held, err
}
