package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"minds/bridges"
	"minds/bridges/local"
	"minds/desk"
	"minds/memory"
	"minds/minds"
	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/rig"
	"minds/test/servers"
	"minds/test/toolserver"
)

// speakYesterday leaves a day-old line in the lobby, through a host of the test's own, as the binary's clock cannot be set.
func speakYesterday(t *testing.T, h *harness.Home) {
	then := time.Now().Add(-24 * time.Hour)
	r := rig.New(t, rig.Options{
		Stores: func(t testing.TB, _ string) (desk.Store, memory.Store) { return rig.Embedded(t, h.Dir) },
		Wire:   func(host *minds.Host) { host.Now = func() time.Time { return then } },
	})
	defer r.Stop()
	_, err := r.Host.Post(t.Context(), bridges.Delivery{
		Event: "1", Connection: local.Connection, Room: local.Room("lobby", []string{"luna"}), Sender: local.Person("Ada"), Time: then, Text: "Good night.", Whole: true,
	})
	rig.Must(t, err)
}

// busyMind does as it is asked, and repeats whatever the host tells it.
func busyMind(q fakemodel.Request) fakemodel.Reply {
	_, fresh, _ := strings.Cut(q.Prompt, "\n# New, for you to answer\n")
	change := func(kind, text, when string) fakemodel.Reply {
		return fakemodel.Reply{Text: fmt.Sprintf(`{"say":"Will do.","remember":[],"desk":[{"kind":%q,"text":%q,"when":%q}]}`, kind, text, when)}
	}
	switch {
	case strings.Contains(q.Prompt, "# Planning your day"):
		return fakemodel.Reply{Text: `{"steps":[{"at":"00:00","doing":"polishing the lens"}]}`}
	case strings.Contains(q.Prompt, "Your task:"):
		return fakemodel.Reply{Text: `{"report":"Nine inns."}`}
	case strings.Contains(fresh, "Nobody has spoken"):
		return fakemodel.Say(strings.Join(strings.Fields(fresh), " "))
	case strings.Contains(fresh, "remind"):
		return change("follow_up", "the kettle", time.Now().Format(time.DateTime))
	case strings.Contains(fresh, "survey"):
		return change("run", "Count the inns.", "")
	case strings.Contains(fresh, "soup") && !strings.Contains(fresh, "Not done yet"):
		return fakemodel.Reply{Calls: []fakemodel.Call{{Name: "town_order", Arguments: `{"dish":"soup"}`}}}
	}
	return fakemodel.Say("ok")
}

func TestAMindsOwnAffairs(t *testing.T) {
	t.Parallel()
	h, town := harness.NewHome(t, "Luna"), toolserver.Start(t)
	speakYesterday(t, h)
	h.Model.SetScript(busyMind)
	h.Configure(fmt.Sprintf(`tools: {town: {url: %q}}
defaults: {quiet_hours: "00:00-00:00"}
minds: {luna: {tools: [town], plan: "local:lobby"}}
rooms: {"local:lobby": {initiative: true}}`, town.URL))
	host := h.Serve()
	lobby := func() string {
		_, body, _ := host.Request(http.MethodGet, "/api/v1/messages?room=lobby", nil)
		return string(body)
	}
	hear := func(text string) {
		t.Helper()
		servers.Await(t, text, func() bool { return strings.Contains(lobby(), text) })
	}
	say := func(text string) { h.Run("Luna, "+text+"\n", "chat", "--room", "lobby", "--as", "Ada") }

	hear("Nobody has spoken for hours")
	servers.Await(t, "the plan", func() bool { return strings.Contains(h.Run("", "usage", "luna"), "plan") })
	say("what are you doing?")
	contains(t, lastPrompt(h), "polishing the lens")
	say("remind me")
	hear("the kettle")
	say("survey the town")
	hear("Nine inns.")

	// A request outlasts the host, and its approval waits for the next.
	say("order soup")
	host.Stop()
	request := regexp.MustCompile(`(\w+) +approval .*town_order.*soup`).FindStringSubmatch(h.Run("", "desk", "luna"))
	if request == nil || town.Calls("order") != 0 {
		t.Fatalf("%d orders before any approval, and on the desk: %q", town.Calls("order"), request)
	}
	h.Run("", "desk", "approve", "luna", request[1])
	contains(t, h.Run("", "desk", "luna"), "approved")
	host = h.Serve()
	hear("Ordered soup.")
	if left := h.Run("", "desk", "luna", "--json"); left != "[]\n" || town.Calls("order") != 1 || strings.Count(lobby(), "the kettle") != 1 {
		t.Errorf("%d orders, on the desk: %s\nin the lobby: %s", town.Calls("order"), left, lobby())
	}
}
