package discord_test

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	fake "minds/test/fakediscord"
	"minds/test/fakemodel"
	"minds/test/servers"
)

func picture(t *testing.T) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestSeveralPersonasShareOneToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.home.Write("personas/luna/avatar.png", string(picture(t)))
	w.Say(w.general, w.ada, "Luna, this is from last year")
	w.serve()

	luna := w.ask(w.general, "Luna, hello")
	w.expect(luna.Prompt, true, "from last year")
	orin := w.ask(w.general, "Orin, hello")
	w.expect(orin.Prompt, true, luna.answer.Content)
	reply := w.ask(w.general, "and why?", fake.ReplyingTo(luna.answer))
	if luna.answer.Name != "Luna" || orin.answer.Name != "Orin" || reply.answer.Name != "Luna" {
		t.Errorf("answered by %s, %s and %s", luna.answer.Name, orin.answer.Name, reply.answer.Name)
	}
	if luna.answer.Avatar == "" || orin.answer.Avatar != "" {
		t.Error("only Luna has a picture")
	}
	if calls := len(w.home.Model.Requests()); calls != 3 {
		t.Errorf("%d model calls for three questions", calls)
	}
	w.ask(w.AddThread(w.general, "a thread"), "Orin, in here")
}

func TestPrivateTalkReachesNoOtherPrompt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	dm := w.OpenDM(w.ada, w.bot)
	staff := w.AddChannel(w.guild, fake.Text, "staff", nil, fake.Overwrite{ID: w.AddUser("Ben").ID, Deny: fake.View})
	w.home.Model.SetScript(func(r fakemodel.Request) fakemodel.Reply {
		if newest(r) == "q001" {
			return fakemodel.Say("a001", "Ada's birthday is on Midsummer")
		}
		return fakemodel.Say(answerTo(newest(r)))
	})
	w.serve()

	w.Say(dm, w.ada, "my birthday is on Midsummer "+w.nextQuestion())
	w.awaitMessage(dm, "!mind NAME")
	w.Say(dm, w.ada, "!mind luna")
	w.awaitMessage(dm, "**Luna:** a001")
	w.ask(staff, "Luna, the birthday party is at Foxhollow")
	w.ask(w.AddThread(w.general, "private", w.ada, w.bot), "Luna, the birthday gift is a telescope")

	w.expect(w.ask(w.general, "Luna, what about my birthday?").Prompt, false, "Midsummer", "Foxhollow", "telescope")
	w.expect(w.ask(dm, "when is my birthday?").Prompt, true, "Midsummer")
	w.Say(dm, w.ada, "!mind orin")
	w.expect(w.ask(dm, "when is my birthday?").Prompt, false, "Midsummer")
	w.SetOverwrites(staff)
	w.expect(w.ask(staff, "Luna, where is the birthday party?").Prompt, false, "Foxhollow")

	in := w.Command(dm, w.ada, w.bot, "mind", "Luna")
	servers.Await(t, "the choice", func() bool { return len(w.Answers(in)) > 0 })
	in = w.Command(dm, w.ada, w.bot, "memories", "")
	servers.Await(t, "the memories", func() bool { return len(w.Answers(in)) > 0 })
	w.expect(w.Answers(in)[0].Content, true, "Midsummer")
}

func TestEverySlashCommandIsAnsweredOutOfSight(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.serve()
	for name := range strings.FieldsSeq("help memories forget share link reset optout") {
		in := w.Command(w.general, w.ada, w.bot, name, "")
		servers.Await(t, "an answer to /"+name, func() bool { return len(w.Answers(in)) > 0 })
		if !w.Answers(in)[0].Ephemeral {
			t.Errorf("/%s was answered in public", name)
		}
	}
	if posts, calls := len(w.Messages(w.general)), len(w.home.Model.Requests()); posts+calls > 0 {
		t.Errorf("%d posts and %d model calls", posts, calls)
	}
}

func TestEditsDeletionsReactionsAndFilesShapeThePrompt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	host := w.serve()
	edited, deleted := w.ask(w.general, "Luna, my cat is Pepper"), w.ask(w.general, "Luna, my code word is zanzibar")
	deletedLater := w.ask(w.general, "Luna, my other code word is timbuktu")
	w.Edit(edited.asked, "Luna, my cat is Paprika")
	w.Delete(deleted.asked)
	w.React(edited.answer, w.ada, "🌙")
	e := w.ask(w.general, "Luna, my cat and code word?",
		fake.Attaching("notes.txt", "text/plain", []byte("buy marmalade")),
		fake.Attaching("cat.png", "image/png", picture(t)),
		fake.Attaching("all.zip", "application/zip", []byte("PK")))
	w.expect(e.Prompt, true, "Paprika", "🌙", "buy marmalade", "all.zip", "timbuktu")
	w.expect(e.Prompt, false, "Pepper", "zanzibar")
	if calls := len(w.home.Model.Requests()); e.Images != 1 || calls != 4 {
		t.Errorf("%d images, and %d model calls for four questions", e.Images, calls)
	}

	host.Stop()
	w.Delete(deletedLater.asked)
	w.home.Serve()
	w.awaitSessions(2)
	w.expect(w.ask(w.general, "Orin, my code word?").Prompt, false, "zanzibar", "timbuktu")
	w.expect(w.home.Run("", "memory", "export", "orin"), false, "zanzibar", "timbuktu", "Pepper")
}
