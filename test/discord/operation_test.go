package discord_test

import (
	"fmt"
	"strings"
	"testing"

	fake "minds/test/fakediscord"
	"minds/test/servers"
)

func TestAFatalCloseLeavesOtherConnectionsWorking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	own := w.AddBot("Orin")
	w.Join(w.guild, own)
	w.home.Configure("discord:\n" + w.connection(w.bot, "minds: [luna]") + w.connection(own, "name: orin, minds: [orin]"))
	host := w.serve()
	servers.Await(t, "Orin's bot", func() (connected bool) {
		w.Do(func() { connected = own.Identifies > 0 })
		return connected
	})
	if e := w.ask(w.general, "Orin, hello"); e.answer.Author != own.ID || e.answer.Content != "a001" {
		t.Errorf("Orin did not post as his own bot: %+v", e.answer)
	}

	w.Do(func() { own.ContentIntent = false })
	w.Close(own, 4014)
	servers.Await(t, "the cure in the status", func() bool {
		status, _, _ := w.home.Try("", "status")
		return strings.Contains(status, "Message Content Intent")
	})
	w.expect(w.ask(w.general, "Luna, still there?").Prompt, true, "a001")
	w.expect(host.Output(), true, "Message Content Intent")
	w.expect(host.Output(), false, own.Token, w.bot.Token, "still there")
}

// This follows "Set it up" in docs/discord.md, with the intent forgotten at first.
func TestFromATokenToAnAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Leave(w.guild, w.bot)
	w.Do(func() { w.bot.ContentIntent = false })
	settings := fmt.Sprintf("discord:\n  - token: %s\n    api_url: %s\n", w.bot.Token, w.URL)
	failsWith := func(phrases ...string) {
		t.Helper()
		report, _, err := w.home.Try("", "check")
		if w.expect(report, true, phrases...); err == nil {
			t.Error("the check passed")
		}
	}
	w.home.Configure(settings)
	failsWith("https://discord.com/oauth2/authorize?client_id="+w.bot.ID.String(), "turn on Message Content Intent", "in no server")

	w.Do(func() { w.bot.ContentIntent = true })
	w.Join(w.guild, w.bot)
	failsWith(w.guild.ID.String(), "sit nowhere")

	w.home.Configure(settings + "    rooms:\n      - id: " + w.guild.ID.String())
	w.SetOverwrites(w.general, fake.Overwrite{ID: w.bot.ID, Deny: fake.ReadHistory})
	failsWith("lacks Read Message History")

	w.SetOverwrites(w.general)
	w.expect(w.home.Run("", "check"), true, `Minds sit in "#general"`)
	w.serve()
	w.ask(w.general, "Luna, hello")
}
