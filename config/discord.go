package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Discord is one bot token with its Minds.
type Discord struct {
	Name   string        `json:"name,omitempty" jsonschema:"Tells this connection from the others. The default is discord."`
	Token  Secret        `json:"token" jsonschema:"The bot's token, from the developer portal."`
	Minds  []string      `json:"minds,omitempty" jsonschema:"The Minds that use this bot. The default is all. A single one posts as the bot itself."`
	Rooms  []DiscordRoom `json:"rooms,omitempty" jsonschema:"Where Minds sit. They sit nowhere else, whoever invites the bot."`
	Access Access        `json:"access,omitzero" jsonschema:"Whose messages are taken."`
	APIURL string        `json:"api_url,omitempty" jsonschema:"The address of Discord's API without a version, or of a proxy for it. The default is https://discord.com/api."`
}

// DiscordRoom seats Minds in a server, a category or a channel.
type DiscordRoom struct {
	ID    string   `json:"id" jsonschema:"The id of a server, category or channel. The narrowest entry that covers a channel applies."`
	Minds []string `json:"minds,omitempty" jsonschema:"The Minds that sit there. The default is all of this connection's."`
}

// Check implements Checked.
func (d *Discord) Check() error {
	d.Name = cmp.Or(d.Name, "discord")
	d.Token = Secret(strings.TrimPrefix(strings.TrimSpace(string(d.Token)), "Bot "))
	d.APIURL = strings.TrimRight(cmp.Or(d.APIURL, "https://discord.com/api"), "/")
	var errs []error
	if d.Token == "" || strings.ContainsFunc(string(d.Token), unicode.IsSpace) {
		errs = append(errs, Invalid("token", "needs the bot's token, from the Bot page of the developer portal"))
	}
	errs = append(errs, checkServiceURL("api_url", d.APIURL, "https://discord.com/api"))
	for i := range d.Rooms {
		errs = append(errs, d.checkRoom(i))
	}
	for name, list := range map[string]AccessList{"allow": d.Access.Allow, "block": d.Access.Block} {
		for kind, ids := range map[string][]string{"people": list.People, "roles": list.Roles, "servers": list.Servers} {
			for i := range ids {
				errs = append(errs, checkDiscordID(fmt.Sprintf("access.%s.%s.%d", name, kind, i), &ids[i]))
			}
		}
	}
	return errors.Join(errs...)
}

func (d *Discord) checkRoom(i int) error {
	room, path := &d.Rooms[i], fmt.Sprintf("rooms.%d", i)
	if err := checkDiscordID(path+".id", &room.ID); err != nil {
		return err
	}
	if slices.ContainsFunc(d.Rooms[:i], func(earlier DiscordRoom) bool { return earlier.ID == room.ID }) {
		return Invalid(path+".id", "%s is listed twice", room.ID)
	}
	for _, mind := range room.Minds {
		if len(d.Minds) > 0 && !slices.Contains(d.Minds, mind) {
			return Invalid(path+".minds", "%q is not one of this connection's minds", mind)
		}
	}
	return nil
}

// checkDiscordID leaves only the digits. A name is refused, since anyone can take it.
func checkDiscordID(path string, id *string) error {
	if _, err := strconv.ParseUint(bareID(*id), 10, 64); err != nil {
		return Invalid(path, "%q is not a Discord id: turn on Developer Mode in Discord, then right-click and Copy ID", *id)
	}
	*id = bareID(*id)
	return nil
}
