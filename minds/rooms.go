package minds

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"minds/audience"
	"minds/bridges"
	"minds/bridges/local"
	"minds/desk"
	"minds/minds/floor"
)

const roomPrefix = "room/"

// KnownRoom is a room that a Mind has been in, as it last stood.
type KnownRoom struct {
	bridges.Room
	Connection string `json:"connection"`
}

// noteRoom keeps the Mind's picture of a room current, and returns the place
// that a delivery from it was made in.
func noteRoom(tx *desk.Tx, d bridges.Delivery) audience.Place {
	var stored KnownRoom
	known := tx.Get(roomPrefix+d.Room.ID, &stored)
	if place := audience.Narrower(stored.Place, d.Room.Place); d.Late && known && place.Audience != d.Room.Place.Audience {
		return place
	}
	if current := (KnownRoom{d.Room, d.Connection}); !reflect.DeepEqual(current, stored) {
		tx.Put(roomPrefix+d.Room.ID, current)
	}
	return d.Room.Place
}

// Rooms lists the rooms and DMs that a Mind has been in.
func (h *Host) Rooms(ctx context.Context, mind string) ([]KnownRoom, error) {
	docs, err := desk.List[KnownRoom](ctx, h.Space(mind), desk.Range{Prefix: roomPrefix})
	rooms := make([]KnownRoom, len(docs))
	for i, doc := range docs {
		rooms[i] = doc.Value
	}
	return rooms, err
}

// FindRoom resolves what an operator typed: a room's id, with or without its
// network; a local room's name; "dm:" and a person; or a name that only one room
// has. A room that the Mind has never been in is closed.
func (h *Host) FindRoom(ctx context.Context, mind, name string) (bridges.Room, error) {
	if name = strings.TrimSpace(name); name == "" {
		return bridges.Room{}, fmt.Errorf("%w: no room is named", ErrInvalid)
	}
	for _, id := range []string{name, local.RoomID(name)} {
		var room KnownRoom
		if known, err := h.Space(mind).Load(ctx, roomPrefix+id, &room); known || err != nil {
			return room.Room, err
		}
	}
	rooms, err := h.Rooms(ctx, mind)
	if err != nil {
		return bridges.Room{}, err
	}
	person, isDM := strings.CutPrefix(name, "dm:")
	if isDM && !strings.Contains(person, ":") {
		return local.DM(person, mind), nil
	}
	rooms = slices.DeleteFunc(rooms, func(r KnownRoom) bool {
		if isDM {
			return r.Place.Audience != audience.Direct(person)
		}
		_, bare, _ := strings.Cut(r.ID, ":")
		// Anyone can name a room, so a name alone never selects an open one on a network.
		return bare != name && (r.Name != name || r.Place.Audience.Kind() != audience.Closed)
	})
	switch {
	case len(rooms) == 1 || isDM && len(rooms) > 1:
		return rooms[0].Room, nil
	case len(rooms) > 1:
		return bridges.Room{}, fmt.Errorf("%w: %q may mean %s or %s: give the id", ErrInvalid, name, rooms[0].ID, rooms[1].ID)
	case isDM:
		return bridges.Room{ID: name, Place: audience.Place{Audience: audience.Direct(person)}}, nil
	case !strings.Contains(name, ":"):
		name = local.RoomID(name)
	}
	return bridges.Room{ID: name, Place: audience.Place{Audience: audience.Room(name)}}, nil
}

// View is what a turn in a place may draw on.
func (h *Host) View(ctx context.Context, place audience.Place) (audience.View, error) {
	var aliases []string
	if place.Audience.Kind() == audience.DM {
		person := place.Audience.Subject()
		choices, err := h.loadChoices(ctx, []string{person}, nil)
		if err != nil {
			return nil, err
		}
		aliases = choices.people[person].Aliases
	}
	return place.View(h.circles(), aliases...), nil
}

// circles reads each entry as both a closed room and a community, since an id is never both.
func (h *Host) circles() []audience.Circle {
	var circles []audience.Circle
	configured := h.Config().Circles
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		var circle audience.Circle
		for _, id := range configured[name] {
			circle = append(circle, audience.Room(id), audience.Community(id))
		}
		circles = append(circles, circle)
	}
	return circles
}

// mode is the one set from chat, or else the configured one.
func (h *Host) mode(room string, c choices) floor.Mode {
	return cmp.Or(c.modes[room], floor.Mode(h.Config().Rooms[room].Mode))
}

// castMember is a persona as the floor knows it, and when that was read.
type castMember struct {
	floor.Mind
	read time.Time
}

// floorRoom describes a conversation to the floor. Personas read since the
// message was sent are not read again, as every Mind in the room asks for all the others.
func (h *Host) floorRoom(room bridges.Room, thread string, mode floor.Mode, sent time.Time) floor.Room {
	described := floor.Room{
		Mode:   mode,
		DM:     room.Place.Audience.Kind() == audience.DM,
		Thread: thread != "",
	}
	for _, id := range room.Minds {
		member := h.cast.get(id)
		if !member.read.After(sent) {
			p, err := h.Personas.Get(id)
			if err != nil {
				continue
			}
			member = castMember{FloorMind(id, p), h.Now()}
			h.cast.put(id, member)
		}
		described.Minds = append(described.Minds, member.Mind)
	}
	return described
}
