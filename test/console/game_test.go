package console_test

import (
	"net/http"
	"testing"

	"minds/memory"
	"minds/minds"
	"minds/test/fakemodel"
	"minds/test/rig"
	"minds/test/servers"
)

func TestAnObservationIsNotedOnceForItsRoomsAudience(t *testing.T) {
	s := newSite(t, rig.Options{})
	for range 2 {
		s.api.post(luna+"observations", object{"id": "1", "room": "tavern", "text": "A dragon lands on the roof."})
	}
	s.api.post(luna+"observations", object{"room": "dm:Ada", "text": "Ada pockets the ruby."})
	if s.Settle(); len(s.Records("luna", memory.Note)) != 2 || s.Calls() != 0 {
		t.Fatalf("%d calls, and the notes %+v", s.Calls(), s.Records("luna"))
	}
	s.Say("Ben", "tavern", "Luna, what was that? Where is the ruby?")
	has(t, s.LastPrompt(), "dragon")
	lacks(t, s.LastPrompt(), "pockets")
	s.DM("Ada", "luna", "Where is the ruby?")
	has(t, s.LastPrompt(), "pockets")

	s.api.refused(http.StatusNotFound, luna+"observations", object{"room": "discord:nowhere", "text": "x"})
	for _, bad := range []object{{"text": "x"}, {"room": "tavern"}, {"room": "dm:", "text": "x"}, {"room": "tavern", "text": "x", "salience": 11}} {
		s.api.refused(http.StatusBadRequest, luna+"observations", bad)
	}
}

func TestAMindCanReactToAnObservation(t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Network.Set("hall", rig.Open("town"))
	s.Settle()
	s.Answer(fakemodel.Say("Take cover!").Text)
	for _, room := range []string{"discord:hall", "tavern"} {
		s.api.post(luna+"observations", object{"room": room, "text": "A dragon lands.", "react": true})
	}
	servers.Await(t, "both reactions", func() bool {
		said := decode[struct{ Lines []minds.Said }](t, s.api.get("/api/v1/messages?room=tavern"))
		return s.Network.LastPost() == "Take cover!" && len(said.Lines) == 1
	})
	has(t, s.LastPrompt(), "> A dragon lands.")
}

func TestAnEmotionalEventMovesTheMood(t *testing.T) {
	s := newSite(t, rig.Options{})
	before := decode[minds.Character](t, s.api.get(luna+"character")).Mood
	angry := decode[minds.NamedMood](t, s.api.post(luna+"emotions", object{"feeling": "Angry"}))
	soothed := decode[minds.NamedMood](t, s.api.post(luna+"emotions", object{"stimulus": object{"pleasure": 1, "arousal": -1, "dominance": 0}}))
	if angry.Pleasure >= before.Pleasure || soothed.Pleasure <= angry.Pleasure || soothed.Arousal >= angry.Arousal {
		t.Fatal(before, angry, soothed)
	}
	s.DM("Ada", "luna", "hello")
	has(t, s.LastPrompt(), soothed.Name)
	has(t, s.api.get(luna+"usage?days=1"), `"moods"`)
	has(t, s.api.get(luna+"bonds"), `"name":"Ada"`)
	for _, bad := range []object{{}, {"feeling": "peckish"}, {"stimulus": object{"pleasure": 2}}, {"feeling": "sad", "stimulus": object{}}} {
		s.api.refused(http.StatusBadRequest, luna+"emotions", bad)
	}
}

func TestTheOperatorsSituationHoldsEverywhereUntilCleared(t *testing.T) {
	s := newSite(t, rig.Options{})
	s.api.post(luna+"situation", object{"text": "You are lost in a cave"})
	s.DM("Ada", "luna", "hello")
	has(t, s.LastPrompt(), "lost in a cave")
	s.Say("Ben", "hall", "Luna, hello")
	has(t, s.LastPrompt(), "lost in a cave")
	s.api.post(luna+"situation", object{"text": ""})
	s.DM("Ada", "luna", "and now?")
	lacks(t, s.LastPrompt(), "cave")
}
