package console_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"minds/audience"
	"minds/console"
	"minds/memory"
	"minds/minds"
	"minds/persona"
	"minds/test/fakemodel"
	"minds/test/rig"
)

func TestACorrectionKeepsTheAudienceAndLeavesNoOldWords(t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Answer(fakemodel.Say("Trondheim, how lovely.", "Ada lives in Trondheim.").Text)
	s.DM("Ada", "luna", "I live in Trondheim")
	s.Tell("Ada", "luna", "I keep bees", "Ada keeps bees.")
	old := s.note("Trondheim")
	lineage := decode[console.Lineage](t, s.api.get(luna+"records/"+old.ID))
	if len(lineage.Sources) != 1 || lineage.Sources[0].Text != "I live in Trondheim" || lineage.Origins != 1 {
		t.Fatalf("%+v", lineage)
	}

	s.api.refused(http.StatusBadRequest, luna+"records/"+old.ID+"/correct", object{"text": " "})
	s.api.post(luna+"records/"+old.ID+"/correct", object{"text": "Ada lives in Bergen."})
	if now := s.note("Bergen"); now.Audience != old.Audience || !now.Time.Equal(old.Time) || now.From != old.From {
		t.Fatalf("%+v became %+v", old, now)
	}
	lacks(t, s.Everything("luna")+s.api.get("/api/v1/journal"), "Trondheim")
	s.DM("Ada", "luna", "Where do I live?")
	has(t, s.LastPrompt(), "Bergen", "bees")
	s.Say("Ben", "hall", "Luna, where does Ada live?")
	lacks(t, s.LastPrompt(), "Bergen")
}

func TestRemovingACrystalTakesItOutOfThePrompt(t *testing.T) {
	s := newSite(t, rig.Options{})
	open := audience.Community("local")
	rig.Must(t, s.Host.Space("luna").Save(t.Context(), minds.CrystalsPrefix+string(open), []persona.Crystal{
		{ID: "a", Kind: persona.LearnedTrait, Text: "You hum.", Audience: open}, {ID: "b", Kind: persona.LearnedTrait, Text: "You sulk.", Audience: open},
	}))
	s.api.post(luna+"crystals/b/remove", nil)
	s.api.refused(http.StatusNotFound, luna+"crystals/b/remove", nil)
	s.DM("Ada", "luna", "hello")
	has(t, s.LastPrompt(), "You hum.")
	lacks(t, s.LastPrompt(), "sulk")
}

func TestPinningRetiringRestoringAndForgetting(t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Tell("Ada", "luna", "I keep bees", "Ada keeps bees.")
	path, inDM := luna+"records/"+s.note("bees").ID, object{"room": "dm:Ada", "kind": "note"}
	has(t, s.api.post(path+"/mark", object{"pinned": true}), `"pinned":true`)
	has(t, s.api.post(path+"/mark", object{"retired": true}), `"retired"`, `"pinned":true`)
	lacks(t, s.api.post(luna+"records", inDM), "bees")
	s.api.post(path+"/mark", object{"retired": false})
	has(t, s.api.post(luna+"records", inDM), "bees")
	s.api.post(path+"/forget", nil)
	lacks(t, s.Everything("luna"), "bees")
	s.api.expect(http.StatusNotFound, http.MethodGet, path, nil)
}

func TestViewingAsARoomShowsOnlyWhatItMayKnow(t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Network.Set("hall", rig.Open("town"))
	s.Network.Set("staff", rig.Closed("staff", "town"))
	s.Network.Say("Ada", "hall", "the key is on Friday")
	s.Network.Say("Ben", "staff", "the key is under the mat")
	s.DM("Ada", "luna", "the key is in my sock")
	for _, query := range []string{"", "key"} {
		hall := s.api.post(luna+"records", object{"room": "discord:hall", "query": query})
		has(t, hall, "Friday")
		lacks(t, hall, "the mat", "sock")
		staff := s.api.post(luna+"records", object{"room": "discord:staff", "query": query})
		has(t, staff, "Friday", "the mat")
		lacks(t, staff, "sock")
		lacks(t, s.api.post(luna+"records", object{"room": "discord:hall", "audience": "dm:local:Ada", "query": query}), "key")
		bens := s.api.post(luna+"records", object{"person": "discord:Ben", "query": query})
		has(t, bens, "the mat")
		lacks(t, bens, "Friday")
	}
}

func TestPagesOfRecordsMissNone(t *testing.T) {
	s := newSite(t, rig.Options{})
	records := make([]memory.Record, 120)
	for i := range records {
		records[i] = memory.Record{
			ID: memory.NewID(fmt.Sprint(i)), Kind: memory.Note, Status: memory.Durable, Audience: audience.Community("local"),
			Time: rig.Start.Add(time.Duration(i/7) * time.Minute), Text: "note",
		}
	}
	rig.Must(t, s.Host.ChangeMemory(t.Context(), "luna", memory.Change{Put: records}))
	seen := map[string]bool{}
	for asked := (minds.Browse{}); ; {
		page := decode[minds.Browsed](t, s.api.post(luna+"records", asked))
		for _, r := range page.Records {
			seen[r.ID] = true
		}
		if asked.After = page.Next; page.Next == nil {
			break
		}
	}
	if len(seen) != len(records) {
		t.Fatalf("saw %d of %d", len(seen), len(records))
	}
}
