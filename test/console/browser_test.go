//go:build servers

package console_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"minds/memory"
	"minds/test/fakemodel"
	"minds/test/rig"
	"minds/test/servers"
	"minds/test/toolserver"
)

const markup = `<img src=x onerror=alert(1)><u>hi</u>`

func TestInABrowser(t *testing.T) {
	browser := servers.Chromium(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"login": loggingIn, "overview": overview, "chat": chat, "markup": markupStaysText, "turns": turnsInADM, "memory": curating,
		"persona": editing, "card": importing, "sleep": sleeping, "desk": deskWork, "crowd": findingOneOfMany, "layout": layout,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func loggingIn(browser context.Context, t *testing.T) {
	b := newSite(t, rig.Options{}).open(browser)
	b.do(chromedp.Navigate(b.url + "/#login=USED"))
	b.see(".problem", "has been used")
	b.photograph("login")
	b.write("input", "wrong\r")
	b.see(".problem", "neither")
	b.write("input", token+"\r")
	b.see("h1", "Overview")
	b.press("button", "Log out")
	b.see("h1", "Log in")
}

func overview(browser context.Context, t *testing.T) {
	syncs := make(chan error)
	s := newSite(t, rig.Options{Wire: withReporting(syncs)})
	s.Say("Ada", "hall", "Luna, hello")
	syncs <- nil
	var picture bytes.Buffer
	rig.Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3, 3))))
	s.Write("personas/luna/avatar.png", picture.String())
	b := s.logIn(browser)
	b.until("document.querySelector('.mind img')?.naturalWidth === 3")
	b.see(".mind", "hall")
	b.see(".mind", "Calls today1")
	syncs <- errDown
	b.see(".health", "check that it is running")
	b.press(".mind", "Luna")
	b.see("h1", "Luna")
}

func findingOneOfMany(browser context.Context, t *testing.T) {
	names := []string{"Luna"}
	for i := range 199 {
		names = append(names, fmt.Sprint("Mind", i))
	}
	b := newSite(t, rig.Options{Names: names}).logIn(browser)
	b.see("h2", "200 Minds")
	b.photograph("crowd")
	b.write("aside input", "mind198")
	b.until("document.querySelectorAll('.roster a').length === 1")
	b.press(".roster a", "Mind198")
	b.see("h1", "Mind198")
}

func chat(browser context.Context, t *testing.T) {
	b := newSite(t, rig.Options{Names: []string{"Luna", "Orin"}}).logIn(browser)
	b.press(".roster a", "Luna")
	b.see("h3", "Just you and Luna")
	b.until("new MutationObserver(() => { window.previewed ||= document.querySelector('.writing') }).observe(document.body, {subtree: true, childList: true}) ?? true")
	b.Answer(fakemodel.Say("Bees! On a roof?", "Sam keeps bees.").Text)
	b.write(".composer textarea", "I keep bees\r")
	b.see(".line:not(.writing)", "On a roof?")
	b.see(".why", "Sam keeps bees.")
	b.until("window.previewed && document.querySelectorAll('.line').length === 2")

	b.press("a", "Rooms")
	b.see("h1", "lobby")
	b.Say("Ada", "lobby", "Luna, I am in the terminal")
	b.see(".person", "I am in the terminal")
	b.Answer(fakemodel.Say("Aye.").Text)
	b.write(".composer textarea", "Orin, are you there?\r")
	b.see(".why", "Why Orin said that")
	b.press(".why a", "exact prompt")
	b.see("pre", "> Orin, are you there?")
}

func markupStaysText(browser context.Context, t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Write(lunaFile, fmt.Sprintf("name: %q\nidentity: %[1]q\naliases: [Luna]\n", markup))
	s.Model.SetScript(rig.Sleeper{}.Script(func(fakemodel.Request) fakemodel.Reply {
		return fakemodel.JSON(object{"say": "So: " + markup, "remember": []object{{"text": markup, "salience": 8}}, "desk": []object{{"kind": "follow_up", "text": markup}}})
	}))
	s.Say(markup, "lobby", "Luna, "+markup)
	s.api.post(luna+"sleep", object{})
	b := s.logIn(browser)
	for page, where := range map[string]string{
		"overview": ".mind h3", "room": ".person b", "room/lobby": ".person .words", "minds/luna/turns": "blockquote", "minds/luna/memory": ".rows",
		"minds/luna/persona": ".voice", "minds/luna/sleep": ".change", "minds/luna/desk": ".rows", "minds/luna/trends": ".bond",
	} {
		b.visit(page)
		b.see(where, markup)
		b.until("!document.querySelector('u, [onerror]')")
	}
}

func turnsInADM(browser context.Context, t *testing.T) {
	s := newSite(t, rig.Options{})
	confide(s)
	b := s.logIn(browser)
	b.visit("minds/luna/turns")
	b.see(".withheld", "Withheld")
	lacks(t, b.text(), secret)
	b.press("button", "Show DMs")
	b.write("dialog input", "a bug report\r")
	b.see(".banner", "journal")
	b.see("pre", "I hide a quetzal")
	b.photograph("revealed")
	b.press("button", "Hide them")
	b.see(".withheld", "Withheld")
	b.press("a", "Journal")
	b.see(".row", "showed DMs · a bug report")
}

