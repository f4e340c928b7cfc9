// Package discord_test runs the built program against stand-ins for Discord and for a model.
package discord_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	fake "minds/test/fakediscord"
	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/servers"
)

// world is a guild where Luna and Orin share a bot, with a model that answers
// each question, spelled "q" and a number, that is newest in its prompt.
type world struct {
	*fake.Server
	t         *testing.T
	home      *harness.Home
	bot, ada  *fake.User
	guild     *fake.Guild
	general   *fake.Channel
	questions int
}

func newWorld(t *testing.T) *world {
	w := &world{Server: fake.Start(t), t: t, home: harness.NewHome(t, "Luna", "Orin")}
	w.bot, w.ada = w.AddBot("Minds"), w.AddUser("Ada")
	w.guild = w.AddGuild("Guild", w.bot, w.ada)
	w.general = w.AddChannel(w.guild, fake.Text, "general", nil)
	models := fmt.Sprintf("models: {default: {url: %q, model: scripted, context: 32768, vision: true}}\n", w.home.Model.URL)
	w.home.Configure(models + "discord:\n" + w.connection(w.bot, ""))
	w.home.Model.SetScript(func(r fakemodel.Request) fakemodel.Reply { return fakemodel.Say(answerTo(newest(r))) })
	return w
}

func (w *world) connection(bot *fake.User, more string) string {
	return fmt.Sprintf("  - {token: %s, api_url: %q, rooms: [{id: %s}], %s}\n", bot.Token, w.URL, w.guild.ID, more)
}

var question = regexp.MustCompile(`\bq\d{3}\b`)

func newest(r fakemodel.Request) string {
	return slices.Max(append(question.FindAllString(r.Prompt, -1), ""))
}

func answerTo(q string) string { return strings.Replace(q, "q", "a", 1) }

// serve starts the host for the first time.
func (w *world) serve() *harness.Host {
	host := w.home.Serve()
	w.awaitSessions(1)
	return host
}

func (w *world) awaitSessions(n int) {
	servers.Await(w.t, "the bot to connect", func() (ready bool) {
		w.Do(func() { ready = w.bot.Identifies >= n && len(w.bot.Commands) > 0 })
		return ready
	})
}

func (w *world) nextQuestion() string {
	w.questions++
	return fmt.Sprintf("q%03d", w.questions)
}

// awaitMessage waits for a message that holds text.
func (w *world) awaitMessage(c *fake.Channel, text string) fake.Message {
	w.t.Helper()
	servers.Await(w.t, text, func() bool { return len(w.holding(c, text)) > 0 })
	return w.holding(c, text)[0]
}

func (w *world) holding(c *fake.Channel, text string) []fake.Message {
	return slices.DeleteFunc(w.Messages(c), func(m fake.Message) bool { return !strings.Contains(m.Content, text) })
}

// exchange is a question, its answer, and the request that produced the answer.
type exchange struct {
	asked, answer fake.Message
	fakemodel.Request
}

func (w *world) ask(c *fake.Channel, text string, options ...fake.Option) exchange {
	w.t.Helper()
	q := w.nextQuestion()
	e := exchange{asked: w.Say(c, w.ada, text+" "+q+".", options...)}
	e.answer = w.awaitMessage(c, answerTo(q))
	for _, r := range w.home.Model.Requests() {
		if newest(r) == q {
			e.Request = r
		}
	}
	return e
}

func (w *world) expect(text string, wanted bool, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) != wanted {
			w.t.Errorf("holds %q: %v, in:\n%s", phrase, !wanted, text)
		}
	}
}
