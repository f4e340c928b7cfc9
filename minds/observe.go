package minds

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"minds/bridges/local"
	"minds/desk"
	"minds/memory"
	"minds/persona"
)

// maxOperatorText bounds an observation, a situation and a correction, in bytes.
const maxOperatorText = 16 << 10

func operatorText(text string) (string, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return "", fmt.Errorf("%w: text is empty", ErrInvalid)
	case len(text) > maxOperatorText:
		return "", fmt.Errorf("%w: text is longer than %d bytes", ErrInvalid, maxOperatorText)
	}
	return text, nil
}

// Observation is something that a Mind notices, as a game or script reports it.
type Observation struct {
	ID       string `json:"id,omitempty" jsonschema:"The same id in the same room is taken once."`
	Room     string `json:"room" jsonschema:"A local room's name, dm:NAME, or a room's id. The note takes its audience."`
	Text     string `json:"text"`
	Salience int    `json:"salience,omitempty" jsonschema:"From 1 to 10. The default is 5."`
	React    bool   `json:"react,omitempty" jsonschema:"Gives the Mind a turn in that room, which costs a model call."`
}

// Observe stores an observation as a note, and returns its id.
func (h *Host) Observe(ctx context.Context, id string, o Observation) (string, error) {
	text, err := operatorText(o.Text)
	if err != nil {
		return "", err
	}
	if o.Salience = cmp.Or(o.Salience, 5); o.Salience < 1 || o.Salience > 10 {
		return "", fmt.Errorf("%w: salience must be from 1 to 10", ErrInvalid)
	}
	room, err := h.observedRoom(ctx, id, o.Room)
	if err != nil {
		return "", err
	}
	note := memory.Record{
		ID: memory.NewID("observation", room.ID, cmp.Or(o.ID, rand.Text())), Kind: memory.Note, Status: memory.Fresh,
		Audience: room.Place.Audience, Conversation: room.ID, Time: h.Now().UTC(), Text: text,
		Salience: o.Salience, Scored: true, Trust: Trusted,
	}
	h.roles.want(desk.MindSpace(id))
	return note.ID, h.changeAgenda(ctx, id, func(tx *desk.Tx) error {
		if tx.Get(receiptPrefix+note.ID, nil) {
			return nil
		}
		tx.Put(receiptPrefix+note.ID, receipt{Conversation: room.ID})
		if !tx.Get(roomPrefix+room.ID, nil) {
			tx.Put(roomPrefix+room.ID, room)
		}
		memory.Write(tx, memory.Change{Put: []memory.Record{note}})
		if o.React && !getState(tx).Paused {
			about := Task{ID: note.ID, Audience: note.Audience, Room: room.ID, RestsOn: []string{note.ID}}
			(&mind{host: h}).cue(tx, about, "Nobody has spoken. You notice this, and may react to it or stay silent:", text)
		}
		return nil
	})
}

// observedRoom finds a room that the Mind has been in. Local rooms and DMs open on first use, as they do for a message.
func (h *Host) observedRoom(ctx context.Context, mind, name string) (KnownRoom, error) {
	found, err := h.FindRoom(ctx, mind, name)
	if err != nil {
		return KnownRoom{}, err
	}
	room := KnownRoom{Room: found, Connection: local.Connection}
	if known, err := h.Space(mind).Load(ctx, roomPrefix+found.ID, &room); known || err != nil {
		return room, err
	}
	localName, isRoom := strings.CutPrefix(found.ID, local.RoomID(""))
	if isRoom {
		room.Room = local.Room(localName, h.Usable())
	} else if localName = strings.TrimPrefix(strings.TrimSpace(name), "dm:"); found.ID != local.DM(localName, mind).ID {
		return room, fmt.Errorf("%w: %s has never been in the room %s", ErrNotFound, mind, name)
	}
	if err := local.CheckName(localName); err != nil {
		return room, fmt.Errorf("%w: room %w", ErrInvalid, err)
	}
	return room, nil
}

// Emotion is an event that moves a Mind's mood. One field is set.
type Emotion struct {
	Feeling  persona.Feeling `json:"feeling,omitempty" jsonschema:"A named feeling, such as happy, worried or angry."`
	Stimulus *persona.PAD    `json:"stimulus,omitempty" jsonschema:"Pleasure, arousal and dominance, each from -1 to 1."`
}

func (e Emotion) check() error {
	s := e.Stimulus
	switch {
	case (e.Feeling == "") == (s == nil):
		return fmt.Errorf("%w: give either feeling or stimulus", ErrInvalid)
	case s == nil && !slices.Contains(persona.Feelings(), e.Feeling):
		return fmt.Errorf("%w: the feelings are %v", ErrInvalid, persona.Feelings())
	case s != nil && (max(s.Pleasure, s.Arousal, s.Dominance) > 1 || min(s.Pleasure, s.Arousal, s.Dominance) < -1):
		return fmt.Errorf("%w: pleasure, arousal and dominance are each from -1 to 1", ErrInvalid)
	}
	return nil
}

// Feel moves a Mind's mood as an exchange would, and returns where it then stands.
func (h *Host) Feel(ctx context.Context, mind string, e Emotion) (mood NamedMood, err error) {
	e.Feeling = persona.Feeling(strings.ToLower(strings.TrimSpace(string(e.Feeling))))
	if err := e.check(); err != nil {
		return mood, err
	}
	p, err := h.Personas.Get(mind)
	if err != nil {
		return mood, err
	}
	now := h.Now()
	err = h.Space(mind).Update(ctx, func(tx *desk.Tx) error {
		ChangeState(tx, func(s *State) {
			if s.Mood = s.Mood.After(p.Ocean, e.Feeling, now); e.Stimulus != nil {
				s.Mood = s.Mood.Stimulated(p.Ocean, *e.Stimulus, now)
			}
			mood = named(s.Mood.Current(p.Ocean, now))
		})
		h.changeDay(tx, func(day *Day) { day.Moods[h.today().Hour()] = mood.PAD })
		return nil
	})
	return mood, err
}

// SetSituation says where a Mind is and what it is doing, in every room. Empty text brings back the persona's own.
func (h *Host) SetSituation(ctx context.Context, mind, text string) error {
	var set persona.Situation
	if strings.TrimSpace(text) != "" {
		text, err := operatorText(text)
		if err != nil {
			return err
		}
		set = persona.Situation{Text: text, Operator: true, At: h.Now().UTC()}
	}
	return h.Space(mind).Update(ctx, func(tx *desk.Tx) error {
		ChangeState(tx, func(s *State) { s.Situation = set })
		return nil
	})
}
