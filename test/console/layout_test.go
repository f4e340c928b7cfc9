//go:build servers

package console_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"minds/memory"
	"minds/minds"
	"minds/model"
	"minds/persona"
	"minds/persona/starter"
	"minds/test/fakemodel"
	"minds/test/rig"
	"minds/test/toolserver"
)

var screenshots = flag.String("screenshots", "", "a folder for a picture of each page, in each size and theme")

// layout draws every page, empty and full, and checks that none is wider than its screen.
func layout(browser context.Context, t *testing.T) {
	s := newSite(t, rig.Options{Names: []string{}, Settings: withTools(toolserver.Start(t))})
	b := s.logIn(browser)
	b.inspect("none", "overview", "room")
	_, err := starter.Write(s.Home)
	rig.Must(t, err)
	pages := []string{"overview", "room", "journal"}
	for _, page := range []string{"chat", "turns", "memory", "persona", "sleep", "desk", "trends"} {
		pages = append(pages, "minds/luna/"+page)
	}
	b.inspect("empty", pages...)
	liveAWhile(s)
	b.inspect("full", append(pages, "minds/luna/memory/"+s.note("grandfather").ID)...)
}

func (b *tab) inspect(state string, pages ...string) {
	for _, screen := range []struct {
		name, theme   string
		width, height int64
	}{{"light", "light", 1280, 800}, {"dark", "dark", 1280, 800}, {"phone", "light", 375, 760}} {
		if screen.theme == "dark" && *screenshots == "" {
			continue
		}
		b.do(chromedp.EmulateViewport(screen.width, screen.height))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.theme}},
		})
		rig.Must(b.T, err)
		for i, page := range pages {
			b.visit(page)
			lacks(b.T, b.text(), "cannot be shown", "undefined", "NaN ", "[object")
			b.until("[document.documentElement, document.querySelector('main')].every((e) => e.scrollWidth <= e.clientWidth)")
			b.photograph(fmt.Sprintf("%s-%s-%02d", state, screen.name, i))
		}
	}
}

func (b *tab) photograph(name string) {
	if *screenshots != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		rig.Must(b.T, err)
		rig.Must(b.T, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}

// liveAWhile gives the example Minds a past. The model's side of it is scripted.
func liveAWhile(s *site) {
	answer := func(say, feeling, note, desk string) {
		remember := "[]"
		if note != "" {
			remember = fmt.Sprintf(`[{"text":%q,"salience":7}]`, note)
		}
		s.Answer(fmt.Sprintf(`{"say":%q,"feeling":%q,"remember":%s,"desk":[%s]}`, say, feeling, remember, desk))
	}
	answer("Then it has been waiting a long while to see the sky again.", "touched", "Sam inherited a brass telescope from their grandfather.", "")
	s.Say(operator, "observatory", "Luna, I found my grandfather's brass telescope in the attic.")
	answer("The rings first, then. Nobody forgets that.", "happy", "Sam's niece Mia has never seen Saturn.", "")
	s.Say(operator, "observatory", "Luna, my niece Mia has never seen Saturn.")
	answer("That stays between us.", "worried", "Ada is leaving her job in spring.", "")
	s.DM("Ada", "luna", "I am leaving my job in spring. Nobody knows yet.")
	answer("Then let it be a slow evening. What kept you up?", "calm", "Sam has been sleeping badly.", "")
	s.DM(operator, "luna", "I have been sleeping badly.")
	for _, town := range []string{"Bergen", "Tromsø"} {
		answer("Good skies there.", "curious", "Ben lives in "+town, "")
		s.Say("Ben", "kitchen", "Luna, I now live in "+town)
	}
	s.Advance(18 * time.Hour)
	s.Model.SetScript(rig.Sleeper{}.Script(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Say("") }))
	s.api.post(luna+"sleep", object{})
	s.Advance(11*24*time.Hour + 13*time.Hour)

	s.Model.SetScript(ordering)
	s.Say("Ben", "kitchen", "Luna, order lunch")
	answer("I am glad.", "happy", "", `{"kind":"follow_up","text":"Ask how the last day went"}`)
	s.DM("Ada", "luna", "I handed in my notice.")
	answer("Behind that cloud, where I left it. It should clear by the weekend.", "amused", "", "")
	s.Say("Ada", "lobby", "Luna, where has your comet got to?")
	answer("One drop of oil on the rack, and wait a night. Old brass forgives anything but hurry.", "calm", "", "")
	s.Say(operator, "lobby", "Orin, the focuser has seized. Do I just force it?")
	answer("Rooftop noodles!! I'll haul the cart up six floors myself. Extra chilli, no arguments.", "excited", "", "")
	s.Say(operator, "lobby", "Pip, could you feed a few stargazers on Friday?")
	answer("Saturn, of course. Mia has never seen the rings, and I like the thought of her meeting them through your grandfather's brass. Look low in the west, just after dusk.",
		"touched", "Sam and Mia will try the telescope on Friday.", `{"kind":"follow_up","text":"Ask Sam how Mia liked Saturn","when":"2027-03-20 10:00"}`)
	s.Say(operator, "lobby", "Luna, Mia visits on Friday. Where should we point the telescope first?")
	s.Settle()

	note, space := s.note("grandfather"), s.Host.Space("luna")
	s.api.post(luna+"records/"+note.ID+"/mark", object{"pinned": true})
	s.visitor().post(luna+"reveal", object{"show": true, "reason": "Ada asked what is kept"})
	rig.Must(s.T, space.Save(s.T.Context(), memory.DerivedPrefix+"plan", minds.Plan{Date: s.Now().Format(time.DateOnly), Audience: note.Audience, Steps: []minds.Step{
		{At: s.Now(), Doing: "Opening the dome"}, {At: s.Now().Add(2 * time.Hour), Doing: "Logging the comet"},
	}}))
	rig.Must(s.T, space.Save(s.T.Context(), minds.CrystalsPrefix+string(note.Audience), []persona.Crystal{
		{ID: "c", Kind: persona.FormativeMemory, Text: "You helped bring an old telescope back to the sky.", Audience: note.Audience, Sources: []string{note.ID}, At: s.Now()},
	}))
	for ago := 1; ago < 7; ago++ {
		day := minds.Day{Date: s.Now().AddDate(0, 0, -ago).Format(time.DateOnly), Moods: map[int]persona.PAD{}}
		day.Total = model.Usage{Calls: 9, Input: 9000 + 7000*(ago*3%5), Cached: 6000 + 4000*(ago*3%5), Output: 1500}
		for hour := 8; hour < 24; hour += 5 {
			x := float64(hour - 24*ago)
			day.Moods[hour] = persona.PAD{Pleasure: 0.4 + 0.3*math.Sin(x/17), Arousal: 0.3 * math.Sin(x/7), Dominance: 0.1 * math.Cos(x/20)}
		}
		rig.Must(s.T, space.Save(s.T.Context(), "usage/"+day.Date, day))
	}
}
