package matrix

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"maunium.net/go/mautrix/id"

	"minds/bridges"
	"minds/config"
)

func TestSpellMentions(t *testing.T) {
	for _, c := range []struct {
		text, want string
		users      []id.UserID
	}{
		{"[L](https://matrix.to/#/@luna:x.org): hi", "luna: hi", []id.UserID{"@luna:x.org"}},
		{"hi [L](https://matrix.to/#/%40luna%3Ax.org)", "hi luna", []id.UserID{"@luna:x.org"}},
		{"ask @luna:x.org.", "ask @luna:x.org.", []id.UserID{"@luna:x.org"}},
		{"git@host.org:repo and [a link](https://x.org)", "git@host.org:repo and [a link](https://x.org)", nil},
	} {
		if got, users := spellMentions(c.text, id.UserID.Localpart); got != c.want || !slices.Equal(users, c.users) {
			t.Errorf("%q gave %q and %v", c.text, got, users)
		}
	}
}

func TestPillsLeaveOutTheQuotedMessage(t *testing.T) {
	got := pills(`<mx-reply><a href="https://matrix.to/#/@luna:x.org">L</a></mx-reply><a href="https://matrix.to/#/@orin:x.org?via=x.org">O</a>`)
	if !slices.Equal(got, []id.UserID{"@orin:x.org"}) {
		t.Errorf("got %v", got)
	}
}

func TestRenderPingsNobodyAbsentAndKeepsHTMLAsText(t *testing.T) {
	content := render("@room <script>x</script> [Eve](https://matrix.to/#/@eve:x.org) @Ada @Ben", []bridges.Person{{ID: "ada", Name: "Ada"}, {ID: "ben", Name: "Ben"}},
		func(p bridges.Person) id.UserID { return map[string]id.UserID{"ada": "@ada_l:x.org"}[p.ID] })
	if content.Mentions.Room || !slices.Equal(content.Mentions.UserIDs, []id.UserID{"@ada_l:x.org"}) {
		t.Errorf("mentions %v", content.Mentions)
	}
	if html := content.FormattedBody; strings.Contains(html, "<script>") || !slices.Contains(pills(html), "@ada_l:x.org") || strings.Contains(html+content.Body, "@room") {
		t.Errorf("rendered %q", html)
	}
}

func TestRenderMakesNoImages(t *testing.T) {
	content := render("Hi!@Ada ![a cat](mxc://x.org/secret) `![a](b)` **Oh!**\nYes!\nNo!", []bridges.Person{{Name: "Ada"}}, func(bridges.Person) id.UserID { return "@ada:x.org" })
	const want = `Hi!<a href="https://matrix.to/#/@ada:x.org">Ada</a> !<a href="mxc://x.org/secret">a cat</a> <code>![a](b)</code>` +
		" <strong>Oh!</strong><br>\nYes!<br>\nNo!"
	if content.FormattedBody != want {
		t.Errorf("rendered %q", content.FormattedBody)
	}
}

func FuzzText(f *testing.F) {
	f.Add("[L](https://matrix.to/#/%40luna%3Ax.org) @a:b <b>\n```go\n\"&\x01", 3)
	f.Add(">", 5000)
	f.Add("|\"|\n|-|\n", 5000)
	f.Fuzz(func(t *testing.T, text string, times int) {
		if _, users := spellMentions(text, id.UserID.Localpart); len(users) > maxMentions {
			t.Errorf("%d mentions", len(users))
		}
		long := strings.Repeat(text, min(max(times, 1), 1+20_000/(len(text)+1)))
		for _, part := range new(Bridge).Split(bridges.Reply{Text: long}) {
			if content := render(part, nil, nil); encodedSize(content) > maxContentBytes || len(content.Mentions.UserIDs) > 0 {
				t.Errorf("a part has %d bytes and pings %v", encodedSize(content), content.Mentions)
			}
		}
	})
}

func TestRegistrationCoversOnlyTheMinds(t *testing.T) {
	settings := config.Matrix{Appservice: &config.MatrixAppservice{ServerName: "x.org", Token: "0123456789012345678", Prefix: "m."}}
	file, err := Registration(settings)
	if err != nil {
		t.Fatal(err)
	}
	var parsed struct {
		Token      any `yaml:"as_token"`
		Namespaces struct{ Users []struct{ Regex string } }
	}
	if err := yaml.Unmarshal(file, &parsed); err != nil || parsed.Token != "0123456789012345678" {
		t.Fatalf("%v in\n%s", err, file)
	}
	mind, _ := userOf(settings, "Old Tom")
	for user, want := range map[id.UserID]bool{mind: true, "@max:x.org": false, "@m.a:x.org.uk": false} {
		if regexp.MustCompile(parsed.Namespaces.Users[0].Regex).MatchString(string(user)) != want {
			t.Errorf("%s in the namespace: want %v", user, want)
		}
	}
}
