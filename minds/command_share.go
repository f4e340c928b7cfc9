package minds

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/memory"
)

// sharingPrefix, with a person, holds the community that they share every DM note with.
const sharingPrefix = "sharing/"

// sharedCopy is a DM note as one community may recall it. It names the note and
// the note's lines as its sources, so that forgetting either takes it too.
func sharedCopy(note memory.Record, community string, now time.Time) memory.Record {
	shared := note
	shared.ID = memory.NewID("shared", note.ID, community, now.UTC().String())
	shared.Audience, shared.SharedBy = audience.Community(community), note.Audience.Subject()
	shared.Sources = append([]string{note.ID}, note.Sources...)
	shared.Conversation, shared.Context, shared.Links, shared.Embedder = "", nil, nil, ""
	return shared
}

func (c *command) share(ctx context.Context) (answer, error) {
	if !c.inDM() {
		return c.onlyInDM()
	}
	what, where, _ := strings.Cut(c.argument, " ")
	if what == "" {
		return answer{text: "Say `!share <id>` with an id from `!memories`, or `!share all` for all my notes from this chat, present and future. " +
			"I can then use them in your community's rooms. Our messages themselves always stay here."}, nil
	}
	if strings.EqualFold(what, "none") || strings.EqualFold(what, "off") {
		c.argument = where
		return c.unshare(ctx)
	}
	community, question := c.chooseCommunity(ctx, what, where)
	if community == "" {
		return answer{text: question}, nil
	}
	if err := c.host.Indexer.Flush(ctx, c.id); err != nil {
		return answer{}, err
	}
	notes, err := memory.Collect(ctx, c.host.Memory.Store, c.id, memory.Filter{
		View: audience.View{c.place.Audience}, Kinds: []memory.Kind{memory.Note}, Statuses: []memory.Status{memory.Fresh, memory.Durable},
	})
	all := strings.EqualFold(what, "all")
	text := fmt.Sprintf("I can now use %s from this chat in your community's rooms. Those that I make later go to that community alone.", count(len(notes), "note"))
	if !all {
		if notes = withShortID(notes, what); len(notes) == 0 {
			return answer{text: "I have no note from this chat with that id. `!memories` lists them."}, err
		}
		text = "I can now use that note in your community's rooms."
	}
	return answer{text: text + " `!unshare " + what + "` takes it back.", stage: func(tx *desk.Tx) {
		var change memory.Change
		for _, note := range notes {
			change.Remember = append(change.Remember, sharedCopy(note, community, c.host.Now()))
		}
		if memory.Write(tx, change); all {
			tx.Put(sharingPrefix+c.Sender.ID, community)
		}
	}}, err
}

// chooseCommunity returns the one that the person means, or else what to tell them.
func (c *command) chooseCommunity(ctx context.Context, what, where string) (community, question string) {
	communities := slices.Sorted(slices.Values(c.place.Communities))
	number, _ := strconv.Atoi(where)
	switch {
	case len(communities) == 0:
		return "", "We share no open room, so there is nowhere to share it with."
	case slices.Contains(communities, where):
		return where, ""
	case number >= 1 && number <= len(communities):
		return communities[number-1], ""
	case len(communities) == 1 && where == "":
		return communities[0], ""
	}
	// The rooms' names only help people tell communities apart.
	rooms, _ := c.host.Rooms(ctx, c.id)
	question = "With which community?"
	for i, id := range communities {
		question += fmt.Sprintf("\n- `!share %s %d` for %s", what, i+1, id)
		if j := slices.IndexFunc(rooms, func(r KnownRoom) bool { return r.Place.Audience == audience.Community(id) && r.Name != "" }); j >= 0 {
			question += ", which has " + plainName(rooms[j].Name)
		}
	}
	return "", question
}

// unshare forgets the shared copies, and what the rooms have made of them. The DM keeps all that it had.
func (c *command) unshare(ctx context.Context) (answer, error) {
	if !c.inDM() {
		return c.onlyInDM()
	}
	all := c.argument == "" || strings.EqualFold(c.argument, "all")
	if all {
		// First, so that no turn makes a copy after the copies are listed.
		if err := c.space.Save(ctx, sharingPrefix+c.Sender.ID, ""); err != nil {
			return answer{}, err
		}
	}
	if err := c.host.Indexer.Flush(ctx, c.id); err != nil {
		return answer{}, err
	}
	var copies []string
	for r, err := range memory.Walk(ctx, c.host.Memory.Store, c.id, memory.Filter{Everything: true, Kinds: []memory.Kind{memory.Note}}) {
		if err != nil {
			return answer{}, err
		}
		meant := func(id string) bool { return hasShortID(id, c.argument) }
		if r.SharedBy == c.Sender.ID && (all || meant(r.ID) || slices.ContainsFunc(r.Sources, meant)) {
			copies = append(copies, r.ID)
		}
	}
	if len(copies) == 0 && !all {
		return answer{text: "You have shared no note with that id."}, nil
	}
	err := c.space.Update(ctx, func(tx *desk.Tx) error {
		memory.Write(tx, memory.Change{Forget: copies})
		return nil
	})
	if err == nil {
		err = c.host.Indexer.Flush(ctx, c.id)
	}
	return answer{text: fmt.Sprintf("I've taken back %s, and what I made of that elsewhere. It stays between us.", count(len(copies), "shared note"))}, err
}