func curating(browser context.Context, t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Tell(operator, "luna", "I live in Trondheim", "Sam lives in Trondheim.")
	s.Say("Ben", "hall", "Luna, the launch is on Friday")
	b := s.logIn(browser)
	b.visit("minds/luna/memory")
	b.choose("[name=room]", "local:hall")
	b.see(".results", "that room")
	has(t, b.text(), "Friday")
	lacks(t, b.text(), "Trondheim")
	b.choose("[name=room]", "")
	b.until("(document.querySelector('main').focus(), true)")
	b.do(chromedp.KeyEvent("/Trondheim"))
	b.see(".results", "best matches")
	b.press(".results a", "Sam lives")
	b.see(".detail a", "I live in Trondheim")
	for _, step := range [][2]string{{"Pin", "Unpin"}, {"Retire", "Restore"}, {"Restore", "Retire"}} {
		b.press("button", step[0])
		b.see("button", step[1])
	}
	b.press("button", "Correct")
	b.write("dialog textarea", "Sam lives in Bergen.")
	b.photograph("dialog")
	b.press("dialog button", "Save")
	b.see("blockquote", "Bergen")
	b.until("!document.querySelector('dialog')")
	b.press("button", "Forget")
	b.press("dialog button", "Forget")
	b.see(".toast", "Forgotten")
	lacks(t, s.Everything("luna"), "Trondheim", "Bergen")
}

func editing(browser context.Context, t *testing.T) {
	b := newSite(t, rig.Options{}).logIn(browser)
	b.visit("minds/luna/persona")
	b.write(".editor", "name: Luna\rtonne: x")
	b.see(".problem", "persona.yaml:2")
	b.write(".editor", "# mine\rname: Luna\rtone: You whisper.")
	b.see(".voice", "You whisper.")
	b.press("button", "Save")
	b.see(".toast", "Saved")
	has(t, b.read(lunaFile), "# mine")

	b.visit("minds/luna/persona")
	b.write(".editor", "name: Moon")
	b.Write(lunaFile, "name: Luna\ntone: Newer.\n")
	b.press("button", "Save")
	b.see(".problem", "has changed since")
	b.press("button", "Discard")
	b.see(".voice", "Newer.")
}

func importing(browser context.Context, t *testing.T) {
	b := newSite(t, rig.Options{}).logIn(browser)
	const card = `{"name":"Wren","description":"A lighthouse keeper."}`
	b.until(`((dataTransfer) => (dataTransfer.items.add(new File([%s], 'wren.json')), dispatchEvent(new DragEvent('drop', {dataTransfer}))))(new DataTransfer())`, card)
	b.see("dialog", "Imported Wren")
	b.see(".voice", "lighthouse")
	b.press("dialog button", "Done")
	b.until("!document.querySelector('dialog')")
	b.Write("wren.json", card)
	b.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{filepath.Join(b.Home, "wren.json")}))
	b.write("dialog input", "second\r")
	b.see("dialog", "Imported Wren")
	has(t, b.read("personas/second/persona.yaml"), "lighthouse")
}

func sleeping(browser context.Context, t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Tell(operator, "luna", "I keep bees", "Sam keeps bees.")
	s.Model.SetScript(rig.Sleeper{}.Script(nil))
	b := s.logIn(browser)
	b.visit("minds/luna/sleep")
	b.press("button", "Try without")
	b.see("h3", "A trial")
	b.press("button", "Sleep now")
	b.see(".row", "kept")
	b.see(".change", "Sam keeps bees.")
	slept := s.note("bees").Status
	b.press("button", "Undo")
	b.press("dialog button", "Undo")
	b.see(".chip", "Undone")
	if undone := s.note("bees").Status; slept != memory.Durable || undone != memory.Fresh {
		t.Fatal(slept, undone)
	}
}

// ordering has the model ask for a tool that needs approval, when it is told to order.
func ordering(req fakemodel.Request) fakemodel.Reply {
	if last := req.Messages[len(req.Messages)-1].Text; strings.HasSuffix(strings.TrimSpace(last), "order lunch") {
		return fakemodel.Reply{Calls: []fakemodel.Call{{Name: "town_order", Arguments: `{"dish":"soup"}`}}}
	}
	return fakemodel.Say("I have asked.")
}

func withTools(tools *toolserver.Server) string {
	return fmt.Sprintf("tools: {town: {url: %q}}\nminds: {luna: {tools: [town]}}\n", tools.URL)
}

func deskWork(browser context.Context, t *testing.T) {
	tools := toolserver.Start(t)
	s := newSite(t, rig.Options{Settings: withTools(tools)})
	s.Model.SetScript(ordering)
	s.Say("Ada", "hall", "Luna, order lunch")
	b := s.logIn(browser)
	b.visit("minds/luna/desk")
	b.press("button", "Add to the desk")
	b.write("dialog textarea", "Ask about the exam")
	b.choose("[name=when]", "2027-03-05T09:00")
	b.press("dialog button", "Add it")
	b.see(".row", "Ask about the exam")
	b.see("pre", "soup")
	b.press("button", "Approve")
	servers.Await(t, "the order", func() bool { return tools.Calls("order") == 1 })
}
