package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"minds/config"
	"minds/persona/starter"
	"minds/test/fakediscord"
	"minds/test/fakemodel"
)

// walkThrough gives the answers in order, and returns what was shown and the settings that were written.
func walkThrough(t *testing.T, discordAPI string, secrets []string, answers ...string) (string, *config.Config) {
	t.Helper()
	dir := t.TempDir()
	if _, err := starter.Write(dir); err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	w := &walk{home: home(dir), discordAPI: discordAPI, out: &shown, read: func(string, bool) (answer string, err error) {
		if len(answers) == 0 {
			return "", io.EOF
		}
		answer, answers = answers[0], answers[1:]
		return answer, nil
	}}
	if err := w.run(t.Context()); err != nil || len(answers) > 0 {
		t.Fatalf("%v, with %q left:\n%s", err, answers, &shown)
	}
	settings, err := config.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	file, _ := os.ReadFile(filepath.Join(dir, config.FileName))
	for _, secret := range secrets {
		if strings.Contains(string(file)+shown.String(), secret) {
			t.Fatalf("a secret is in:\n%s\n%s", file, &shown)
		}
	}
	return shown.String(), settings
}

func TestInitChecksTheModelAndDiscordBeforeWritingThem(t *testing.T) {
	const key = "sk-right: #key"
	model := fakemodel.Start(func(r fakemodel.Request) fakemodel.Reply {
		if r.Header.Get("Authorization") != "Bearer "+key {
			return fakemodel.Reply{Status: http.StatusUnauthorized, Text: "bad key"}
		}
		return fakemodel.Say("ok")
	})
	defer model.Close()
	discord := fakediscord.Start(t)
	bot := discord.AddBot("Minds")
	guild := discord.AddGuild("Guild", bot)
	discord.AddChannel(guild, fakediscord.Text, "general", nil)

	shown, settings := walkThrough(t, discord.URL, []string{key, bot.Token},
		"", "not an address", "tiny", "", "retry", model.URL, "", "sk-wrong", "", "", "", key,
		"irc", "d", "wrong", guild.ID.String(), "retry", bot.Token, "")
	got := settings.Models["default"]
	if got.URL != model.URL || got.Model != "tiny" || got.Key != key || string(settings.Discord[0].Token) != bot.Token || settings.Discord[0].Rooms[0].ID != guild.ID.String() {
		t.Fatalf("%+v", settings)
	}
	if strings.Count(shown, "did not work") != 3 || strings.Count(shown, "That works") != 2 {
		t.Fatal(shown)
	}
}

func TestInitWritesNothingThatWasSkippedOrCutShort(t *testing.T) {
	for _, answers := range [][]string{{}, {"later", ""}, {"openai", "nonsense", "tiny", "", "skip", "matrix", "luna", "nonsense"}} {
		if _, settings := walkThrough(t, "", nil, answers...); len(settings.Models)+len(settings.Matrix) > 0 {
			t.Fatalf("%q wrote %+v", answers, settings)
		}
	}
}

func TestAChoiceWithCapitalsCanBeChosen(t *testing.T) {
	var failure error
	i := interview{out: io.Discard, read: func(string, bool) (string, error) {
		defer func() { failure = io.EOF }()
		return "", failure
	}}
	if got := i.choose("Mind", "Ada", "luna"); got != "Ada" {
		t.Errorf("Enter chose %q", got)
	}
}
