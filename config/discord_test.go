package config

import (
	"strings"
	"testing"
)

func TestDiscordTakesATokenAndIdsAsPeoplePasteThem(t *testing.T) {
	d := Discord{Token: "Bot abc\r\n", Rooms: []DiscordRoom{{ID: " discord:12"}}}
	if err := d.Check(); err != nil || d.Token != "abc" || d.Name != "discord" || d.Rooms[0].ID != "12" {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestDiscordNamesTheFieldAtFault(t *testing.T) {
	for path, d := range map[string]Discord{
		"token":                 {},
		"api_url":               {Token: "t", APIURL: "discord.com"},
		"rooms.0.id":            {Token: "t", Rooms: []DiscordRoom{{ID: "#general"}}},
		"rooms.1.id":            {Token: "t", Rooms: []DiscordRoom{{ID: "1"}, {ID: "discord:1"}}},
		"rooms.0.minds":         {Token: "t", Minds: []string{"luna"}, Rooms: []DiscordRoom{{ID: "1", Minds: []string{"orin"}}}},
		"access.block.people.0": {Token: "t", Access: Access{Block: AccessList{People: []string{"ada"}}}},
	} {
		if err := d.Check(); err == nil || !strings.HasPrefix(err.Error(), path+":") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
