package discord_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"minds/bridges"
	"minds/config"
	fake "minds/test/fakediscord"
)

func TestAMessageBecomesADelivery(t *testing.T) {
	r := newRig(t)
	role := r.AddRole(r.guild, "staff", 0)
	r.start()
	m := r.Say(r.general, r.ada, fmt.Sprintf("<@%s> <@&%s> <#%s> <a:wave:12> <t:86400:R>", r.ben.ID, role, r.general.ID))
	d := r.heard("@Ben @staff #general :wave: 1970-01-02 00:00 UTC")
	equal(t, d.to, both)
	equal(t, d.Delivery, bridges.Delivery{
		Event: m.ID.String(), Connection: "discord", Time: d.Time, Text: d.Text,
		Room:     bridges.Room{ID: hostID(r.general.ID), Name: "#general", Place: r.open(), Minds: both},
		Sender:   bridges.Person{ID: hostID(r.ada.ID), Name: "Ada"},
		Mentions: []bridges.Person{{ID: hostID(r.ben.ID), Name: "Ben"}},
	})
}

func TestUnusualMessages(t *testing.T) {
	r := newRig(t)
	say := func(suffix string) {
		r.Say(r.general, r.ada, "a pin", fake.WithFields(map[string]any{"type": 6}))
		r.Say(r.general, r.ada, "", fake.WithFields(map[string]any{"message_snapshots": []any{map[string]any{"message": map[string]any{"content": "old\nnews"}}}}))
		r.Say(r.general, r.ada, "new components "+suffix, fake.WithFields(map[string]any{"components": []any{map[string]any{"type": 17}}}))
	}
	say("in history")
	r.start()
	say("live")
	equal(t, r.heard("new components live").Sender.Name, "Ada")
	const forward = "Forwarded:\n> old\n> news"
	equal(t, r.texts(bridges.Message), []string{forward, "new components in history", forward, "new components live"})
}

func TestRepliesAndMentionsReachOneMind(t *testing.T) {
	r := newRig(t)
	r.start()
	tag := fmt.Sprintf("<@%s>", r.bot.ID)
	r.Say(r.general, r.ada, tag+" anyone?")
	equal(t, r.heard("@Luna anyone?").Mentions, []bridges.Person{luna})
	r.Say(r.general, r.ada, tag+" orin, is Luna right?")
	equal(t, r.heard("@Orin orin, is Luna right?").Mentions, []bridges.Person{orin})

	lunas := r.post("luna", r.general, "I am")
	r.post("orin", r.general, "She is")
	r.Say(r.general, r.ada, fmt.Sprintf("<@&%s> go on", r.BotRole(r.guild, r.bot)))
	equal(t, r.heard("@Orin go on").Mentions, []bridges.Person{orin})
	r.Say(r.general, r.ada, tag+" why?", fake.ReplyingTo(lunas))
	d := r.heard("@Luna why?")
	equal(t, d.ReplyTo, &bridges.Quote{Event: lunas.ID.String(), Sender: luna})
	equal(t, d.Mentions, []bridges.Person{luna})
}

func TestNobodyPassesForAMind(t *testing.T) {
	r := newRig(t)
	namesake, otherBot := r.AddUser("Luna"), r.AddBot("Luna")
	r.Join(r.guild, namesake)
	r.Join(r.guild, otherBot)
	r.start()
	r.post("luna", r.general, "real")
	equal(t, r.heard("real").Sender, luna)
	equal(t, r.heard("real").to, both)
	r.Say(r.general, r.ben, "hook", fake.ThroughWebhook("Luna"))
	r.Say(r.general, namesake, "**Luna:** person")
	r.Say(r.general, otherBot, "**Luna:** bot")
	for text, bot := range map[string]bool{"hook": true, "**Luna:** person": false, "**Luna:** bot": true} {
		if sender := r.heard(text).Sender; sender.Mind != "" || sender.ID == luna.ID || sender.Bot != bot {
			t.Errorf("%s: sent by %+v", text, sender)
		}
	}
}

func TestConnectionsRecogniseEachOthersMinds(t *testing.T) {
	r := newRig(t)
	r.profiles = append(r.profiles, bridges.Profile{Mind: "vex", Name: "Vex"})
	vexBot := r.AddBot("Vex")
	r.Join(r.guild, vexBot)
	own := r.connect(config.Discord{Name: "vex", Token: config.Secret(vexBot.Token), APIURL: r.URL, Minds: []string{"vex"}, Rooms: r.cfg.Rooms})
	r.roomChange(r.general, func(bridges.Room) bool { return true })
	r.online(own)
	r.cfg.Minds = both
	r.start()
	via := func(connection, text string) delivered {
		return r.await(text, func(d delivered) bool { return d.Connection == connection && d.Text == text })
	}

	notice := r.part("vex", r.general, "a notice")
	notice.Reply.Notice = true
	for _, p := range []bridges.Part{notice, r.part("vex", r.general, "from Vex")} {
		_, err := own.bridge.Send(t.Context(), p)
		must(t, err)
	}
	d := via("discord", "from Vex")
	equal(t, d.Sender.Mind, "vex")
	equal(t, d.to, both)
	equal(t, d.Room.Minds, []string{"luna", "orin", "vex"})
	equal(t, r.Messages(r.general)[1].Author, vexBot.ID)

	r.post("luna", r.general, "from Luna")
	equal(t, via("vex", "from Luna").Sender, luna)
	r.Say(r.general, r.ada, fmt.Sprintf("<@%s> <@%s>", vexBot.ID, r.bot.ID))
	equal(t, via("vex", "@Vex @Luna").Mentions, via("discord", "@Vex @Luna").Mentions)
	equal(t, len(r.texts(bridges.Message)), 6)
	r.command(r.general, "help", "")
	equal(t, r.heard("!help").Room.Minds, both)
}

func TestEditsDeletionsAndReactions(t *testing.T) {
	r := newRig(t)
	r.start()
	first, second, third := r.Say(r.general, r.ada, "one"), r.Say(r.general, r.ada, "two"), r.Say(r.general, r.ada, "three")
	r.Unfurl(first)
	r.Edit(first, "One")
	r.Unfurl(first)
	r.React(first, r.ben, "🌙")
	r.Delete(first)
	r.Delete(second, third)
	for _, m := range []fake.Message{first, second, third} {
		equal(t, r.deletion(m).to, both)
	}
	equal(t, r.texts(bridges.Edit), []string{"One"})
	edit, reaction := r.heard("One"), r.heard("🌙")
	equal(t, []string{edit.Target, edit.Sender.Name}, []string{first.ID.String(), "Ada"})
	equal(t, []string{reaction.Target, reaction.Sender.Name}, []string{first.ID.String(), "Ben"})
}

func TestAttachmentsComeOnlyFromTheMediaService(t *testing.T) {
	r := newRig(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("fetched from elsewhere") }))
	defer elsewhere.Close()
	r.start()
	r.Say(r.general, r.ada, "files", fake.Attaching("a.txt", "text/plain", []byte("hello")), fake.Attaching("a.zip", "application/zip", []byte("PK")))
	equal(t, r.heard("files").Attachments, []bridges.Attachment{
		{Name: "a.txt", MediaType: "text/plain", Data: []byte("hello")}, {Name: "a.zip", MediaType: "application/zip"},
	})
	r.Say(r.general, r.ada, "outside", fake.WithFields(map[string]any{
		"attachments": []any{map[string]any{"filename": "b.txt", "size": 1, "url": elsewhere.URL + "/attachments/b.txt"}},
	}))
	equal(t, r.heard("outside").Attachments, []bridges.Attachment{{Name: "b.txt"}})
}
