package matrix

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"minds/audience"
	"minds/bridges"
	"minds/config"
)

func parseEvent(t *testing.T, format string, args ...any) (evt *event.Event) {
	t.Helper()
	if err := json.Unmarshal(fmt.Appendf(nil, format, args...), &evt); err != nil {
		t.Fatal(err)
	}
	return evt
}

const aMessage = `{"type":"m.room.message","sender":"@ada:x.org","content":{}}`

// lunaInDM is an account whose one room is a DM with Ada.
func lunaInDM() (*account, *room) {
	a := newAccount(newConnection(config.Matrix{Accounts: map[string]config.MatrixAccount{"luna": {User: "@luna:x.org"}}}, bridges.Session{}), "luna")
	a.profiles, a.connected["luna"] = map[id.UserID]bridges.Profile{a.user: {Mind: "luna"}}, a
	r := &room{id: "!r", state: newState(), Direct: true}
	r.joinRule, r.members = event.JoinRuleInvite, map[id.UserID]member{a.user: {joined: true}, "@ada:x.org": {joined: true}}
	a.rooms[r.id] = r
	return a, r
}

func TestReplayFindsTheAudienceThatHeldAtEachMessage(t *testing.T) {
	pieces := []struct {
		kind, key, field string
		values           []string
	}{
		{"m.room.join_rules", "", "join_rule", []string{"invite", "invite", "public", "restricted"}},
		{"m.room.member", "@ben:x.org", "membership", []string{"invite", "join", "leave", "leave", "ban", "knock"}},
		{"m.room.history_visibility", "", "history_visibility", []string{"shared", "shared", "joined", "world_readable"}},
		{"m.room.name", "", "name", []string{"", "", "Plans"}},
		{"m.room.third_party_invite", "token", "public_key", []string{"", "", "key"}},
	}
	random, kinds := rand.New(rand.NewPCG(1, 2)), map[audience.Kind]bool{}
	for range 200 {
		a, r := lunaInDM()
		previous := map[string]string{"m.room.join_rules": `"prev_content":{"join_rule":"invite"}`}
		var events []*event.Event
		var want, got []audience.Audience
		for range 12 {
			p := pieces[random.IntN(len(pieces))]
			content := fmt.Sprintf(`{%q:%q}`, p.field, p.values[random.IntN(len(p.values))])
			change := parseEvent(t, `{"type":%q,"state_key":%q,"content":%s,"unsigned":{%s}}`, p.kind, p.key, content, previous[p.kind])
			previous[p.kind] = `"prev_content":` + content
			r.advance(change)
			events, want = append(events, change, parseEvent(t, aMessage)), append(want, a.place(r, r.state).Audience)
		}
		present := r.clone()
		for _, s := range a.replay(r, events) {
			got, kinds[s.Delivery.Room.Place.Audience.Kind()] = append(got, s.Delivery.Room.Place.Audience), true
		}
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(r.state, present) {
			t.Fatalf("replay gave\n%v, want\n%v", got, want)
		}
	}
	if len(kinds) != 3 {
		t.Errorf("only these kinds of audience came up: %v", kinds)
	}
}

func TestMessageBeforeAnUnknownStateIsLateAndClosed(t *testing.T) {
	a, r := lunaInDM()
	opened := parseEvent(t, `{"type":"m.room.join_rules","state_key":"","content":{"join_rule":"public"},"unsigned":{"replaces_state":"$hidden"}}`)
	r.advance(opened)
	heard := a.replay(r, []*event.Event{parseEvent(t, aMessage), opened, parseEvent(t, aMessage)})
	if before := heard[0].Delivery; !before.Late || before.Room.Place.Audience != audience.Room("matrix:!r") {
		t.Errorf("before: %+v", before)
	}
	if after := heard[1].Delivery; after.Late || after.Room.Place.Audience != audience.Community("matrix:x.org") {
		t.Errorf("after: %+v", after)
	}
}

// A homeserver makes a room in steps, and a sync may come between them.
func TestMindIsAGuestInADMThatItOpens(t *testing.T) {
	made := []*event.Event{
		parseEvent(t, `{"type":"m.room.create","state_key":"","sender":"@luna:x.org","content":{}}`),
		parseEvent(t, `{"type":"m.room.member","state_key":"@luna:x.org","content":{"membership":"join"}}`),
		parseEvent(t, `{"type":"m.room.join_rules","state_key":"","content":{"join_rule":"invite"}}`),
		parseEvent(t, `{"type":"m.room.member","state_key":"@ben:x.org","content":{"membership":"invite","is_direct":true}}`),
	}
	for step := 1; step <= len(made); step++ {
		a, _ := lunaInDM()
		a.notes = map[id.RoomID]roomNote{}
		for events := range slices.Chunk(made, step) {
			var batch mautrix.RespSync
			batch.Rooms.Join = map[id.RoomID]*mautrix.SyncJoinedRoom{"!new": {}}
			batch.Rooms.Join["!new"].Timeline.Events = events
			a.updateRooms(&batch)
			a.notes["!new"] = a.rooms["!new"].roomNote
		}
		if !a.notes["!new"].Guest {
			t.Errorf("with %d events a sync, Ben could make it a room", step)
		}
	}
}
