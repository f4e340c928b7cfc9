//go:build servers

package matrix_test

import (
	"fmt"
	"strings"

	"minds/test/fakemodel"
	"minds/test/matrix/nio"
	"minds/test/toolserver"
)

func aToolServerFromARoom(s *scene) {
	tools := toolserver.Start(s.T)
	s.home.Configure(s.connection + fmt.Sprintf("\ntools: {town: {url: %q, kinds: {forecast: free}}}\nminds: {luna: {tools: [town]}}", tools.URL))
	s.home.Model.SetScript(func(r fakemodel.Request) fakemodel.Reply {
		if _, weather, ok := strings.Cut(r.Prompt, "> Snow in "); ok {
			return fakemodel.Say("It snows in " + weather[:len("Oslo")])
		}
		return fakemodel.Reply{Calls: []fakemodel.Call{{Name: "town_forecast", Arguments: `{"city":"Oslo"}`}}}
	})
	host := s.home.Serve()
	lobby := s.room(nio.Room{Name: "Lobby", Public: true, Invite: []string{s.luna}})
	s.ada.Say(lobby, "Luna, how is the weather in Oslo?", s.luna)
	s.ada.Await(lobby, s.luna, "It snows in Oslo")
	s.stop(host)
	if calls := tools.Calls("forecast"); calls != 1 {
		s.Errorf("the tool was called %d times", calls)
	}
}
