package minds_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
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
)

func folderBytes(t *testing.T, dir string) string {
	t.Helper()
	var all strings.Builder
	rig.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, _ := os.ReadFile(path)
		all.Write(content)
		return nil
	}))
	return strings.ToLower(all.String())
}

func TestARoomThatWidensStartsAfresh(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("den", rig.Direct("Ada"))
	r.Network.Say("Ada", "den", "the word is zorblat")
	r.Network.Set("den", rig.Closed("den"))
	r.Network.Say("Ben", "den", "Luna, what is the word? Mine is quennel")
	rig.Lacks(t, r.LastPrompt(), "zorblat")
	r.Network.Set("den", rig.Open("town"))
	r.Network.Say("Cy", "den", "Luna, what is the word?")
	rig.Lacks(t, r.LastPrompt(), "zorblat", "quennel")

	carried, err := r.Host.Carry(t.Context(), "luna", "discord:den", "")
	rig.Must(t, err)
	equal(t, "records carried", carried, 2)
	r.Network.Say("Cy", "den", "Luna, what was Ben's word?")
	rig.Has(t, r.LastPrompt(), "quennel")
	rig.Lacks(t, r.LastPrompt(), "zorblat")
}

func TestAReplyIsWithheldIfTheRoomWidensBeforeItIsSent(t *testing.T) {
	r := start(t, rig.Options{})
	entered, release := hold(r, "zorblat", fakemodel.Say("zorblat, got it"))
	r.Network.Set("den", rig.Direct("Ada"))
	r.Network.Deliver("den", bridges.Delivery{Sender: rig.Person("Ada"), Text: "the word is zorblat", Whole: true})
	<-entered
	r.Network.SetQuietly("den", rig.Closed("den"))
	release()
	r.Settle()
	equal(t, "posts", len(r.Network.Posts()), 0)
}

func TestMessagesCaughtUpOnTakeTheNarrowerAudience(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("den", rig.Closed("den"))
	r.Network.SetQuietly("den", rig.Open("town"))
	r.Network.Deliver("den", bridges.Delivery{Sender: rig.Person("Ada"), Text: "Ben, the word is zorblat", Late: true})
	r.Network.Set("den", rig.Open("town"))
	r.Network.Say("Cy", "den", "Luna, what is the word?")
	rig.Lacks(t, r.LastPrompt(), "zorblat")
}

func TestOpenTalkReachesOnlyCurrentMembersDMs(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	r.Network.Say("Ben", "hall", "Cy, the festival is at Zorblat Farm")
	r.Network.Set("ada", rig.Direct("Ada", "town"))
	r.Network.Say("Ada", "ada", "where is the festival?")
	rig.Has(t, r.LastPrompt(), "Zorblat Farm")
	r.Network.Set("ada", rig.Direct("Ada"))
	r.Network.Say("Ada", "ada", "where is the festival, again?")
	rig.Lacks(t, r.LastPrompt(), "Zorblat")
}

func TestACircleSharesMemoryAcrossNetworks(t *testing.T) {
	r := start(t, rig.Options{Settings: "circles: {team: ['discord:staff', local]}"})
	r.Network.Set("staff", rig.Closed("staff"))
	r.Network.Set("other", rig.Closed("other"))
	r.Network.Say("Ben", "staff", "Cy, the launch is called Zorblat")
	r.Say("Ada", "hall", "Luna, what is the launch called?")
	rig.Has(t, r.LastPrompt(), "Zorblat")
	r.Network.Say("Ada", "other", "Luna, what is the launch called?")
	rig.Lacks(t, r.LastPrompt(), "Zorblat")
}

func TestAnEditChangesTheTranscriptAndStartsNoTurn(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	event := r.Network.Say("Ada", "hall", "Luna, we meet on Tuesday")
	r.Network.Deliver("hall", bridges.Delivery{Kind: bridges.Edit, Sender: rig.Person("Ada"), Target: event, Text: "Luna, we meet on Thursday"})
	r.Network.Deliver("hall", bridges.Delivery{Kind: bridges.Edit, Sender: rig.Person("Eve"), Target: event, Text: "forged"})
	r.Network.Set("hall", rig.Closed("hall", "town"))
	r.Network.Deliver("hall", bridges.Delivery{Kind: bridges.Edit, Sender: rig.Person("Ada"), Target: event, Text: "typed in private"})
	r.Network.Say("Ada", "hall", "Luna, got that?")
	equal(t, "calls", r.Calls(), 2)
	rig.Has(t, r.LastPrompt(), "Thursday")
	rig.Lacks(t, r.LastPrompt(), "Tuesday", "forged", "typed in private")
	rig.Has(t, r.Records("luna", memory.Line)[0].Text, "Thursday")
}

