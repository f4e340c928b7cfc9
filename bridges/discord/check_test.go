package discord_test

import (
	"fmt"
	"strings"
	"testing"

	"minds/bridges/discord"
	"minds/config"
	fake "minds/test/fakediscord"
)

func TestCheck(t *testing.T) {
	for want, arrange := range map[string]func(*rig){
		"fine: invite link: https://discord.com/oauth2/authorize?client_id=": func(*rig) {},
		"fine: in \"#general\" the bot lacks Manage Webhooks":                func(r *rig) { r.SetRole(r.guild, r.BotRole(r.guild, r.bot), 0) },
		"problem: in \"#general\" the bot lacks Read Message History":        func(r *rig) { r.SetRole(r.guild, r.guild.ID, fake.View) },
		"turn on Message Content Intent":                                     func(r *rig) { r.Do(func() { r.bot.ContentIntent = false }) },
		"press Reset Token":                                                  func(r *rig) { r.cfg.Token = "wrong" },
		"problem: the bot is in no server":                                   func(r *rig) { r.Leave(r.guild, r.bot) },
		"problem: the Minds sit nowhere":                                     func(r *rig) { r.cfg.Rooms = nil },
		"problem: rooms lists 5,":                                            func(r *rig) { r.cfg.Rooms = []config.DiscordRoom{{ID: "5"}} },
	} {
		t.Run(want[len(want)-12:], func(t *testing.T) {
			r := newRig(t)
			arrange(r)
			var report string
			for _, f := range discord.New(r.cfg).Check(t.Context()) {
				report += fmt.Sprintf("%s: %s\n", map[bool]string{false: "fine", true: "problem"}[f.Problem], f.Text)
			}
			if !strings.Contains(report, want) || strings.Contains(report, "problem") == strings.HasPrefix(want, "fine") || r.identifies() > 0 {
				t.Error(report)
			}
		})
	}
}
