package console

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"minds/bridges"
	"minds/bridges/local"
	"minds/memory"
	"minds/minds"
)

// MaxTextBytes is the longest message that is accepted.
const MaxTextBytes = 64 << 10

// Message is what a local person says, in a room or in a DM with a Mind.
type Message struct {
	ID   MessageID `json:"id,omitempty"`
	From string    `json:"from"`
	Text string    `json:"text"`
	Room string    `json:"room,omitempty"`
	DM   string    `json:"dm,omitempty"`
}

// MessageID is a JSON string or number.
type MessageID string

// UnmarshalJSON implements json.Unmarshaler.
func (id *MessageID) UnmarshalJSON(data []byte) error {
	var number json.Number
	if !bytes.HasPrefix(data, []byte(`"`)) {
		err := json.Unmarshal(data, &number)
		*id = MessageID(number)
		return err
	}
	return json.Unmarshal(data, (*string)(id))
}

func (s *Server) routeMessages(api *router) {
	api.add(pagesToo, "POST "+apiPath+"messages", "Say something, and wait for the answers", answerBody(s.postMessage))
	api.add(pagesToo, "GET "+apiPath+"messages?room&dm&from", "The recent speech of a local room or DM", answer(s.transcript))
	api.add(pagesToo, "GET "+apiPath+"events?room&dm&from", "Follow a local room or DM as replies are written", stream("text/event-stream", s.events))
}

// room finds the local conversation that a message or a query names.
func (s *Server) room(r *http.Request, m Message) (bridges.Room, error) {
	if (m.Room == "") == (m.DM == "") {
		return bridges.Room{}, invalid("give either room or dm")
	}
	if m.Room != "" {
		if err := local.CheckName(m.Room); err != nil {
			return bridges.Room{}, invalid("room %v", err)
		}
		return local.Room(m.Room, s.Host.Usable()), nil
	}
	if err := local.CheckName(m.From); err != nil {
		return bridges.Room{}, invalid("from %v", err)
	}
	mind, err := s.Host.Resolve(m.DM)
	if err != nil {
		return bridges.Room{}, err
	}
	room := local.DM(m.From, mind)
	return room, veilFor(r, mind).refuse(room.Place.Audience)
}

func (s *Server) queriedRoom(r *http.Request) (bridges.Room, error) {
	query := r.URL.Query()
	return s.room(r, Message{From: query.Get("from"), Room: query.Get("room"), DM: query.Get("dm")})
}

func (s *Server) postMessage(r *http.Request, m Message) (minds.Outcome, error) {
	// A command in someone else's name could link or share their DMs.
	if _, fromPage := visitOf(r); fromPage && m.From != s.Operator {
		return minds.Outcome{}, fmt.Errorf("%w: the pages speak only as %s", errRefused, s.Operator)
	}
	d, err := s.delivery(r, m)
	if err != nil {
		return minds.Outcome{}, err
	}
	return s.Host.Post(r.Context(), d)
}

func (s *Server) delivery(r *http.Request, m Message) (bridges.Delivery, error) {
	if err := local.CheckName(m.From); err != nil {
		return bridges.Delivery{}, invalid("from %v", err)
	}
	if strings.TrimSpace(m.Text) == "" {
		return bridges.Delivery{}, invalid("text is empty")
	}
	if len(m.Text) > MaxTextBytes {
		return bridges.Delivery{}, fmt.Errorf("the text is %w: the limit is %d bytes", errTooLarge, MaxTextBytes)
	}
	if m.ID == "" {
		m.ID = MessageID(rand.Text())
	}
	room, err := s.room(r, m)
	sender := local.Person(m.From)
	return bridges.Delivery{
		Event: memory.NewID(sender.ID, string(m.ID)), Connection: local.Connection, Room: room,
		Sender: sender, Time: s.Host.Now(), Text: m.Text, Whole: true,
	}, err
}

// Transcript is the recent speech of a local conversation.
type Transcript struct {
	Minds []string     `json:"minds"`
	Lines []minds.Said `json:"lines"`
}

func (s *Server) transcript(r *http.Request) (Transcript, error) {
	room, err := s.queriedRoom(r)
	if err != nil {
		return Transcript{}, err
	}
	lines, err := s.Host.Transcript(r.Context(), room)
	return Transcript{Minds: room.Minds, Lines: lines}, err
}

// events streams a local conversation's previews and replies as server-sent events.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	room, err := s.queriedRoom(r)
	if err != nil {
		writeError(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	s.Host.Watch(r.Context(), room, func() { flush(w) }, func(e minds.Event) {
		if veilFor(r, room.Minds[0]).shows(room.Place.Audience) {
			writeEvent(w, e)
		}
	})
}
