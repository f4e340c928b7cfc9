//go:build servers

package matrix_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"maunium.net/go/mautrix"

	"minds/bridges"
	"minds/test/servers"
)

func init() {
	maps.Copy(scenarios, map[string]func(*rig){
		"BacklogIsContextOnly":  backlogIsContextOnly,
		"EveryMindHears":        everyMindHears,
		"EditsAndRedactions":    editsAndRedactions,
		"Attachments":           attachments,
		"RepliesAreFormatted":   repliesAreFormatted,
		"LongRepliesFit":        longRepliesFit,
		"PrivateRepliesGoToADM": privateRepliesGoToADM,
		"ProfileFollowsPersona": profileFollowsPersona,
	})
}

var luna = bridges.Person{ID: "mind:luna", Name: "Luna", Mind: "luna"}

func backlogIsContextOnly(r *rig) {
	old := r.create(r.ada, public())
	r.act(r.luna, old, "join", nil)
	beforeFirstStart := r.say(r.ada, old, "Luna, are you there?")
	r.start()
	r.stop()
	missed := r.say(r.ada, old, "Luna, and now?")
	room := r.create(r.ada, private())
	beforeInvite := r.say(r.ada, room, "Luna would like this")
	r.act(r.ada, room, "invite", &r.luna)
	afterInvite := r.say(r.ada, room, "Luna, welcome")
	for range 52 {
		r.say(r.ada, room, "chatter")
	}
	r.start()
	notice := r.message(r.ada, old, object{"msgtype": "m.notice", "body": "Luna, a build failed"})
	for event, want := range map[string]bool{beforeFirstStart: true, missed: false, beforeInvite: true, afterInvite: false, notice: true} {
		d := r.heard("luna", event)
		r.equal("ContextOnly of "+d.Text, d.ContextOnly, want)
	}
}

func everyMindHears(r *rig) {
	orin := r.addAccount("Orin")
	r.start()
	lobby := r.create(r.ada, public(), r.luna.ID, orin.ID)
	hello := r.message(r.ada, lobby, object{"body": "Luna: hello", "m.mentions": object{"user_ids": []string{r.luna.ID}}})
	for _, mind := range []string{"luna", "orin"} {
		d := r.heard(mind, hello)
		r.equal(mind, []any{d.Connection, d.Room.Name, d.Room.Minds, d.Sender, d.Mentions, d.ContextOnly},
			[]any{"matrix", "Lobby", []string{"luna", "orin"}, bridges.Person{ID: "matrix:" + r.ada.ID, Name: "Ada"}, []bridges.Person{luna}, false})
	}
	answer := r.send(part(lobby, bridges.Reply{Text: "Hello."}))
	r.equal("sender", r.heard("orin", answer).Sender, luna)
	r.equal("echo", r.heard("luna", answer).Sender, luna)

	d := r.heard("orin", r.message(r.ada, lobby, object{
		"body": "> <" + r.luna.ID + "> Hello.\n\nOrin, and you?", "m.mentions": object{"user_ids": []string{r.luna.ID}},
		"m.relates_to": object{"m.in_reply_to": object{"event_id": answer}},
	}))
	r.equal("reply", []any{d.Text, d.ReplyTo, len(d.Mentions)}, []any{"Orin, and you?", &bridges.Quote{Event: answer, Sender: luna}, 0})
	d = r.heard("orin", r.message(r.ada, lobby, object{"body": "aside", "m.relates_to": object{
		"rel_type": "m.thread", "event_id": hello, "is_falling_back": true, "m.in_reply_to": object{"event_id": answer},
	}}))
	r.equal("thread", []any{d.Thread, d.ReplyTo == nil}, []any{hello, true})
	for _, absent := range []string{"$absent", "../..", "$a/b?c#d", "$\x00"} {
		d = r.heard("luna", r.message(r.ada, lobby, object{"body": "what?", "m.relates_to": object{"m.in_reply_to": object{"event_id": absent}}}))
		r.equal("reply to nothing", d.ReplyTo, &bridges.Quote{Event: absent})
	}
	r.equal("another host's Mind", r.heard("luna", r.message(r.ada, lobby, object{"body": "hi", "minds.part": "x.0"})).Sender.Bot, true)

	notice := r.send(part(lobby, bridges.Reply{Text: "Forgotten.", Notice: true}))
	sign := r.send(part(lobby, bridges.Reply{Reaction: "⏳", Answers: hello, Notice: true}))
	r.unheard(lobby, notice, sign, r.post(r.ada, lobby, "m.sticker", object{"body": 7, "url": []int{1}, "m.relates_to": "x"}))
}

