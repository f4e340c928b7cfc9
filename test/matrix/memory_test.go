//go:build servers

package matrix_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"minds/test/matrix/nio"
	"minds/test/matrix/relay"
	"minds/test/servers"
)

func mainJob(s *scene) {
	host, ben := s.home.Serve(), s.person("Ben")
	both := []string{s.luna, s.orin}
	lobby, garden := s.room(nio.Room{Name: "Lobby", Public: true, Invite: both}), s.room(nio.Room{Name: "Garden", Public: true, Invite: both})
	ben.Join(garden)
	dm := nio.Room{Direct: true, Invite: []string{s.luna}}
	s.ask(s.ada, lobby, s.luna, "Luna, remember: the ferry is called Marigold.")
	s.ask(s.ada, s.ada.Create(dm), s.luna, "Please remember: Ada's birthday is in Thermidor.")
	s.stop(host)

	host = s.home.Serve()
	const question = "What is the ferry called, and when is Ada's birthday?"
	_, prompt := s.ask(s.ada, s.ada.Create(dm), s.luna, question) // another DM, so this is recall and not the transcript
	s.holds(prompt, "Thermidor", true)
	s.holds(prompt, "Marigold", true)
	s.home.Model.Reset()
	for _, c := range []struct {
		person     *nio.Person
		room, mind string
	}{
		{ben, garden, s.luna},
		{s.ada, garden, s.luna},
		{s.ada, garden, s.orin}, // who overheard it
		{ben, ben.Create(dm), s.luna},
		{s.ada, s.ada.Create(nio.Room{Name: "Two of us", Invite: []string{s.luna}}), s.luna},
		{s.ada, s.ada.Create(nio.Room{Direct: true, Invite: []string{s.orin}}), s.orin},
	} {
		_, prompt := s.ask(c.person, c.room, c.mind, question)
		s.holds(prompt, "Marigold", true)
	}
	s.stop(host)
	for _, request := range s.home.Model.Requests() {
		s.holds(request.Prompt, "Thermidor", false)
	}
	if luna, orin := s.ada.Messages(lobby, s.luna), s.ada.Messages(lobby, s.orin); len(luna) != 1 || len(orin) != 0 {
		s.Errorf("in the lobby, Luna said %v and Orin said %v", luna, orin)
	}
}

func asJSON(v any) string {
	encoded, _ := json.Marshal(v)
	return string(encoded)
}

func mainJobOnRedisAndWeaviate(s *scene) {
	s.home.Configure(s.connection + fmt.Sprintf("redis: {url: %q}\nweaviate: %s", servers.Redis(s).URL, asJSON(servers.SharedWeaviate(s))))
	mainJob(s)
}

// realModel reads the prompts on their way to the model, and makes no claim about the wit of its answers.
func realModel(s *scene) {
	model := servers.LLM(s)
	prompts := make(chan string, 100)
	tap := relay.Start(s, model.URL)
	tap.Intercept(func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		prompts <- string(relay.Keep(r))
		upstream.ServeHTTP(w, r)
	})
	model.URL = tap.URL
	s.home.Configure(s.connection + "models: {default: " + asJSON(model) + "}")

	// talk starts the host and a public room, and returns the first prompt. A model may choose silence, so it asks up to three times.
	talk := func(text string) (prompt string) {
		host := s.home.Serve()
		defer s.stop(host)
		room := s.room(nio.Room{Public: true, Invite: []string{s.luna, s.orin}})
		for range 3 {
			s.ada.Say(room, text, s.luna)
			servers.Await(s, "a model call", func() bool { return len(prompts) > 0 })
			for s.awaitIdle(host); len(prompts) > 0; {
				prompt = cmp.Or(prompt, <-prompts)
			}
			if answers := s.ada.Messages(room, s.luna); len(answers) > 0 {
				if s.Logf("%s\n%s", text, answers[0].Body); answers[0].Notice || strings.Contains(answers[0].Body, `"say"`) {
					s.Errorf("the reply was not parsed: %+v", answers[0])
				}
				return prompt
			}
		}
		s.Errorf("%q got no answer", text)
		return prompt
	}
	talk("Luna, our ferry is called Marigold. Do you like that name?")
	s.holds(talk("Luna, what is our ferry called?"), "Marigold", true)
}
