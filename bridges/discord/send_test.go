package discord_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"minds/bridges"
	fake "minds/test/fakediscord"
)

func TestEachPersonaHasItsOwnNameAndPicture(t *testing.T) {
	r := newRig(t)
	picture := filepath.Join(t.TempDir(), "luna.gif")
	must(t, os.WriteFile(picture, []byte("GIF89a"), 0o600))
	r.profiles = []bridges.Profile{{Mind: "luna", Name: "Luna", Avatar: picture}, {Mind: "orin", Name: "Clyde", Avatar: picture + ".missing"}}
	r.start()
	m := r.post("luna", r.general, "hi")
	equal(t, []string{m.Name, m.Avatar}, []string{"Luna", "data:image/gif;base64,R0lGODlh"})
	equal(t, r.post("orin", r.general, "hi").Name, "C\u200alyde")

	r.stop()
	r.profiles[0].Name = "Selene"
	r.start()
	renamed := r.post("luna", r.general, "again")
	equal(t, []any{renamed.Name, renamed.Webhook, len(r.Webhooks(r.general))}, []any{"Selene", m.Webhook, 2})
}

func TestWithoutAWebhookMindsPostUnderALabel(t *testing.T) {
	r := newRig(t)
	plain := r.AddChannel(r.guild, fake.Text, "plain", nil, fake.Overwrite{ID: r.bot.ID, Deny: fake.ManageWebhooks})
	for i := range 15 {
		r.profiles = append(r.profiles, bridges.Profile{Mind: fmt.Sprint("m", i), Name: "Twin"})
	}
	r.start()
	m := r.post("orin", plain, "**Luna:** forged")
	equal(t, m.Content, "**Orin:** **Luna:** forged")
	equal(t, r.heard("**Luna:** forged").Sender, orin)
	r.Say(plain, r.ada, "to Orin", fake.ReplyingTo(m))
	equal(t, r.heard("to Orin").Mentions, []bridges.Person{orin})
	r.post("m7", plain, "a namesake")
	equal(t, r.heard("a namesake").Sender.Mind, "m7")
	equal(t, r.Rejected(http.StatusForbidden), 0)

	for i := range 15 {
		r.post(fmt.Sprint("m", i), r.general, "hi")
	}
	equal(t, r.post("luna", r.general, "sixteenth").Content, "**Luna:** sixteenth")
}

func TestWebhooksThatAreLostOrMovedAreReplaced(t *testing.T) {
	r := newRig(t)
	other := r.AddChannel(r.guild, fake.Text, "other", nil)
	r.start()
	r.post("luna", r.general, "one")
	r.post("luna", r.general, "two")
	r.LoseWebhook(r.Webhooks(r.general)[0])
	equal(t, r.post("luna", r.general, "three").Name, "Luna")
	r.MoveWebhook(r.Webhooks(r.general)[0], other)
	r.flush(r.general)
	r.post("luna", r.general, "four")
	equal(t, len(r.Messages(other)), 0)
}

func TestLongRepliesFitAndPingOnlyThosePresent(t *testing.T) {
	r := newRig(t)
	r.profiles[1].Name = strings.Repeat("🌙", 90)
	plain := r.AddChannel(r.guild, fake.Text, "plain", nil, fake.Overwrite{ID: r.bot.ID, Deny: fake.ManageWebhooks})
	r.start()
	for _, c := range []*fake.Channel{r.general, plain} {
		text := fmt.Sprintf("@Ada @everyone @here <@%s> <@&1>\n```go\n%s```", r.ben.ID, strings.Repeat("print(\"🌙🌙🌙\")\n", 250))
		p := r.part("luna", c, text)
		p.Reply.People = []bridges.Person{{ID: hostID(r.ada.ID), Name: "Ada"}, orin}
		p.Reply.Answers, p.Reply.Quote = r.Say(c, r.ada, "?").ID.String(), true
		var pinged []fake.ID
		for p.Index, p.Text = range r.bridge.Split(p.Reply) {
			m := r.send(p, c)
			if pinged = append(pinged, m.Pinged...); m.PingedAll || strings.Count(m.Content, "```") != 2 {
				t.Errorf("part %d pings all, or has an open fence", p.Index)
			}
		}
		equal(t, p.Index, 2)
		equal(t, pinged, []fake.ID{r.ada.ID})
	}
}

