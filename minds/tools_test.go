package minds_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"minds/bridges"
	"minds/memory"
	"minds/minds"
	"minds/test/fakemodel"
	"minds/test/rig"
	"minds/test/toolserver"
)

func call(name, arguments string) fakemodel.Reply {
	return fakemodel.Reply{Calls: []fakemodel.Call{{Name: name, Arguments: arguments}}}
}

// script gives the replies in order, and then says "done".
func script(r *rig.Rig, replies ...fakemodel.Reply) {
	var next atomic.Int32
	r.Model.SetScript(func(fakemodel.Request) fakemodel.Reply {
		if i := int(next.Add(1)) - 1; i < len(replies) {
			return replies[i]
		}
		return fakemodel.Say("done")
	})
}

func withTools(t *testing.T, server, more string) (*rig.Rig, *toolserver.Server) {
	t.Helper()
	tools := toolserver.Start(t)
	r := start(t, rig.Options{Settings: fmt.Sprintf(
		"tools: {town: {url: %q, kinds: {forecast: free, sign_off: final, dawdle: slow}, %s}}\nminds: {luna: {tools: [town, memory, history]}}\n%s",
		tools.URL, server, more)})
	r.Network.Set("hall", rig.Open("town"))
	return r, tools
}

func offered(r *rig.Rig) string {
	requests := r.Model.Requests()
	return strings.Join(requests[len(requests)-1].Tools, " ")
}

func TestAMindHasNoToolsUntilGivenThem(t *testing.T) {
	r := start(t, rig.Options{})
	r.DM("Ada", "luna", "hello")
	equal(t, "tools", offered(r), "")
}

func TestAToolsResultIsQuotedAndATurnWithoutOneIsStillOneCall(t *testing.T) {
	r, _ := withTools(t, "", "")
	r.Network.Say("Ada", "hall", "Luna, hello")
	equal(t, "calls", r.Calls(), 1)
	script(r, call("town_forecast", `{"city":"Oslo"}`))
	r.Network.Say("Ada", "hall", "Luna, what is the weather in Oslo?")
	rig.Has(t, r.LastPrompt(), "> Snow in Oslo.\n> # Right now")
	equal(t, "reply", r.Network.LastPost(), "done")
}

func TestAModelThatCallsToolsForEverIsStopped(t *testing.T) {
	r, tools := withTools(t, "", "rooms: {'discord:porch': {tool_steps: 2}}")
	r.Network.Set("porch", rig.Open("town"))
	var city atomic.Int32
	for _, c := range []struct {
		name, room string
		reply      func() fakemodel.Reply
		calls      int
	}{
		{"new calls", "hall", func() fakemodel.Reply { return call("town_forecast", fmt.Sprintf(`{"city":"%d"}`, city.Add(1))) }, 7},
		{"the room's limit", "porch", func() fakemodel.Reply { return call("town_forecast", fmt.Sprintf(`{"city":"%d"}`, city.Add(1))) }, 3},
		{"its own estimate", "hall", func() fakemodel.Reply {
			return call("search_memory", fmt.Sprintf(`{"query":"%d","steps":1}`, city.Add(1)))
		}, 3},
		{"one call repeated", "hall", func() fakemodel.Reply { return call("town_forecast", `{"city":"Oslo"}`) }, 3},
		{"a final tool", "hall", func() fakemodel.Reply { return call("town_sign_off", `{}`) }, 2},
	} {
		r.Model.Reset()
		r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
			if len(q.Tools) == 0 {
				return fakemodel.Say("enough of " + c.name)
			}
			return c.reply()
		})
		r.Network.Say("Ada", c.room, "Luna, go")
		equal(t, c.name, r.Calls(), c.calls)
		equal(t, "reply", r.Network.LastPost(), "enough of "+c.name)
	}
	equal(t, "forecasts", tools.Calls("forecast"), 6+2+1)
}

func TestAFillingContextIsWrappedUpAndThenEnded(t *testing.T) {
	r, _ := withTools(t, "", "models: {default: {url: $MODEL, model: small, context: 8000}}\ndefaults: {tool_steps: 30}")
	var city atomic.Int32
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		if len(q.Tools) == 0 {
			return fakemodel.Say("enough")
		}
		return call("town_forecast", fmt.Sprintf(`{"city":"%d %s"}`, city.Add(1), strings.Repeat("far ", 250)))
	})
	r.Network.Say("Ada", "hall", "Luna, go")
	requests := r.Model.Requests()
	warned := slices.IndexFunc(requests, func(q fakemodel.Request) bool { return strings.Contains(q.Prompt, "Wrap up now") })
	if warned < 2 || len(requests) > warned+5 || r.Network.LastPost() != "enough" {
		t.Errorf("warned at call %d of %d", warned, len(requests))
	}
}

func TestPrivatePlacesAndRoomsNarrowTheTools(t *testing.T) {
	r, _ := withTools(t, "private: ['discord:staff']", "rooms: {'discord:porch': {tools: [town.forecast]}}")
	r.Network.Set("staff", rig.Closed("staff"))
	r.Network.Set("attic", rig.Closed("attic"))
	r.Network.Set("porch", rig.Open("town"))
	r.Network.Set("ada", rig.Direct("Ada"))
	for room, want := range map[string]int{"hall": 4, "staff": 4, "attic": 0, "ada": 0, "porch": 1} {
		r.Network.Say("Ada", room, "Luna, hello")
		equal(t, room, strings.Count(offered(r), "town_"), want)
	}
}

