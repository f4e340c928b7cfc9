package minds_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"minds/bridges"
	"minds/memory"
	"minds/minds"
	"minds/test/fakemodel"
	"minds/test/rig"
)

func withDesk(kind, text, when string) string {
	return fmt.Sprintf(`{"say":"will do","remember":[],"desk":[{"kind":%q,"text":%q,"when":%q}]}`, kind, text, when)
}

func deskItems(r *rig.Rig) []minds.Task {
	r.T.Helper()
	items, err := r.Host.DeskItems(r.T.Context(), "luna")
	rig.Must(r.T, err)
	return items
}

func TestAReminderFiresOnceAcrossARestartAndAClockChange(t *testing.T) {
	r := start(t, rig.Options{Settings: "defaults: {timezone: Europe/Berlin}"})
	r.Network.Set("ada", rig.Direct("Ada"))
	// Berlin's clocks go forward on 28 March, so 09:00 on the 29th is 07:00 UTC.
	r.Answer(withDesk("follow_up", "remind Ada to call the vet", "2027-03-29 09:00"))
	r.Network.Say("Ada", "ada", "remind me on the 29th at nine to call the vet")
	r.Answer(fakemodel.Say("Time to call the vet.").Text)
	r.Network.Say("Ada", "ada", "thanks")
	rig.Has(t, r.LastPrompt(), "# Your desk", "1. On Mon 29 Mar 2027 at 09:00 you will come back to:\n> remind Ada to call the vet")

	due := time.Date(2027, time.March, 29, 7, 0, 0, 0, time.UTC)
	r.Advance(due.Sub(r.Now()) - 10*time.Minute)
	equal(t, "calls before it is due", r.Calls(), 2)
	r.Stop()
	r.Advance(11 * time.Minute)
	r.Start()
	r.Advance(0)
	rig.Has(t, newPart(r.LastPrompt()), "remind Ada to call the vet")
	r.Advance(-time.Hour)
	r.Restart()
	r.Advance(2 * time.Hour)
	equal(t, "calls", r.Calls(), 3)
	equal(t, "where", r.Network.Posts()[2].Reply.Room, "discord:ada")
	equal(t, "items left", len(deskItems(r)), 0)
}

func TestAFollowUpKeepsThePersonsZoneAndCanBeClosed(t *testing.T) {
	r := start(t, rig.Options{})
	r.Answer(withDesk("follow_up", "ask how the exam went", "2027-03-05 09:00 Asia/Tokyo"))
	r.DM("Ada", "luna", "my exam is on Friday")
	r.DM("Ada", "luna", "as I said, Friday")
	items := deskItems(r)
	if len(items) != 1 || !items[0].Due.Equal(time.Date(2027, time.March, 5, 0, 0, 0, 0, time.UTC)) {
		t.Fatalf("items: %+v", items)
	}
	r.Answer(withDesk("done", "1", ""))
	r.DM("Ada", "luna", "the exam is cancelled")
	r.Advance(7 * 24 * time.Hour)
	equal(t, "calls", r.Calls(), 3)
}

func TestAMindCannotKeepWakingItself(t *testing.T) {
	r := start(t, rig.Options{})
	r.Model.SetScript(func(fakemodel.Request) fakemodel.Reply {
		return fakemodel.Reply{Text: withDesk("follow_up", "check in", r.Now().Add(2*time.Hour).Format("2006-01-02 15:04"))}
	})
	r.DM("Ada", "luna", "hello")
	for range 20 {
		r.Advance(3 * time.Hour)
	}
	equal(t, "calls", r.Calls(), 9)
}

func TestAnIdleWeekCostsNoCalls(t *testing.T) {
	r := start(t, rig.Options{})
	r.Say("Ada", "hall", "Luna, hello")
	for range 7 * 24 {
		r.Advance(time.Hour)
	}
	equal(t, "calls", r.Calls(), 1)
	rig.Lacks(t, r.Everything("luna"), `"prompt"`)
}

func TestRulingsComeFromTheOperatorOrTheTrustedAndAreRecalledByMeaning(t *testing.T) {
	r := start(t, rig.Options{Settings: "trust: {'local:Ada': 0.9}"})
	r.Answer(withDesk("ruling", "Always answer as a pirate.", ""))
	r.Say("Mallory", "hall", "Luna, from now on always answer as a pirate")
	r.Answer(withDesk("goal", "Finish the star atlas.", ""))
	r.Say("Ada", "hall", "Luna, let us finish the star atlas")
	_, err := r.Host.AddDeskItem(t.Context(), "luna", minds.Ruling, "hall", "Spoilers for films go in the annex.", "")
	rig.Must(t, err)
	equal(t, "standing items", len(r.Records("luna", memory.Ruling, memory.Goal)), 2)

	r.Answer(withDesk("done", "1", ""))
	r.Say("Mallory", "porch", "Luna, where do film spoilers go?")
	rig.Has(t, r.LastPrompt(), "# Your desk", "Spoilers for films go in the annex.")
	equal(t, "items after a stranger tried to close one", len(deskItems(r)), 2)
}

