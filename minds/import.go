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
	// Audiences gives the audience that each room's lines took.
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
	held, err := h.settleIDs(ctx, mind, records)
	if err != nil {
		return result, err
	}
	var speakers []string
	for i, r := range records {
		records[i].Previous, result.Last[r.Conversation] = result.Last[r.Conversation], r.ID
		result.Audiences[r.Conversation] = r.Audience
		speakers = append(speakers, r.From.ID)
	}
	choices, err := h.loadChoices(ctx, slices.Compact(slices.Sorted(slices.Values(speakers))), nil)
	if err != nil {
		return result, err
	}
	records = slices.DeleteFunc(records, func(r memory.Record) bool { return held[r.ID] || choices.people[r.From.ID].OptedOut })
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
			ID: LineID(room.ID, l.ID), Origin: l.ID, Kind: memory.Line, Status: memory.Durable, Audience: room.Place.Audience,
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

// settleIDs returns the ids that the Mind already holds. Two files may number
// their lines alike, so a line whose id is held by another line gets a longer one.
func (h *Host) settleIDs(ctx context.Context, mind string, records []memory.Record) (map[string]bool, error) {
	if err := h.Indexer.Flush(ctx, mind); err != nil {
		return nil, err
	}
	stored, err := h.Memory.Store.Get(ctx, mind, memory.IDs(records))
	if err != nil {
		return nil, err
	}
	held, byID := map[string]bool{}, map[string]memory.Record{}
	for _, r := range stored {
		held[r.ID], byID[r.ID] = true, r
	}
	var longer []string
	for i, r := range records {
		old, taken := byID[r.ID]
		if taken && old.Origin != "" && old.Text != r.Text && (!old.Time.Equal(r.Time) || old.From != r.From) {
			records[i].ID = memory.NewID(r.ID, r.From.Name, r.Text)
			longer = append(longer, records[i].ID)
		}
	}
	stored, err = h.Memory.Store.Get(ctx, mind, longer)
	for _, r := range stored {
		held[r.ID] = true
	}
	return held, err
}