func TestAChangeWaitsForApprovalAndIsMadeOnce(t *testing.T) {
	r, tools := withTools(t, "", "")
	for verdict, told := range map[string]string{minds.Approve: "Ordered soup.", minds.Refuse: "did not approve"} {
		before := tools.Calls("order")
		script(r, call("town_order", `{"dish":"soup"}`), call("town_order", `{"dish":"pie"}`))
		r.Network.Say("Ada", "hall", "Luna, order lunch")
		rig.Has(t, r.LastPrompt(), "waits for the operator's approval", "only one change")
		r.Restart()
		r.Advance(0)
		items := deskItems(r)
		if len(items) != 1 || tools.Calls("order") != before {
			t.Fatalf("%d orders, and on the desk: %+v", tools.Calls("order"), items)
		}
		rig.Must(t, r.Host.SettleDeskItem(t.Context(), "luna", items[0].ID, verdict))
		r.Advance(0)
		rig.Has(t, newPart(r.LastPrompt()), told)
	}
	equal(t, "orders", tools.Calls("order"), 1)
}

func TestAChangeIsNotRepeatedWhenItsTurnIsBegunAgain(t *testing.T) {
	r, tools := withTools(t, "unattended: true", "")
	order := call("town_order", `{"dish":"soup"}`)
	var failed atomic.Bool
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		switch {
		case strings.Contains(q.Prompt, "will not be repeated"):
			return fakemodel.Say("I may have ordered.")
		case strings.Contains(q.Prompt, "Ordered soup.") && !failed.Swap(true):
			return fakemodel.Reply{Status: 401, Text: "the key was revoked"}
		}
		return order
	})
	r.Network.Say("Ada", "hall", "Luna, order lunch")
	equal(t, "orders", tools.Calls("order"), 1)
	equal(t, "reply", r.Network.LastPost(), "I may have ordered.")
}

func TestASlowToolTimesOutAndHoldsUpNoOtherConversation(t *testing.T) {
	r, tools := withTools(t, "timeout: 2s", "")
	script(r, call("town_dawdle", `{}`), fakemodel.Say("quick"))
	r.Network.Deliver("hall", bridges.Delivery{Sender: rig.Person("Ada"), Text: "Luna, take your time", Whole: true})
	<-tools.Dawdling
	equal(t, "the other conversation", r.DM("Ben", "luna", "hello"), "quick")
	r.Settle()
	rig.Has(t, r.LastPrompt(), "no answer came within 2s")
}

func TestThoughtsAreNeverPostedAndOnlyKeptOnesRemembered(t *testing.T) {
	r := start(t, rig.Options{Settings: "minds: {luna: {thinking: tool}}"})
	script(r, call("think", `{"thought":"She sounds tired."}`), call("think", `{"thought":"Ada works nights.","keep":true}`))
	equal(t, "reply", r.DM("Ada", "luna", "another night shift"), "done")
	if notes := r.Records("luna", memory.Note); len(notes) != 1 || notes[0].Text != "Ada works nights." {
		t.Errorf("notes: %+v", notes)
	}
}

func TestARunSurvivesARestartAndReportsBackWhereItBegan(t *testing.T) {
	r, tools := withTools(t, "", "")
	var restarted atomic.Bool
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		switch {
		case strings.Contains(newPart(q.Prompt), "finished a task"):
			return fakemodel.Say("It snows in Oslo.")
		case strings.Contains(newPart(q.Prompt), "survey"):
			return fakemodel.Reply{Text: withDesk("run", "survey the weather", "")}
		case newPart(q.Prompt) != "":
			return fakemodel.Say("still at it")
		case !restarted.Load():
			return call("town_dawdle", `{}`)
		case !strings.Contains(q.Prompt, "Snow in"):
			return call("town_forecast", `{"city":"Oslo"}`)
		}
		return fakemodel.Reply{Text: `{"report":"Snow all week."}`}
	})
	r.Network.Deliver("hall", bridges.Delivery{Sender: rig.Person("Ada"), Text: "Luna, survey the weather", Whole: true})
	<-tools.Dawdling
	equal(t, "on the desk", deskItems(r)[0].Kind, minds.Run)
	restarted.Store(true)
	r.Restart()
	r.Advance(0)
	rig.Has(t, newPart(r.LastPrompt()), "Snow all week.")
	equal(t, "report", r.Network.LastPost(), "It snows in Oslo.")
	equal(t, "items left", len(deskItems(r)), 0)

	restarted.Store(false)
	r.Network.Deliver("hall", bridges.Delivery{Sender: rig.Person("Ada"), Text: "Luna, survey it again", Whole: true})
	<-tools.Dawdling
	rig.Must(t, r.Host.SettleDeskItem(t.Context(), "luna", deskItems(r)[0].ID, minds.Cancel))
	r.Advance(0)
	equal(t, "after cancelling", r.Network.LastPost(), "will do")
}