func editsAndRedactions(r *rig) {
	r.start()
	room := r.seated(private())
	original := r.say(r.ada, room, "on Monday")
	check := func(event string, kind bridges.Kind, text string) {
		r.Helper()
		d := r.heard("luna", event)
		r.equal("change", []any{d.Kind, d.Target, d.Text, d.Sender.ID}, []any{kind, original, text, "matrix:" + r.ada.ID})
	}
	edit := func(text string) string {
		event := r.message(r.ada, room, object{
			"body": "* " + text, "m.new_content": object{"msgtype": "m.text", "body": text},
			"m.relates_to": object{"rel_type": "m.replace", "event_id": original},
		})
		check(event, bridges.Edit, text)
		return event
	}
	first, second := edit("on Tuesday"), edit("on Friday")
	check(r.redact(room, second), bridges.Edit, "on Tuesday")
	check(r.redact(room, first), bridges.Edit, "on Monday")
	check(r.post(r.ada, room, "m.reaction", object{"m.relates_to": object{"rel_type": "m.annotation", "event_id": original, "key": "👍"}}), bridges.Reaction, "👍")
	check(r.redact(room, original), bridges.Deletion, "")
}

func picture() []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 4, 4)))
	return encoded.Bytes()
}

func attachments(r *rig) {
	r.start()
	room := r.seated(private())
	uploader, err := mautrix.NewClient(r.homeserver.URL, "", r.ada.Token)
	r.must(err)
	upload := func(data []byte) string {
		uploaded, err := uploader.UploadBytes(r.Context(), data, "application/octet-stream")
		r.must(err)
		return uploaded.ContentURI.String()
	}
	for _, c := range []struct {
		address string
		want    bridges.Attachment
	}{
		{upload(picture()), bridges.Attachment{Name: "cat.png", MediaType: "image/png", Data: picture()}},
		{upload([]byte("eggs")), bridges.Attachment{Name: "list.txt", MediaType: "text/plain", Data: []byte("eggs")}},
		{upload(bytes.Repeat([]byte("a"), bridges.MaxTextFileBytes+1)), bridges.Attachment{Name: "long.txt", MediaType: "text/plain"}},
		{upload([]byte("%PDF")), bridges.Attachment{Name: "paper.pdf", MediaType: "application/pdf"}},
		{r.homeserver.URL + "/health", bridges.Attachment{Name: "not-media.txt", MediaType: "text/plain"}},
	} {
		d := r.heard("luna", r.message(r.ada, room, object{
			"msgtype": "m.file", "body": "look", "filename": c.want.Name, "url": c.address, "info": object{"mimetype": c.want.MediaType},
		}))
		r.equal(c.want.Name, []any{d.Text, d.Attachments}, []any{"look", []bridges.Attachment{c.want}})
	}
}

