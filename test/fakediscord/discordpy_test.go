//go:build servers

package fakediscord_test

import (
	"os/exec"
	"slices"
	"testing"

	fake "minds/test/fakediscord"
	"minds/test/servers"
)

func TestAnIndependentClientLogsInReceivesAndSends(t *testing.T) {
	s := fake.Start(t)
	bot, ada := s.AddBot("Python"), s.AddUser("Ada")
	g := s.AddGuild("Guild", bot, ada)
	general := s.AddChannel(g, fake.Text, "general", nil)
	s.AddChannel(g, fake.Text, "hidden", nil, fake.Overwrite{ID: g.ID, Deny: fake.View})
	s.AddChannel(g, fake.Text, "staff", nil, fake.Overwrite{ID: g.ID, Deny: fake.View}, fake.Overwrite{ID: s.BotRole(g, bot), Allow: fake.View})
	thread, dm := s.AddThread(general, "thread"), s.OpenDM(ada, bot)
	python := servers.Start(t, exec.Command(servers.Tool(t, "py/bin/python"), "testdata/client.py", s.URL, s.GatewayURL(), bot.Token))
	await := func(c *fake.Channel, text string) fake.Message {
		t.Helper()
		at := -1
		servers.Await(t, text, func() bool {
			select {
			case <-python.Done():
				t.Fatal("the client has exited")
			default:
			}
			at = slices.IndexFunc(s.Messages(c), func(m fake.Message) bool { return m.Content == text })
			return at >= 0
		})
		return s.Messages(c)[at]
	}
	await(general, "sees general,staff")

	hello := s.Say(general, ada, "hello", fake.Attaching("a.txt", "text/plain", []byte("file")))
	if reply := await(general, "Ada: hello ['file'] 2"); reply.ReplyTo != hello.ID {
		t.Errorf("the reply refers to %s", reply.ReplyTo)
	}
	if m := await(general, "refused with 50035"); m.Name != "Hook" || m.Webhook == 0 {
		t.Errorf("the webhook posted %+v", m)
	}
	if got := await(general, "hello").Reactions; !slices.Equal(got, []string{"👍"}) {
		t.Errorf("reactions: %q", got)
	}
	s.Say(thread, ada, "threaded")
	await(thread, "Ada: threaded [] 1")

	s.Cut()
	s.Say(dm, ada, "replayed")
	await(dm, "Ada: replayed [] 1")
	s.Do(func() {
		if bot.Identifies != 1 {
			t.Errorf("identified %d times instead of resuming", bot.Identifies)
		}
	})
}