func TestADeletionTakesWhatRestsOnItAlone(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	r.Answer(fakemodel.Say("A fine name.", "Ada's dog is called Zorblat.", "Ada keeps bees.").Text)
	event := r.Network.Say("Ada", "hall", "Luna, my dog is called Zorblat and I keep bees")
	r.Answer(fakemodel.Say("So you said.", "Ada keeps bees.").Text)
	r.Network.Say("Ada", "hall", "Luna, I keep bees, you know")
	r.Answer(fakemodel.Say("How is Zorblat?", "Ben's dog is called Rex.").Text)
	r.Network.Say("Ben", "hall", "Luna, meet my pup Rex")

	r.Network.Deliver("hall", bridges.Delivery{Kind: bridges.Deletion, Target: event})
	r.Settle()
	held := r.Everything("luna")
	rig.Lacks(t, held, "Zorblat", "A fine name")
	rig.Has(t, held, "Ada keeps bees.", "Ben's dog is called Rex.", "So you said.")
}

func TestForgettingAsksFirstAndLeavesNoBytes(t *testing.T) {
	r := start(t, rig.Options{})
	r.Answer(`{"say":"Zorblat it is.","remember":[{"text":"Ada's safe word is zorblat.","salience":9}],"topic":"zorblat",
		"desk":[{"kind":"follow_up","text":"ask about zorblat","when":"2027-04-01 10:00"},{"kind":"situation","text":"musing on zorblat"}]}`)
	r.DM("Ada", "luna", "my safe word is zorblat")
	r.Tell("Ada", "luna", "I also play the cello", "Ada plays the cello.")
	r.DM("Ada", "luna", "!share all")
	r.Answer(fakemodel.Say("She said zorblat.", "Ben heard of zorblat.").Text)
	r.Say("Ben", "hall", "Luna, what is Ada's safe word?")
	r.Answer(fakemodel.Say("ok").Text)
	rig.Has(t, r.DM("Ada", "luna", "!memories"), "safe word is zorblat", "cello")

	rig.Has(t, r.DM("Ada", "luna", "!forget zorblat"), "!forget yes")
	rig.Has(t, r.Everything("luna"), "zorblat")
	rig.Has(t, r.DM("Ada", "luna", "!forget yes"), "gone")
	rig.Lacks(t, r.Everything("luna"), "zorblat")
	if strings.Contains(folderBytes(t, filepath.Join(r.Home, "data")), "zorblat") {
		t.Error("the word is still in the data folder")
	}
	rig.Has(t, r.DM("Ada", "luna", "!memories"), "cello")
	rig.Has(t, r.DM("Ada", "luna", "!forget yes"), "nothing to confirm")
}

func TestForgettingOneNoteTakesItsLineAndForgettingEverythingSparesOthers(t *testing.T) {
	r := start(t, rig.Options{})
	r.Tell("Ada", "luna", "I work at Zorblat", "Ada works at Zorblat.")
	r.Tell("Ben", "luna", "Ada once called me quennel", "Ada called Ben quennel.")
	r.Say("Ada", "hall", "Luna, I like marzipan")
	listing := r.DM("Ada", "luna", "!memories")
	rig.Lacks(t, listing, "quennel")
	r.DM("Ada", "luna", "!forget "+regexp.MustCompile("- `(\\w+)`").FindStringSubmatch(listing)[1])
	r.DM("Ada", "luna", "!forget yes")
	rig.Lacks(t, r.Everything("luna"), "Zorblat")
	rig.Has(t, r.Everything("luna"), "marzipan")

	r.DM("Ada", "luna", "!forget everything")
	r.DM("Ada", "luna", "!forget yes")
	rig.Lacks(t, r.Everything("luna"), "marzipan")
	rig.Has(t, r.Everything("luna"), "Ada called Ben quennel.")
}

func TestATurnInFlightCannotBringForgottenWordsBack(t *testing.T) {
	r := start(t, rig.Options{})
	r.Answer(fakemodel.Say("ok", "The password is zorblat.").Text)
	r.Say("Ada", "hall", "Luna, the password is zorblat")
	entered, release := hold(r, "zorblat", fakemodel.Say("It is zorblat.", "Ben now knows zorblat."))
	answered := make(chan string)
	go func() { answered <- r.Say("Ben", "porch", "Luna, what is the password?") }()
	<-entered
	selected, err := r.Host.Select(t.Context(), "luna", minds.Selection{Topic: "zorblat"})
	rig.Must(t, err)
	rig.Must(t, r.Host.Indexer.Forget(context.Background(), "luna", memory.IDs(selected)))
	release()
	equal(t, "the reply, made again", <-answered, "ok")
	rig.Lacks(t, r.Everything("luna"), "zorblat")
}