func repliesAreFormatted(r *rig) {
	r.start()
	room := r.seated(private())
	root := r.say(r.ada, room, "a question")
	r.must(r.Typing(r.Context(), "luna", "matrix:"+room, "", true))
	p := part(room, bridges.Reply{
		Text: "**Yes**, @Ada. Tell @Ben and @room.", Thread: root, Answers: root, Quote: true,
		People: []bridges.Person{{ID: "matrix:" + r.ada.ID, Name: "Ada"}, {ID: "matrix:@ben:elsewhere.test", Name: "Ben"}},
	})
	r.equal("found before sending", r.find(p), "")
	sent := r.send(p)
	_, content := r.event(room, sent)
	r.equal("mentions", content["m.mentions"], object{"user_ids": []any{r.ada.ID}})
	r.equal("relation", content["m.relates_to"], object{"rel_type": "m.thread", "event_id": root, "m.in_reply_to": object{"event_id": root}})
	if html := fmt.Sprint(content["formatted_body"]); !strings.Contains(html, "<strong>Yes</strong>") || strings.Contains(html+fmt.Sprint(content["body"]), "@room") {
		r.Errorf("posted %q", content)
	}
	r.equal("sent again", r.send(p), sent)

	r.stop()
	r.call(r.luna, "POST", "/logout/all", object{}) // transaction ids go with the device
	r.start()
	r.equal("found from a new device", r.find(p), sent)
	r.equal("the same text in another reply", r.find(part(room, p.Reply)), "")
	kind, content := r.event(room, r.send(part(room, bridges.Reply{Reaction: "🎉", Answers: root})))
	r.equal("reaction", []any{kind, content["m.relates_to"]}, []any{"m.reaction", object{"rel_type": "m.annotation", "event_id": root, "key": "🎉"}})
}

func longRepliesFit(r *rig) {
	r.start()
	room := r.seated(private())
	p := part(room, bridges.Reply{Text: "```go\n" + strings.Repeat("if a < b && c > \"d\" {}\n", 1500) + "```\n" + strings.Repeat("> \"é\" &\n\n", 3000)})
	parts := r.Split(p.Reply)
	if len(parts) < 3 {
		r.Fatalf("%d parts", len(parts))
	}
	for p.Index, p.Text = range parts {
		r.equal("unpaired fences", strings.Count(p.Text, "```")%2, 0)
		_, content := r.event(room, r.send(p))
		r.equal("body", content["body"], p.Text)
	}
}

func privateRepliesGoToADM(r *rig) {
	r.start()
	lobby := r.seated(public())
	p := part(lobby, bridges.Reply{Text: "Your notes", Notice: true, OnlyFor: "matrix:" + r.ada.ID, Answers: r.say(r.ada, lobby, "!memories"), Quote: true})
	r.equal("found before sending", r.find(p), "")
	sent := r.send(p)
	r.equal("found", r.find(p), sent)
	again := r.send(part(lobby, p.Reply))

	invites := r.call(r.ada, "GET", "/sync", nil)["rooms"].(object)["invite"].(object)
	r.equal("DMs opened", len(invites), 1)
	for dm := range invites {
		r.act(r.ada, dm, "join", nil)
		for _, event := range []string{sent, again} {
			_, content := r.event(dm, event)
			r.equal("post", []any{content["msgtype"], content["body"], content["m.relates_to"]}, []any{"m.notice", "Your notes", nil})
		}
		r.equal("audience", r.heard("luna", r.say(r.ada, dm, "thanks")).Room.Place.Audience, dmOf(r.ada))
	}
}

func profileFollowsPersona(r *rig) {
	avatar := filepath.Join(r.TempDir(), "luna.png")
	r.must(os.WriteFile(avatar, picture(), 0o600))
	r.profiles[0].Avatar = avatar
	r.start()
	shows := func(name string) func() bool {
		return func() bool {
			profile := r.call(r.ada, "GET", "/profile/"+r.luna.ID, nil)
			return profile["displayname"] == name && profile["avatar_url"] != nil
		}
	}
	servers.Await(r, "the name and picture", shows("Luna"))
	r.locked(func() { r.profiles[0].Name = "Selene" })
	servers.Await(r, "the new name", shows("Selene"))
}
