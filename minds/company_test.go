package minds_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"minds/bridges"
	"minds/persona/starter"
	"minds/test/fakemodel"
	"minds/test/rig"
)

const pleasant = "happy"

func examplePersona(t *testing.T, id string) string {
	t.Helper()
	home := t.TempDir()
	_, err := starter.Write(home)
	rig.Must(t, err)
	text, err := os.ReadFile(filepath.Join(home, "personas", id, "persona.yaml"))
	rig.Must(t, err)
	return string(text)
}

// speaker is the name of the Mind that a request is for.
func speaker(q fakemodel.Request) string {
	return strings.Trim(strings.Fields(strings.TrimPrefix(q.Messages[0].Text, "You are "))[0], ".,")
}

func TestMindsThatNameEachOtherStopUntilAPersonSpeaks(t *testing.T) {
	r := start(t, rig.Options{Names: []string{"Luna", "Orin"}})
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		if speaker(q) == "Luna" {
			return fakemodel.Say("Orin, what do you think?")
		}
		return fakemodel.Say("Luna, what do you think?")
	})
	for range 2 {
		r.Model.Reset()
		said := r.Say("Ada", "hall", "Luna, begin")
		r.Settle()
		if turns := r.Calls(); turns < 2 || turns > 6 || turns != strings.Count(said, "?") {
			t.Errorf("%d turns gave:\n%s", turns, said)
		}
	}
}

func TestAnotherBotCannotKeepAMindTalkingHoweverSlowly(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	for range 20 {
		r.Network.Deliver("hall", bridges.Delivery{Sender: bridges.Person{ID: "discord:bot", Name: "Echo", Bot: true}, Text: "Luna, and then?", Whole: true})
		r.Advance(time.Minute)
	}
	if calls := r.Calls(); calls == 0 || calls > 3 {
		t.Errorf("%d calls", calls)
	}
}

func TestFragmentsSettleIntoOneTurn(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	for _, fragment := range []string{"Luna", "I was thinking", "about the trip"} {
		r.Network.Deliver("hall", bridges.Delivery{Sender: rig.Person("Ada"), Text: fragment})
	}
	r.Settle()
	equal(t, "calls", r.Calls(), 1)
	rig.Has(t, newPart(r.LastPrompt()), "> Luna\n", "> I was thinking", "> about the trip")
}

func TestMindsAddressedTogetherAnswerInTurn(t *testing.T) {
	r := start(t, rig.Options{Names: []string{"Luna", "Orin"}})
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		return fakemodel.Say(map[string]string{"Luna": "Tea.", "Orin": "Coffee."}[speaker(q)])
	})
	equal(t, "answers", r.Say("Ada", "hall", "Orin and Luna, what do you drink?"), "Coffee.\nTea.")
	rig.Has(t, newPart(r.LastPrompt()), "Orin:\n> Coffee.")
}

func TestAMindWhoStaysSilentDoesNotHoldUpTheNext(t *testing.T) {
	r := start(t, rig.Options{Names: []string{"Luna", "Orin"}})
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		if speaker(q) == "Orin" {
			return fakemodel.Reply{Text: `{"say":"","remember":[],"react":"👍"}`}
		}
		return fakemodel.Say("Tea.")
	})
	r.Network.Set("hall", rig.Open("town"))
	event := r.Network.Say("Ada", "hall", "Orin and Luna, what do you drink?")
	posts := r.Network.Posts()
	if len(posts) != 2 {
		t.Fatalf("posts: %+v", posts)
	}
	equal(t, "together", posts[0].Reply.Reaction+posts[1].Reply.Reaction+posts[0].Text+posts[1].Text, "👍Tea.")
	equal(t, "what they answer", posts[0].Reply.Answers, event)
}

func TestOnlyTheMindAddressedAnswersAndTheExchangeGoesOn(t *testing.T) {
	r := start(t, rig.Options{Names: []string{"Luna", "Orin"}})
	r.Model.SetScript(func(q fakemodel.Request) fakemodel.Reply {
		return fakemodel.Say("This is " + strings.ToUpper(speaker(q)[:1]) + ". And you?")
	})
	equal(t, "first", r.Say("Ada", "hall", "Luna, what do you make of Orin's idea?"), "This is L. And you?")
	equal(t, "untagged", r.Say("Ada", "hall", "I rather like it"), "This is L. And you?")
}

func TestAFloodNeitherStarvesOthersNorRunsUpCalls(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	for i := range 400 {
		r.Network.Deliver("hall", bridges.Delivery{Sender: rig.Person("Mallory"), Text: fmt.Sprintf("Luna, spam %d!", i)})
		if i == 200 {
			r.Network.Deliver("hall", bridges.Delivery{Sender: rig.Person("Ada"), Text: "Luna, my honest question?"})
		}
	}
	r.Settle()
	answered := 0
	for _, q := range r.Model.Requests() {
		answered += strings.Count(newPart(q.Prompt), "honest question")
	}
	equal(t, "turns that answer Ada", answered, 1)
	if r.Calls() > 12 {
		t.Errorf("%d calls", r.Calls())
	}
}

func TestBacklogIsContextOnly(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	r.Network.Deliver("hall", bridges.Delivery{Sender: rig.Person("Ben"), Text: "Luna, an old question?", ContextOnly: true})
	r.Network.Deliver("hall", bridges.Delivery{Sender: rig.Person("Ben"), Text: "!help", ContextOnly: true})
	r.Network.Say("Ada", "hall", "Luna, hello")
	equal(t, "posts", len(r.Network.Posts()), 1)
	rig.Has(t, r.LastPrompt(), "an old question")
	rig.Lacks(t, newPart(r.LastPrompt()), "an old question")
}

func TestReactionsToAMindAreRead(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	r.Network.Say("Ada", "hall", "Luna, a joke please")
	r.Network.Deliver("hall", bridges.Delivery{Kind: bridges.Reaction, Sender: rig.Person("Ben"), Text: "😂", Target: r.Network.Posts()[0].Event})
	r.Network.Say("Ada", "hall", "Luna, another")
	equal(t, "calls", r.Calls(), 2)
	rig.Has(t, r.LastPrompt(), "Ben, reacting to what you said:\n> 😂")
}

func TestOperatorsPauseMindsAndSetModes(t *testing.T) {
	r := start(t, rig.Options{Names: []string{"Luna", "Orin"}, Settings: "operators: ['local:Op']"})
	rig.Has(t, r.Say("Ada", "hall", "!pause Luna"), "Only an operator")
	rig.Has(t, r.Say("Op", "hall", "!pause Luna"), "paused")
	equal(t, "while paused", r.Say("Ada", "hall", "Luna, hello"), "")
	equal(t, "the other Mind", r.Say("Ada", "hall", "Orin, hello"), "ok")
	r.Say("Op", "hall", "!resume luna")
	equal(t, "after resuming", r.Say("Ada", "hall", "Luna, hello"), "ok")
	r.Say("Op", "hall", "!mode Listen")
	equal(t, "while listening", r.Say("Ada", "hall", "Luna, hello"), "")
	equal(t, "in another room", r.Say("Ada", "porch", "Luna, hello"), "ok")
	r.Say("Op", "hall", "!mode default")
	equal(t, "by default", r.Say("Ada", "hall", "Luna, hello"), "ok")
	equal(t, "answers to !help", strings.Count(r.Say("Ada", "hall", "!help"), "!memories"), 1)
}
