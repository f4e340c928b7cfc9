package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"minds/bridges"
)

type matrixEvent struct {
	Type, Sender string
	EventID      string `json:"event_id"`
	RoomID       string `json:"room_id"`
	StateKey     string `json:"state_key"`
	Time         scalar `json:"origin_server_ts"`
	Content      json.RawMessage
	Unsigned     struct {
		Relations struct {
			Edit struct{ Content json.RawMessage } `json:"m.replace"`
		} `json:"m.relations"`
	}
}

type matrixContent struct {
	MsgType, Body, Filename, DisplayName string
	NewContent                           *matrixContent `json:"m.new_content"`
	Mentions                             struct {
		UserIDs []string `json:"user_ids"`
	} `json:"m.mentions"`
	RelatesTo struct {
		Type        string `json:"rel_type"`
		FallingBack bool   `json:"is_falling_back"`
		InReplyTo   struct {
			EventID string `json:"event_id"`
		} `json:"m.in_reply_to"`
	} `json:"m.relates_to"`
}

// readContent reads what it can. Any member of a room can post content of any
// shape, and one odd event must not spoil an export.
func readContent(raw json.RawMessage) matrixContent {
	var c matrixContent
	_ = json.Unmarshal(raw, &c)
	return c
}

// members holds the display names seen so far, by user id.
type members map[string]string

// elementFormat reads the events of an Element export.
func elementFormat() format {
	names := members{}
	return func(entry json.RawMessage) (*Line, error) {
		var e matrixEvent
		if err := json.Unmarshal(entry, &e); err != nil {
			return nil, err
		}
		c := readContent(e.Content)
		if e.Type == "m.room.member" && c.DisplayName != "" {
			names[e.StateKey] = c.DisplayName
		}
		// A redacted message has no msgtype, and an edit also comes with its original.
		if e.Type != "m.room.message" || c.MsgType == "" || c.MsgType == "m.bad.encrypted" || c.RelatesTo.Type == "m.replace" {
			return nil, nil
		}
		return names.line(e, c)
	}
}

func (m members) line(e matrixEvent, c matrixContent) (*Line, error) {
	if e.Sender == "" {
		return nil, errors.New(`"sender" is missing or empty`)
	}
	l := &Line{ID: e.EventID, Room: onNetwork("matrix", e.RoomID), From: m.person(e.Sender), Text: c.words()}
	l.From.Bot = c.MsgType == "m.notice"
	if edited := readContent(e.Unsigned.Relations.Edit.Content).NewContent; edited != nil {
		l.Text = edited.words()
	}
	if !c.RelatesTo.FallingBack {
		l.ReplyTo = c.RelatesTo.InReplyTo.EventID
	}
	for _, user := range c.Mentions.UserIDs {
		l.Mentions = append(l.Mentions, m.person(user))
	}
	var err error
	l.Time, err = parseTime(string(e.Time))
	return l, err
}

func (m members) person(user string) bridges.Person {
	localpart, _, _ := strings.Cut(strings.TrimPrefix(user, "@"), ":")
	return bridges.Person{ID: onNetwork("matrix", user), Name: cmp.Or(m[user], localpart, user)}
}

// words is what the sender wrote, without the quotation that older clients put before a reply.
func (c *matrixContent) words() string {
	body := c.Body
	if c.RelatesTo.InReplyTo.EventID != "" && (strings.HasPrefix(body, "> <") || strings.HasPrefix(body, "> * <")) {
		for strings.HasPrefix(body, ">") {
			_, body, _ = strings.Cut(body, "\n")
		}
	}
	switch c.MsgType {
	case "m.emote":
		return "*" + strings.TrimSpace(body) + "*"
	case "m.image", "m.file", "m.audio", "m.video":
		if c.Filename == "" || c.Filename == body {
			return "" // the body is the file's name, and not a caption
		}
	}
	return body
}