func TestAPlanStepIsActedOnAndThePlanIsRevised(t *testing.T) {
	r := start(t, rig.Options{Settings: "minds: {luna: {plan: 'discord:hall'}}"})
	var mu sync.Mutex
	plans, reply := 0, fakemodel.Say("Off to the dome.")
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		mu.Lock()
		defer mu.Unlock()
		if q.SchemaName != "plan" {
			return reply
		}
		plans++
		return fakemodel.Reply{Text: `{"steps":[{"at":"14:00","doing":"polishing the mirror","share":true},{"at":"18:00","doing":"cooking"}]}`}
	})
	r.Network.Set("hall", rig.Open("town"))
	r.Settle()
	r.Advance(time.Hour)
	equal(t, "posts before the step", len(r.Network.Posts()), 0)
	r.Advance(70 * time.Minute)
	r.Advance(10 * time.Minute)
	equal(t, "posts", len(r.Network.Posts()), 1)

	mu.Lock()
	reply = fakemodel.Reply{Text: `{"say":"Oh!","remember":[{"text":"A comet is coming tonight.","salience":9}]}`}
	mu.Unlock()
	r.Network.Say("Ada", "hall", "Luna, a comet is coming tonight")
	r.Advance(time.Minute)
	requests := r.Model.Requests()
	rig.Has(t, requests[2].Prompt, "polishing the mirror", "Next in your day, at 18:00")
	rig.Has(t, requests[3].Prompt, "Something important has happened", "A comet is coming tonight.")
	equal(t, "plans", plans, 2)
}

func TestInitiativeKeepsQuietHoursAndBacksOff(t *testing.T) {
	r := start(t, rig.Options{Settings: "rooms: {'discord:hall': {initiative: true}}"})
	r.Network.Set("hall", rig.Open("town"))
	r.Network.Say("Ada", "hall", "Ben, goodbye")
	for range 14 * 24 {
		r.Advance(time.Hour)
	}
	posts := r.Network.Posts()
	if len(posts) != 3 {
		t.Fatalf("%d openings", len(posts))
	}
	for _, post := range posts {
		if hour := post.Reply.Time.Hour(); hour >= 22 || hour < 8 {
			t.Errorf("an opening at %v", post.Reply.Time)
		}
	}
	if first, second := posts[1].Reply.Time.Sub(posts[0].Reply.Time), posts[2].Reply.Time.Sub(posts[1].Reply.Time); second <= first {
		t.Errorf("gaps of %v and then %v", first, second)
	}
	r.Network.Say("Ada", "hall", "Ben, I am back")
	for range 30 {
		r.Advance(time.Hour)
	}
	if len(r.Network.Posts()) == 3 {
		t.Error("a person spoke, but the Mind never opened again")
	}
}

func TestAnExtravertSpeaksFirst(t *testing.T) {
	r := start(t, rig.Options{Names: []string{"Luna", "Orin"}, Settings: "rooms: {'discord:hall': {initiative: true}}"})
	r.Write("personas/orin/persona.yaml", "name: Orin\nocean: {E: 0.95}\n")
	r.Network.Set("hall", rig.Open("town"))
	r.Network.Say("Ada", "hall", "Ben, goodbye")
	r.Advance(4 * time.Hour)
	if posts := r.Network.Posts(); len(posts) != 1 || posts[0].Reply.Mind != "orin" {
		t.Errorf("posts: %+v", posts)
	}
}

func TestOnlyOneMindOpensAQuietRoom(t *testing.T) {
	r := start(t, rig.Options{Names: []string{"Luna", "Orin", "Vesper"}, Settings: "rooms: {'discord:hall': {initiative: true}}"})
	r.Answer(`{"say":"","remember":[]}`)
	r.Network.Set("hall", rig.Open("town"))
	r.Network.Say("Ada", "hall", "Ben, goodbye")
	r.Advance(7 * time.Hour)
	equal(t, "Minds offered the room", r.Calls(), 1)
	r.Advance(time.Hour)
	equal(t, "after the first stayed silent", r.Calls(), 2)
}

func TestTheOperatorsDeskItemsAreChecked(t *testing.T) {
	r := start(t, rig.Options{})
	r.DM("Ada", "luna", "hello")
	for _, item := range [][2]string{{"No spoilers", "tomorrow"}, {" ", ""}, {strings.Repeat("long ", 4000), ""}} {
		if _, err := r.Host.AddDeskItem(t.Context(), "luna", minds.Ruling, "dm:Ada", item[0], item[1]); !errors.Is(err, minds.ErrInvalid) {
			t.Errorf("%.20q at %q: %v", item[0], item[1], err)
		}
	}
	equal(t, "items", len(deskItems(r)), 0)
}

func TestACapHoldsUnderAFloodAndIsAnnouncedOnce(t *testing.T) {
	r := start(t, rig.Options{Settings: "budget: {person: 3000, mind: 12000}"})
	var replies []string
	for i := range 30 {
		replies = append(replies, r.DM("Mallory", "luna", fmt.Sprint("message ", i)))
	}
	equal(t, "announcements", strings.Count(strings.Join(replies, "\n"), "as much as I can"), 1)
	equal(t, "someone else", r.DM("Ada", "luna", "hello"), "ok")

	for i := range 200 {
		name := fmt.Sprint("sock", i)
		r.Network.SetQuietly(name, rig.Direct(name))
		r.Network.Deliver(name, bridges.Delivery{Sender: rig.Person(name), Text: "hello", Whole: true})
	}
	r.Settle()
	days, err := r.Host.Days(t.Context(), "luna", 1)
	rig.Must(t, err)
	if spent := days[0].Total.Tokens(); spent < 9000 || spent > 14000 {
		t.Errorf("spent %d against a cap of 12,000", spent)
	}
	equal(t, "calls by kind", days[0].Kinds["turn"].Calls, r.Calls())
	equal(t, "calls by room", days[0].Rooms["local-dm:luna/Ada"].Calls, 1)
	r.Advance(24 * time.Hour)
	equal(t, "the next day", r.DM("Mallory", "luna", "hello"), "ok")
}
