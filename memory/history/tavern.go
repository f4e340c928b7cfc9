package history

import (
	"encoding/json"
	"errors"

	"minds/bridges"
)

// tavernLine reads a line of a SillyTavern chat. The header has no "mes". System
// notes and messages that the user hid from the model are both marked is_system.
func tavernLine(entry json.RawMessage) (*Line, error) {
	var m struct {
		Name     string
		Mes      *string
		IsUser   bool   `json:"is_user"`
		IsSystem bool   `json:"is_system"`
		SendDate scalar `json:"send_date"`
	}
	if err := json.Unmarshal(entry, &m); err != nil || m.Mes == nil || m.IsSystem {
		return nil, err
	}
	if m.Name == "" {
		return nil, errors.New(`"name" is missing or empty: it names the speaker`)
	}
	when, err := parseTime(string(m.SendDate))
	return &Line{Time: when, From: bridges.Person{Name: m.Name, Bot: !m.IsUser}, Text: *m.Mes}, err
}
