package minds_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"minds/bridges"
	"minds/bridges/local"
	"minds/memory"
	"minds/minds"
	"minds/test/fakemodel"
	"minds/test/rig"
	"minds/test/servers"
)

func rejectWord(r *rig.Rig, word string) {
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		if strings.Contains(q.Prompt, word) {
			return fakemodel.Reply{Status: http.StatusBadRequest, Text: "content filtered"}
		}
		return fakemodel.Say("ok")
	})
}

// together has messages wait, so that they make one batch.
func together(r *rig.Rig, room string, fromAndText ...string) {
	for i := 0; i < len(fromAndText); i += 2 {
		r.Network.Deliver(room, bridges.Delivery{Sender: rig.Person(fromAndText[i]), Text: fromAndText[i+1]})
	}
	r.Settle()
}

func answers(r *rig.Rig) int {
	count := 0
	for _, post := range r.Network.Posts() {
		if post.Reply.Reaction == "" {
			count++
		}
	}
	return count
}

func TestALineThatTheModelRejectsSilencesNothingElse(t *testing.T) {
	r := start(t, rig.Options{})
	rejectWord(r, "zorblat")
	equal(t, "the rejected line", r.DM("Ada", "luna", "zorblat"), "")
	r.Model.Reset()
	equal(t, "the next", r.DM("Ada", "luna", "hello"), "ok")
	equal(t, "calls", r.Calls(), 1)

	r.Network.Set("hall", rig.Open("town"))
	r.Network.Say("Ben", "hall", "Cy, zorblat")
	r.Network.Say("Ada", "hall", "Luna, hello")
	together(r, "hall", "Ada", "Luna, a question?", "Ben", "Luna, zorblat!")
	equal(t, "answers to Ada", answers(r), 2)
}

func TestAFailedBatchDoesNotRepeatItsChange(t *testing.T) {
	r, tools := withTools(t, "unattended: true", "")
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		switch {
		case strings.Contains(q.Prompt, "Ordered soup."):
			return fakemodel.Reply{Text: "rubbish"}
		case strings.Contains(newPart(q.Prompt), "order soup") && !strings.Contains(q.Prompt, "will not be repeated"):
			return call("town_order", `{"dish":"soup"}`)
		}
		return fakemodel.Say("ok")
	})
	together(r, "hall", "Ada", "Luna, hi!", "Ada", "Luna, order soup!")
	equal(t, "orders", tools.Calls("order"), 1)
	equal(t, "answers", answers(r), 2)
}

func TestAReminderOutlastsACap(t *testing.T) {
	r := start(t, rig.Options{Settings: "budget: {mind: 100}"})
	r.Answer(withDesk("follow_up", "take the pills", "2027-03-01 13:00"))
	r.DM("Ada", "luna", "remind me at one to take the pills")
	r.Answer(fakemodel.Say("Pills!").Text)
	r.Stop()
	r.Advance(2 * time.Hour)
	r.Start()
	rig.Has(t, r.DM("Ada", "luna", "hello?"), "as much as I can")
	r.Advance(24 * time.Hour)
	rig.Has(t, newPart(r.LastPrompt()), "take the pills")
}

func TestAnUnreadableTimeIsRepairedButNeverCostsTheAnswer(t *testing.T) {
	r := start(t, rig.Options{})
	vague := fakemodel.Reply{Text: withDesk("follow_up", "call the vet", "Friday 9am")}
	script(r, vague, fakemodel.Reply{Text: withDesk("follow_up", "call the vet", "2027-03-05T09:00:00+24:00")}, vague, fakemodel.Reply{Text: "rubbish"})
	equal(t, "reply", r.DM("Ada", "luna", "remind me on Friday to call the vet"), "will do")
	equal(t, "due", deskItems(r)[0].Due.Equal(time.Date(2027, time.March, 4, 9, 0, 0, 0, time.UTC)), true)
	equal(t, "reply after a failed repair", r.DM("Ben", "luna", "remind me too"), "will do")
	equal(t, "calls", r.Calls(), 4)
}

func TestALateMessageInARoomThatHasClosedIsAnswered(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("den", rig.Open("town"))
	r.Network.SetQuietly("den", rig.Closed("den"))
	r.Network.Deliver("den", bridges.Delivery{Sender: rig.Person("Ada"), Text: "Luna, hello", Late: true, Whole: true})
	r.Settle()
	equal(t, "answers", answers(r), 1)
}

func TestAFloodOfCommandsIsPaced(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	for range 100 {
		r.Network.Deliver("hall", bridges.Delivery{Sender: rig.Person("Mallory"), Text: "!help"})
	}
	r.Settle()
	if count := answers(r); count < 10 || count > 20 {
		t.Errorf("%d answers", count)
	}
	rig.Has(t, r.DM("Ada", "luna", "!forgett zorblat"), "!forget <topic>")
	rig.Lacks(t, r.Everything("luna"), "zorblat")
}

