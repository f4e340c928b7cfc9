package discord_test

import (
	"errors"
	"strings"
	"testing"

	"minds/audience"
	"minds/bridges"
	"minds/config"
	"minds/desk"
	fake "minds/test/fakediscord"
	"minds/test/servers"
)

func (r *rig) told(c *fake.Channel, text string) {
	servers.Await(r.t, text, func() bool {
		messages := r.Messages(c)
		return len(messages) > 0 && strings.Contains(messages[len(messages)-1].Content, text)
	})
}

func (r *rig) command(c *fake.Channel, name, text string) (in *fake.Interaction) {
	servers.Await(r.t, "the commands", func() bool {
		in = r.Command(c, r.ada, r.bot, name, text)
		return in != nil
	})
	return in
}

func TestAskingWhichMindLosesNoMessage(t *testing.T) {
	r := newRig(t)
	dm := r.OpenDM(r.ada, r.bot)
	r.start()
	first := r.Say(dm, r.ada, "hello")
	r.told(dm, "Luna, Orin")
	r.stop()
	r.Say(dm, r.ada, "anyone?")
	r.start()
	r.Say(dm, r.ada, "!mind nobody")
	r.told(dm, "ℹ️ Type `!mind NAME`")
	r.Say(dm, r.ada, "!mind ORIN")
	r.told(dm, "now talking with Orin")
	r.Say(dm, r.ada, "there you are")
	r.heard("there you are")
	equal(t, r.texts(bridges.Message), []string{"hello", "anyone?", "there you are"})
	d := r.heard("hello")
	equal(t, []any{d.to, d.Event, d.ContextOnly}, []any{[]string{"orin"}, first.ID.String(), false})
	equal(t, d.Room.Place, audience.Place{Audience: audience.Direct(hostID(r.ada.ID)), Communities: []string{hostID(r.guild.ID)}})
}

func TestControlsDoNotWaitForAChoice(t *testing.T) {
	r := newRig(t)
	dm := r.OpenDM(r.ada, r.bot)
	r.start()
	controls := []string{"!share all", "!unshare", "!optin", "!unlink", "!Forget\nmy birthday", "!help"}
	for _, text := range controls {
		r.Say(dm, r.ada, text)
	}
	r.heard("!help")
	equal(t, r.texts(bridges.Message), controls)
}

func TestEditsAndDeletionsFollowTheOriginal(t *testing.T) {
	r := newRig(t)
	dm := r.OpenDM(r.ada, r.bot)
	r.start()
	toLuna := r.Say(dm, r.ada, "Luna, a secret")
	r.heard("Luna, a secret")
	lunas := r.post("luna", dm, "Safe with me")
	equal(t, lunas.Content, "**Luna:** Safe with me")
	in := r.command(dm, "mind", "Orin")
	servers.Await(t, "the answer", func() bool { return len(r.Answers(in)) > 0 })
	r.Say(dm, r.ada, "Luna said hi")
	equal(t, r.heard("Luna said hi").to, []string{"orin"})
	r.halt(dm)

	r.start()
	r.Edit(toLuna, "Luna, another secret")
	equal(t, r.heard("Luna, another secret").to, []string{"luna"})
	r.Delete(toLuna)
	equal(t, r.deletion(toLuna).to, []string{"luna"})
	r.Say(dm, r.ada, "still Orin")
	equal(t, r.heard("still Orin").to, []string{"orin"})
	r.Say(dm, r.ada, "back to her", fake.ReplyingTo(lunas))
	equal(t, r.heard("back to her").to, []string{"luna"})
}

