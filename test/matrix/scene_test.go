//go:build servers

// Package matrix_test runs the built program on a real Synapse, with matrix-nio as the people.
package matrix_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/matrix/nio"
	"minds/test/matrix/relay"
	"minds/test/servers"
)

var appservice = fmt.Sprintf("appservice: {server_name: %s, token: %s}", servers.ServerName, rand.Text())

func TestOnSynapse(t *testing.T) {
	home := harness.NewHome(t, "Luna")
	home.Configure(fmt.Sprintf("matrix: [{homeserver: 'http://127.0.0.1', %s}]", appservice))
	registration := home.Run("", "matrix", "registration")
	driver := nio.Start(t)
	homeserver := servers.Synapse(t, []byte(registration))
	for _, scenario := range []struct {
		name string
		play func(*scene)
	}{
		{"AnswersOnceThroughCutsAndKills", answersOnceThroughCutsAndKills},
		{"RealModel", realModel},
		{"MainJobOnRedisAndWeaviate", mainJobOnRedisAndWeaviate},
		{"MainJob", mainJob},
		{"AToolServerFromARoom", aToolServerFromARoom},
		{"EncryptionOutlastsTheProcess", encryptionOutlastsTheProcess},
		{"ThreeMindsThroughTheAppservice", threeMindsThroughTheAppservice},
	} {
		t.Run(scenario.name, func(t *testing.T) {
			t.Parallel()
			scenario.play(newScene(t, homeserver, driver))
		})
	}
}

// scene is a home with two Minds, their accounts, and Ada, who may invite them.
type scene struct {
	*testing.T
	home       *harness.Home
	homeserver *servers.Homeserver
	driver     *nio.Driver
	relay      *relay.Relay
	ada        *nio.Person
	luna, orin string
	// connection is the matrix section of minds.yaml.
	connection string
}

func newScene(t *testing.T, homeserver *servers.Homeserver, driver *nio.Driver) *scene {
	s := &scene{T: t, home: harness.NewHome(t, "Luna", "Orin"), homeserver: homeserver, driver: driver, relay: relay.Start(t, homeserver.URL)}
	luna, orin := homeserver.Register(t, "luna"), homeserver.Register(t, "orin")
	s.ada, s.luna, s.orin = s.person("Ada"), luna.ID, orin.ID
	s.connect(fmt.Sprintf("accounts: {luna: {user: %q, password: %s}, orin: {user: %q, token: %s}}", luna.ID, luna.Password, orin.ID, orin.Token))
	s.home.Model.SetScript(parrot)
	return s
}

func (s *scene) connect(accounts string) {
	s.connection = fmt.Sprintf("matrix: [{homeserver: %q, inviters: [%q], %s}]\n", s.relay.URL, s.ada.ID, accounts)
	s.home.Configure(s.connection)
}

func (s *scene) person(name string) *nio.Person {
	return s.driver.LogIn(s, s.homeserver.URL, s.homeserver.Register(s, name))
}

// stop ends the host once it has nothing left to do.
func (s *scene) stop(host *harness.Host) {
	s.Helper()
	s.awaitIdle(host)
	host.Stop()
}

func (s *scene) awaitIdle(host *harness.Host) {
	s.Helper()
	type backlog struct{ Waiting, Unsent, Unindexed int }
	servers.Await(s, "the Minds to finish", func() bool {
		var status struct{ Minds []backlog }
		_, body, err := host.Request("GET", "/api/v1/status", nil)
		return err == nil && json.Unmarshal(body, &status) == nil && len(status.Minds) > 0 &&
			!slices.ContainsFunc(status.Minds, func(b backlog) bool { return b != backlog{} })
	})
}

// room has Ada make a room, and waits for those invited to join.
func (s *scene) room(r nio.Room) string {
	s.Helper()
	room := s.ada.Create(r)
	s.ada.AwaitMembers(room, r.Invite...)
	return room
}

// tag matches the mark that starts each question, by which its answer and its prompt are found.
var tag = regexp.MustCompile(`\[\w{8}\]`)

func newTag() string { return "[" + rand.Text()[:8] + "]" }

// fresh is the part of a prompt that is to be answered.
func fresh(r fakemodel.Request) string {
	_, text, _ := strings.Cut(r.Prompt, "# New, for you to answer")
	return text
}

var fact = regexp.MustCompile(`remember: ([^.]+\.)`)

// parrot answers with the tags that are new to it, and notes what it is asked to remember.
func parrot(r fakemodel.Request) fakemodel.Reply {
	var notes []string
	for _, match := range fact.FindAllStringSubmatch(fresh(r), -1) {
		notes = append(notes, match[1])
	}
	return fakemodel.Say("Heard "+strings.Join(tag.FindAllString(fresh(r), -1), " "), notes...)
}

// ask puts a question to a Mind, and returns the answer and the one prompt that it took.
func (s *scene) ask(person *nio.Person, room, mind, text string) (answer nio.Message, prompt string) {
	s.Helper()
	mark := newTag()
	person.Say(room, mark+" "+text, mind)
	answer = person.Await(room, mind, mark)
	calls := 0
	for _, request := range s.home.Model.Requests() {
		if strings.Contains(fresh(request), mark) {
			calls, prompt = calls+1, request.Prompt
		}
	}
	if calls != 1 {
		s.Errorf("%q took %d model calls", text, calls)
	}
	return answer, prompt
}

func (s *scene) holds(prompt, word string, want bool) {
	s.Helper()
	if strings.Contains(prompt, word) != want {
		s.Errorf("%q in the prompt: want %v\n%s", word, want, prompt)
	}
}