func TestForgettingOneNoteKeepsTheOthersFromItsLine(t *testing.T) {
	r := start(t, rig.Options{})
	tell := func() {
		r.Answer(fakemodel.Say("Noted.", "Ada is allergic to pecans.", "Ada works at Zorblat.").Text)
		r.DM("Ada", "luna", "I'm allergic to pecans and I work at Zorblat")
	}
	tell()
	r.DM("Ada", "luna", "!forget "+regexp.MustCompile("`(\\w+)`.*Zorblat").FindStringSubmatch(r.DM("Ada", "luna", "!memories"))[1])
	r.DM("Ada", "luna", "!forget yes")
	rig.Lacks(t, r.Everything("luna"), "Zorblat")
	rig.Has(t, r.Everything("luna"), "Ada is allergic to pecans.")

	r.Answer(fakemodel.Say("Oh no.", "Ada has quennel.", "Ada starts treatment on Monday.").Text)
	r.DM("Ada", "luna", "I have quennel, and treatment starts on Monday")
	rig.Has(t, r.DM("Ada", "luna", "!forget quennel"), "Ada starts treatment")
	r.DM("Ada", "luna", "!forget yes")
	rig.Lacks(t, r.Everything("luna"), "treatment")
}

func TestDeskTextIsForgottenOnlyIfItRestatesOrRestsOnWhatGoes(t *testing.T) {
	r, _ := withTools(t, "private: [dm]", "")
	r.Answer(fakemodel.Say("ok", "Ben keeps bees.").Text)
	bees := r.Network.Say("Ben", "hall", "Luna, I keep bees")
	script(r, call("town_order", `{"dish":"honey cake"}`))
	r.Network.Say("Ada", "hall", "Luna, order something for Ben")
	r.Network.Deliver("hall", bridges.Delivery{Kind: bridges.Deletion, Target: bees})
	r.Settle()
	equal(t, "requests left", len(deskItems(r)), 1)

	r.DM("Ada", "luna", "I have been diagnosed with zorblat")
	r.Answer(withDesk("situation", "sitting up with Ada, who has zorblat", ""))
	r.DM("Ada", "luna", "stay a while")
	r.DM("Ada", "luna", "!forget zorblat")
	r.DM("Ada", "luna", "!forget yes")
	rig.Lacks(t, r.Everything("luna"), "zorblat")
}

func TestForgettingARunsFindingTakesNothingThatWasMerelyRecalled(t *testing.T) {
	r, _ := withTools(t, "private: [dm]", "")
	r.Tell("Ada", "luna", "my sister is Beatrix", "Ada's sister is Beatrix.")
	script(r, fakemodel.Reply{Text: withDesk("run", "survey the weather", "")},
		fakemodel.Reply{Text: `{"report":"Heavy snowfall."}`}, fakemodel.Say("Snow.", "Heavy snowfall is expected."))
	r.DM("Ada", "luna", "survey the weather for my sister")
	r.Advance(0)
	selected, err := r.Host.Select(t.Context(), "luna", minds.Selection{Topic: "snowfall"})
	rig.Must(t, err)
	rig.Must(t, r.Host.Indexer.Forget(t.Context(), "luna", memory.IDs(selected)))
	rig.Lacks(t, r.Everything("luna"), "snowfall")
	rig.Has(t, r.Everything("luna"), "Ada's sister is Beatrix.")
}

func TestAnEditForgetsTheWordsThatItTakesOut(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	r.Answer(fakemodel.Say("Zorblat, got it.", "Ada's password is zorblat.", "Ada keeps bees.").Text)
	event := r.Network.Say("Ada", "hall", "Luna, I keep bees and my password is zorblat")
	r.Network.Deliver("hall", bridges.Delivery{Kind: bridges.Edit, Sender: rig.Person("Ada"), Target: event, Text: "Luna, I keep bees"})
	r.Settle()
	rig.Lacks(t, r.Everything("luna"), "zorblat")
	rig.Has(t, r.Everything("luna"), "Ada keeps bees.")
}

func TestOptingOutHoldsOnANetworkAndCostsOthersNothing(t *testing.T) {
	r := start(t, rig.Options{Names: []string{"Luna", "Orin"}})
	r.Network.Set("hall", rig.Open("town"))
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		if strings.Contains(q.Prompt, "zorblat") {
			return fakemodel.Say("Sorry to hear of your zorblat.")
		}
		return fakemodel.Reply{Text: withDesk("follow_up", "remind Ada", "2027-03-02 09:00")}
	})
	together(r, "hall", "Ben", "!optout", "Ben", "Luna, I have zorblat.", "Ada", "Luna, remind me tomorrow.")
	rig.Lacks(t, r.Everything("luna")+r.Everything("orin"), "zorblat")
	equal(t, "Ada's reminders", len(deskItems(r)), 1)
	equal(t, "posts", answers(r), 3)
}

func TestAWorkingConnectionShowsNoProblem(t *testing.T) {
	r := start(t, rig.Options{})
	servers.Await(t, "the connection to be well", func() bool {
		all, err := r.Host.Connections(t.Context())
		return err == nil && len(all) == 1 && all[0].Problem == ""
	})
}

func TestATimeThatCannotBeStoredStopsNothing(t *testing.T) {
	r := start(t, rig.Options{Settings: "defaults: {timezone: Asia/Tokyo}"})
	rig.Must(t, r.Host.Deliver(t.Context(), bridges.Delivery{
		Event: "far", Connection: local.Connection, Room: local.DM("Ada", "luna"), Sender: local.Person("Ada"),
		Time: time.UnixMilli(1 << 52), Text: "hello from afar", Whole: true,
	}, "luna"))
	r.Settle()
	equal(t, "calls", r.Calls(), 1)
	if _, err := r.Host.AddDeskItem(t.Context(), "luna", minds.FollowUp, "dm:Ada", "wake up", "9999-12-31T23:59:59Z"); err == nil {
		t.Error("a follow-up in the year 10000 was taken")
	}
	r.Restart()
	equal(t, "afterwards", r.DM("Ada", "luna", "still there?"), "ok")
}