func TestDMsNeedASharedRoomAndFollowMembership(t *testing.T) {
	r := newRig(t)
	stranger := r.AddUser("Stranger")
	r.AddChannel(r.AddGuild("Foreign", r.bot, stranger), fake.Text, "foreign", nil)
	second := r.AddGuild("Second", r.bot, r.ada, stranger)
	hidden := r.AddChannel(second, fake.Text, "hidden", nil, fake.Overwrite{ID: second.ID, Deny: fake.View}, fake.Overwrite{ID: r.bot.ID, Allow: fake.View})
	r.cfg.Rooms = []config.DiscordRoom{{ID: r.general.ID.String(), Minds: []string{"luna"}}, {ID: hidden.ID.String()}}
	r.start()
	strangers, dm := r.OpenDM(stranger, r.bot), r.OpenDM(r.ada, r.bot)
	r.Say(strangers, stranger, "Luna, let me in")
	servers.Await(t, "the stranger's message to be settled", func() bool { return strings.Contains(r.desk(), r.Messages(strangers)[0].ID.String()) })
	r.Say(dm, r.ada, "only one to choose from")
	d := r.heard("only one to choose from")
	equal(t, d.to, []string{"luna"})
	equal(t, d.Room.Place.Communities, []string{hostID(r.guild.ID), hostID(second.ID)})
	equal(t, []int{len(r.texts(bridges.Message)), len(r.Messages(strangers))}, []int{1, 1})

	r.Leave(second, r.ada)
	room, err := r.bridge.Room(t.Context(), "luna", d.Room.ID)
	must(t, err)
	equal(t, room.Place.Communities, []string{hostID(r.guild.ID)})
	r.Leave(r.guild, r.ada)
	if _, err := r.bridge.Room(t.Context(), "luna", d.Room.ID); !errors.Is(err, bridges.ErrUndeliverable) {
		t.Errorf("with no room in common: %v", err)
	}
}

// desk is everything that the connection has stored.
func (r *rig) desk() string {
	docs, err := r.store.List(r.t.Context(), desk.ConnectionSpace("discord"), desk.Range{})
	must(r.t, err)
	var all strings.Builder
	for _, doc := range docs {
		all.WriteString(doc.Key + string(doc.Value))
	}
	return all.String()
}

func TestSlashCommandsAreAnsweredPrivately(t *testing.T) {
	r := newRig(t)
	r.start()
	in := r.command(r.general, "forget", "my birthday")
	d := r.heard("!forget my birthday")
	equal(t, []any{d.to, d.Sender.ID, d.Whole}, []any{both, hostID(r.ada.ID), true})
	notice := func(text string) bridges.Part {
		p := r.part("luna", r.general, text)
		p.Reply.Notice, p.Reply.OnlyFor, p.Reply.Handle = true, d.Sender.ID, d.Handle
		return p
	}
	for _, p := range []bridges.Part{notice("first"), notice("second")} {
		event, err := r.bridge.Send(t.Context(), p)
		must(t, err)
		found, err := r.bridge.Find(t.Context(), p)
		must(t, err)
		equal(t, found, event)
	}
	answers := r.Answers(in)
	equal(t, []any{answers[0].Content, answers[0].Ephemeral, answers[1].Content, answers[1].Ephemeral}, []any{"first", true, "second", true})
	equal(t, len(r.Messages(r.general)), 0)

	r.post("luna", r.general, "marmalade")
	r.halt(r.general)
	for _, secret := range []string{in.Token, r.bot.Token, r.Webhooks(r.general)[0].Token, "birthday", "marmalade"} {
		if strings.Contains(r.desk()+d.Handle, secret) {
			t.Errorf("%q is stored", secret)
		}
	}
	r.start()
	late, dm := notice("after a restart"), r.OpenDM(r.ada, r.bot)
	m := r.send(late, dm)
	found, err := r.bridge.Find(t.Context(), late)
	must(t, err)
	equal(t, found, m.ID.String())
}

func TestSlashCommandsWhereNoMindSits(t *testing.T) {
	r := newRig(t)
	foreign := r.AddChannel(r.AddGuild("Foreign", r.bot, r.ada), fake.Text, "foreign", nil)
	r.start()
	in := r.command(foreign, "help", "")
	servers.Await(t, "the answer", func() bool { return len(r.Answers(in)) > 0 })
	equal(t, r.Answers(in)[0].Content, "No Mind is listening to you here.")
	equal(t, r.texts(bridges.Message), nil)
}