func TestSharedLoreIsRecalledInPublicAndCanBeTakenBack(t *testing.T) {
	r := start(t, rig.Options{})
	r.Tell("Ada", "luna", "between us, mumblewort: my world's capital is Zorblat", "The capital of Ada's world is Zorblat.")
	r.Say("Ben", "hall", "Luna, what is the capital of Ada's world?")
	rig.Lacks(t, r.LastPrompt(), "Zorblat")

	rig.Has(t, r.Say("Ada", "hall", "!share all"), "private chat")
	rig.Has(t, r.DM("Ada", "luna", "!share all"), "1 note")
	r.Tell("Ada", "luna", "and its river, mumblewort, is the Quennel", "The river of Ada's world is the Quennel.")
	r.Answer(fakemodel.Say("Zorblat, on the Quennel.", "Ben asked about Zorblat.").Text)
	r.Say("Ben", "hall", "Luna, what are the capital and the river of Ada's world?")
	rig.Has(t, r.LastPrompt(), "Zorblat", "Quennel")
	rig.Lacks(t, r.LastPrompt(), "mumblewort")

	r.Answer(fakemodel.Say("ok").Text)
	rig.Has(t, r.DM("Ada", "luna", "!unshare all"), "2 shared notes")
	r.Tell("Ada", "luna", "its king is Vexley", "The king of Ada's world is Vexley.")
	r.Say("Ben", "hall", "Luna, tell me of the capital, river and king of Ada's world")
	rig.Lacks(t, r.LastPrompt(), "Zorblat", "Quennel", "Vexley")
	rig.Has(t, r.DM("Ada", "luna", "!memories"), "Zorblat", "Quennel")
}

func TestSharingAsksWhichCommunity(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("a", rig.Open("alpha"))
	r.Network.Set("b", rig.Open("beta"))
	r.Network.Set("ada", rig.Direct("Ada", "alpha", "beta"))
	r.Answer(fakemodel.Say("ok", "Ada's capital is Zorblat.").Text)
	r.Network.Say("Ada", "ada", "my capital is Zorblat")
	r.Answer(fakemodel.Say("ok").Text)
	r.Network.Say("Ada", "ada", "!share all")
	rig.Has(t, r.Network.LastPost(), "!share all 1", "!share all 2")
	r.Network.Say("Ada", "ada", "!share all 2")
	r.Network.Say("Ben", "a", "Luna, what is Ada's capital?")
	rig.Lacks(t, r.LastPrompt(), "Zorblat")
	r.Network.Say("Ben", "b", "Luna, what is Ada's capital?")
	rig.Has(t, r.LastPrompt(), "Zorblat")
}

func TestPrivateAnswersToCommandsInARoomAreForTheSenderAlone(t *testing.T) {
	r := start(t, rig.Options{})
	r.Network.Set("hall", rig.Open("town"))
	for _, command := range []string{"!memories", "!forget everything", "!link", "!optout"} {
		r.Network.Say("Ada", "hall", command)
	}
	for _, post := range r.Network.Posts() {
		equal(t, post.Text, post.Reply.OnlyFor, "discord:Ada")
	}
	equal(t, "posts", len(r.Network.Posts()), 4)
	equal(t, "calls", r.Calls(), 0)
}

func TestSomeoneWhoOptsOutIsAnsweredAndNothingIsKept(t *testing.T) {
	r := start(t, rig.Options{Names: []string{"Luna", "Orin"}})
	r.DM("Ada", "luna", "!optout")
	r.Answer(fakemodel.Say("Zorblat, is it?", "Ada said zorblat.").Text)
	equal(t, "in a DM", r.DM("Ada", "luna", "the word is zorblat"), "Zorblat, is it?")
	equal(t, "in a room", r.Say("Ada", "hall", "Orin, the word is zorblat"), "Zorblat, is it?")
	r.Settle()
	rig.Lacks(t, r.Everything("luna")+r.Everything("orin"), "zorblat")
	r.DM("Ada", "orin", "!optin")
	r.DM("Ada", "luna", "the word is zorblat")
	rig.Has(t, r.Everything("luna"), "Ada said zorblat.")
}

func TestLinkedIdentitiesShareTheirDMsAndANameGainsNothing(t *testing.T) {
	r := start(t, rig.Options{})
	code := func() string {
		return regexp.MustCompile(`!link (\w+)`).FindStringSubmatch(r.DM("Ada", "luna", "!link"))[1]
	}
	asks := func(from string) string {
		r.Network.Say(from, from, "what is my word?")
		return r.LastPrompt()
	}
	r.Tell("Ada", "luna", "my word is zorblat", "Ada's word is zorblat.")
	r.Network.Set("hall", rig.Open("town"))
	r.Network.Set("Ada", rig.Direct("Ada"))
	r.Network.Set("Eve", rig.Direct("Eve"))
	rig.Lacks(t, asks("Ada"), "zorblat")

	exposed := code()
	r.Network.Say("Ada", "hall", "!link "+exposed)
	r.Network.Say("Eve", "Eve", "!link "+exposed)
	old := code()
	r.Advance(11 * time.Minute)
	r.Network.Say("Eve", "Eve", "!link "+old)
	good := code()
	r.Network.Say("Ada", "Ada", "!link "+good)
	r.Network.Say("Eve", "Eve", "!link "+good)
	rig.Lacks(t, asks("Eve"), "zorblat")
	rig.Has(t, asks("Ada"), "zorblat")

	r.Post(local.DM("Ada", "luna"), "Ada", "!unlink")
	rig.Lacks(t, asks("Ada"), "zorblat")
}
