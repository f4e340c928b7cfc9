package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"minds/audience"
	"minds/console"
	"minds/maintenance"
	"minds/memory"
	"minds/minds"
	"minds/persona"
	"minds/test/fakemodel"
	"minds/test/rig"
)

const secret = "quetzal"

// confide leaves a secret of Ada's in every kind of thing that Luna stores, and returns the paths that show it.
func confide(s *site) []string {
	s.Model.SetScript(rig.Sleeper{Parrot: true}.Script(func(fakemodel.Request) fakemodel.Reply {
		return fakemodel.Reply{Text: `{"say":"A quetzal!","remember":[{"text":"Ada hides a quetzal.","salience":9}],
			"desk":[{"kind":"follow_up","text":"Ask about the quetzal"},{"kind":"situation","text":"Reading about the quetzal"}]}`}
	}))
	s.DM("Ada", "luna", "I hide a quetzal")
	note := s.note(secret)
	rig.Must(s.T, s.Host.Space("luna").Save(s.T.Context(), minds.CrystalsPrefix+string(note.Audience), []persona.Crystal{
		{ID: "c1", Kind: persona.FormativeMemory, Text: "Ada told you of her quetzal.", Audience: note.Audience, Sources: []string{note.ID}},
	}))
	turn := decode[[]minds.Trace](s.T, s.api.get(luna+"turns"))[0]
	run := decode[maintenance.Report](s.T, s.api.post(luna+"sleep", object{}))
	return []string{
		luna + "turns", luna + "turns/" + turn.ID, luna + "desk", luna + "character", luna + "sleep/" + run.ID,
		luna + "records/" + note.ID, "/api/v1/messages?dm=luna&from=Ada",
	}
}

func TestDMsAreWithheldUntilAskedForAndAskingIsJournalled(t *testing.T) {
	s := newSite(t, rig.Options{Names: []string{"Luna", "Orin"}})
	paths, visitor, other := confide(s), s.visitor(), s.visitor()
	withheld := func(c *caller) {
		t.Helper()
		for _, path := range paths {
			_, _, body := c.do(http.MethodGet, path, nil)
			lacks(t, body, secret)
			has(t, body, "withheld")
		}
		lacks(t, c.post(luna+"records", object{}), secret)
	}
	withheld(visitor)
	visitor.post("/api/v1/minds/orin/reveal", object{"show": true})
	withheld(visitor)

	visitor.post(luna+"reveal", object{"show": true, "reason": "Ada asked me to check"})
	for _, path := range paths {
		has(t, visitor.get(path), secret)
		has(t, s.api.get(path), secret)
	}
	withheld(other)
	entry := decode[console.Journal](t, s.api.get("/api/v1/journal")).Entries[0]
	if entry.Mind != "luna" || entry.Action != "showed DMs" || entry.Detail != "Ada asked me to check" || entry.Via != "console" {
		t.Fatalf("%+v", entry)
	}

	visitor.post(luna+"reveal", object{"show": false})
	withheld(visitor)
	visitor.post(luna+"reveal", object{"show": true})
	s.Advance(16 * time.Minute)
	withheld(visitor)
}

func TestNoRouteGivesAPageADMUnasked(t *testing.T) {
	s := newSite(t, rig.Options{})
	confide(s)
	visitor, note := s.visitor(), s.note(secret)
	anything := object{"query": "hides", "room": "dm:Ada", "topic": "hides", "dry_run": true}
	for pattern := range s.operations() {
		if strings.HasSuffix(pattern, "/logout") || strings.HasSuffix(pattern, "{mind}/remove") {
			continue
		}
		method, path, _ := strings.Cut(parameter.ReplaceAllString(strings.ReplaceAll(pattern, "{mind}", "luna"), note.ID), " ")
		_, _, body := visitor.do(method, path+"?dm=luna&from=Ada", anything)
		lacks(t, body, secret)
	}
	s.note(secret)
}

func TestAWithheldDMCannotBeSearchedOrSpokenIn(t *testing.T) {
	s := newSite(t, rig.Options{})
	confide(s)
	visitor := s.visitor()
	for _, asked := range []object{{"query": secret}, {"query": secret, "room": "dm:Ada"}, {"person": "local:Ada"}} {
		if page := decode[minds.Browsed](t, visitor.post(luna+"records", asked)); len(page.Records)+page.Total > 0 {
			t.Fatalf("%v tells of %+v", asked, page)
		}
		has(t, s.api.post(luna+"records", asked), secret)
	}
	visitor.refused(http.StatusForbidden, "/api/v1/messages", object{"dm": "luna", "from": "Ada", "text": "what do I hide?"})
	visitor.refused(http.StatusForbidden, "/api/v1/messages", object{"room": "hall", "from": "Ada", "text": "!share all"})

	s.Tell(operator, "luna", "I keep bees", "Sam keeps bees.")
	has(t, visitor.post(luna+"records", object{"query": "bees"}), "Sam keeps bees.")
}

func TestNoBookmarkNamesAWithheldRecord(t *testing.T) {
	s := newSite(t, rig.Options{})
	// Three of every four are from a DM.
	records := make([]memory.Record, 480)
	for i := range records {
		records[i] = memory.Record{
			ID: fmt.Sprint("dm", i), Kind: memory.Line, Status: memory.Durable, Audience: audience.Direct("local:Ben"),
			From: memory.Person{ID: "local:Ada"}, Time: rig.Start.Add(-time.Duration(i) * time.Second), Text: "hello",
		}
		if i%4 == 0 {
			records[i].ID, records[i].Audience = fmt.Sprint("open", i), audience.Community("town")
		}
	}
	rig.Must(t, s.Host.Memory.Store.Put(t.Context(), "luna", records))
	visitor, asked := s.visitor(), object{"person": "local:Ada"}
	for _, want := range []int{50, 50, 20} {
		body := visitor.post(luna+"records", asked)
		lacks(t, body, `"dm`)
		page := decode[minds.Browsed](t, body)
		if asked["after"] = page.Next; len(page.Records) != want || (page.Next == nil) != (want < 50) {
			t.Fatalf("got %d records and the bookmark %v, want %d", len(page.Records), page.Next, want)
		}
	}
}