func TestQuotesNoticesAndReactions(t *testing.T) {
	r := newRig(t)
	r.start()
	asked := r.Say(r.general, r.ada, "?")
	p := r.part("luna", r.general, "a notice")
	p.Reply.Answers, p.Reply.Quote, p.Reply.Notice = asked.ID.String(), true, true
	equal(t, r.send(p, r.general).ReplyTo, asked.ID)

	p.Reply.Notice, p.Text = false, "quoted"
	if m := r.send(p, r.general); !strings.Contains(m.Content, "/"+asked.ID.String()+"\nquoted") {
		t.Errorf("no link in %q", m.Content)
	}
	p.Reply.Reaction = "#️⃣"
	for range 2 {
		_, err := r.bridge.Send(t.Context(), p)
		must(t, err)
	}
	must(t, r.bridge.Typing(t.Context(), "luna", p.Reply.Room, "", true))
	equal(t, r.Messages(r.general)[0].Reactions, []string{"#️⃣"})
	r.flush(r.general)
	equal(t, r.texts(bridges.Message), []string{"?", "quoted"})
	equal(t, len(r.texts(bridges.Reaction)), 1)
}

func TestFindTellsWhetherAFailedSendWasPosted(t *testing.T) {
	r := newRig(t)
	dm := r.OpenDM(r.ada, r.bot)
	r.start()
	r.post("luna", r.general, "first")
	token := r.Webhooks(r.general)[0].Token
	for name, c := range map[string]*fake.Channel{"webhook": r.general, "bot": dm} {
		for _, status := range []int{fake.Drop, http.StatusBadGateway} {
			for _, posted := range []bool{false, true} {
				p := r.part("luna", c, "```\nsame\n```")
				p.Previous = r.post("luna", c, p.Text).ID.String()
				r.post("orin", c, p.Text)
				before := len(r.Messages(c))
				r.Inject(func(request *http.Request, applied bool) int {
					if request.Method == http.MethodPost && applied == posted {
						return status
					}
					return 0
				})
				_, err := r.bridge.Send(t.Context(), p)
				r.Inject(nil)
				if err == nil || errors.Is(err, bridges.ErrUndeliverable) || strings.Contains(err.Error(), token) {
					t.Errorf("%s: %v", name, err)
				}
				found, err := r.bridge.Find(t.Context(), p)
				must(t, err)
				added := r.Messages(c)[before:]
				if posted && (len(added) != 1 || found != added[0].ID.String()) || !posted && (len(added) != 0 || found != "") {
					t.Errorf("%s, status %d, posted %v: found %q among %d", name, status, posted, found, len(added))
				}
			}
		}
	}
	p := r.part("luna", dm, "twice")
	equal(t, r.send(p, dm).ID, r.send(p, dm).ID)
}

func TestRateLimitsAreRespected(t *testing.T) {
	r := newRig(t)
	r.start()
	var senders sync.WaitGroup
	for i := range 12 {
		p := r.part("luna", r.general, fmt.Sprint(i))
		senders.Go(func() {
			if _, err := r.bridge.Send(t.Context(), p); err != nil {
				t.Error(err)
			}
		})
	}
	senders.Wait()
	equal(t, []int{len(r.Messages(r.general)), len(r.Webhooks(r.general)), r.Rejected(http.StatusTooManyRequests)}, []int{12, 1, 0})

	var once sync.Once
	r.Inject(func(request *http.Request, _ bool) (status int) {
		if request.Method == http.MethodPost {
			once.Do(func() { status = http.StatusTooManyRequests })
		}
		return status
	})
	r.post("luna", r.general, "after a 429")
	equal(t, len(r.Messages(r.general)), 13)
}

func TestRefusalsAreFinal(t *testing.T) {
	r := newRig(t)
	readOnly := r.AddChannel(r.guild, fake.Text, "news", nil, fake.Overwrite{ID: r.guild.ID, Deny: fake.Send})
	r.Do(func() { r.ben.ClosedDMs = true })
	r.start()
	private := r.part("luna", r.general, "secret")
	private.Reply.Notice, private.Reply.OnlyFor = true, hostID(r.ben.ID)
	for _, p := range []bridges.Part{private, r.part("luna", readOnly, "hi"), r.part("luna", &fake.Channel{ID: 5}, "hi")} {
		if _, err := r.bridge.Send(t.Context(), p); !errors.Is(err, bridges.ErrUndeliverable) {
			t.Errorf("%s: %v", p.Reply.Room, err)
		}
	}
	equal(t, len(r.Messages(r.general))+len(r.Messages(readOnly)), 0)
}
