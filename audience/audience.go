// Package audience holds the one rule about who may know what, as pure functions.
package audience

import (
	"slices"
	"strings"
)

// Audience names who may know a piece of text. Code stamps it from the room
// where the text arose. The zero value matches nothing.
type Audience string

// Kind orders audiences from narrowest to widest.
type Kind int

// The kinds of audience. None is the kind of the zero and of any malformed value.
const (
	None Kind = iota
	DM
	Closed
	Open
)

var prefixes = [...]string{DM: "dm:", Closed: "room:", Open: "open:"}

// Direct is the audience of one person's DMs with a Mind.
func Direct(person string) Audience { return stamp(DM, person) }

// Room is the audience of one closed room.
func Room(room string) Audience { return stamp(Closed, room) }

// Community is the audience of a community's open rooms.
func Community(community string) Audience { return stamp(Open, community) }

func stamp(kind Kind, subject string) Audience {
	if subject == "" {
		return ""
	}
	return Audience(prefixes[kind] + subject)
}

// Kind reports how wide a is.
func (a Audience) Kind() Kind {
	for kind := DM; kind <= Open; kind++ {
		if len(a) > len(prefixes[kind]) && strings.HasPrefix(string(a), prefixes[kind]) {
			return kind
		}
	}
	return None
}

// Subject is the id of the person, room or community that a names.
func (a Audience) Subject() string { return string(a[len(prefixes[a.Kind()]):]) }

// Place is what a bridge derives from a room's permissions.
type Place struct {
	// Audience is stamped on everything said or derived there.
	Audience Audience `json:"audience"`
	// Communities are those whose open rooms may be drawn on there: the one a
	// closed room belongs to, or those a DM's person is now a member of.
	Communities []string `json:"communities,omitempty"`
}

// Circle is a set of closed rooms and communities that an operator has joined,
// so that each reads the others. A DM in a circle is ignored.
type Circle []Audience

// View is the set of audiences that one prompt may draw on.
type View []Audience

// Sees reports whether text stamped a may appear in a prompt with this view.
func (v View) Sees(a Audience) bool { return a.Kind() != None && slices.Contains(v, a) }

// View lists what may be read in p, its own audience first. Aliases are the
// other identities that a DM's person has proved to be theirs.
//
// A circle is entered only through p's own audience or its communities, never
// through another circle.
func (p Place) View(circles []Circle, aliases ...string) View {
	if p.Audience.Kind() == None {
		return nil
	}
	view := View{p.Audience}
	add := func(a Audience) {
		if a.Kind() != None && !view.Sees(a) {
			view = append(view, a)
		}
	}
	if p.Audience.Kind() == DM {
		for _, alias := range aliases {
			add(Direct(alias))
		}
	}
	if p.Audience.Kind() != Open {
		for _, community := range p.Communities {
			add(Community(community))
		}
	}
	direct := slices.Clone(view)
	for _, circle := range circles {
		if !slices.ContainsFunc(circle, func(a Audience) bool { return a.Kind() != DM && direct.Sees(a) }) {
			continue
		}
		for _, member := range circle {
			if member.Kind() != DM {
				add(member)
			}
		}
	}
	return view
}

// Narrower picks the place for a message that was said at some unknown moment
// between a room's stored state and its current one.
func Narrower(stored, current Place) Place {
	if stored.Audience.Kind() != None && stored.Audience != current.Audience &&
		stored.Audience.Kind() <= current.Audience.Kind() {
		return stored
	}
	return current
}

// MaySend reports whether text written for one audience may be posted in a
// room whose audience is now another.
func MaySend(written, now Audience) bool {
	if written.Kind() == None || now.Kind() == None {
		return false
	}
	return written == now || written.Kind() == Open && now.Kind() != Open
}
