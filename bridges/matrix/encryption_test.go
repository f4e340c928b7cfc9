//go:build servers && goolm

package matrix_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"

	"minds/bridges"
	"minds/bridges/matrix"
	"minds/config"
	"minds/desk"
	"minds/test/matrix/nio"
	"minds/test/matrix/relay"
	"minds/test/servers"
)

func init() {
	maps.Copy(scenarios, map[string]func(*rig){
		"EncryptedDM":                  encryptedDM,
		"KeysFollowReaders":            keysFollowReaders,
		"LateKeyAcrossRestart":         lateKeyAcrossRestart,
		"OlderBackupStillTalks":        olderBackupStillTalks,
		"NeverInTheClear":              neverInTheClear,
		"NewDeviceKeepsTheIdentity":    newDeviceKeepsTheIdentity,
		"AnotherClientsKeysAreLeftBe":  anotherClientsKeysAreLeftBe,
		"PrivateReplyOpensEncryptedDM": privateReplyOpensEncryptedDM,
	})
}

var megolm = object{"algorithm": "m.megolm.v1.aes-sha2"}

func (r *rig) logIn(user servers.MatrixUser) *nio.Person {
	return r.driver.LogIn(r, r.homeserver.URL, user)
}

// exchange has a person and Luna each read a message from the other.
func (r *rig) exchange(person *nio.Person, room, text string) {
	r.Helper()
	d := r.heard("luna", person.Say(room, text+"?"))
	r.equal("heard", []any{d.Text, d.ContextOnly}, []any{text + "?", false})
	p := part(room, bridges.Reply{Text: text + "!"})
	sent := r.send(p)
	r.equal("read", person.Await(room, r.luna.ID, text+"!"), nio.Message{ID: sent, Sender: r.luna.ID, Body: text + "!", Encrypted: true})
	r.equal("found", r.find(p), sent)
}

func (r *rig) documents() []desk.Doc {
	docs, err := r.store.List(r.Context(), desk.ConnectionSpace("matrix"), desk.Range{})
	r.must(err)
	return docs
}

func (r *rig) notOnDesk(text string) {
	r.Helper()
	for _, doc := range r.documents() {
		if bytes.Contains(doc.Value, []byte(text)) {
			r.Errorf("%s holds %q", doc.Key, text)
		}
	}
}

func encryptedDM(r *rig) {
	r.start()
	ada := r.logIn(r.ada)
	dm := ada.Create(nio.Room{Direct: true, Encrypted: true, Invite: []string{r.luna.ID}})
	r.exchange(ada, dm, "straight after the invitation")
	r.stop()
	missed := ada.Say(dm, "while you were away")
	r.start()
	r.equal("missed", r.heard("luna", missed).Text, "while you were away")
	r.exchange(ada, dm, "after a restart")
	r.equal("file", r.heard("luna", ada.SendFile(dm, "list.txt", "eggs")).Attachments,
		[]bridges.Attachment{{Name: "list.txt", MediaType: "text/plain", Data: []byte("eggs")}})
	r.notOnDesk("after a restart")

	_, ciphertext := r.event(dm, missed)
	replayed := r.post(r.ada, dm, "m.room.encrypted", ciphertext)
	r.exchange(ada, dm, "after a replay")
	r.equal("deliveries of a replay", len(r.deliveries("luna", withID(replayed))), 0)

	long := part(dm, bridges.Reply{Text: strings.Repeat("*\"é\"* ", 4000)})
	for long.Index, long.Text = range r.Split(long.Reply) {
		r.send(long)
	}
}

func keysFollowReaders(r *rig) {
	r.start()
	ada, ben := r.logIn(r.ada), r.logIn(r.homeserver.Register(r, "Ben"))
	room := ada.Create(nio.Room{Name: "Back room", Encrypted: true, Invite: []string{r.luna.ID}})
	r.exchange(ada, room, "before Ben")
	r.act(r.ada, room, "invite", &ben.MatrixUser)
	ben.Join(room)
	r.exchange(ben, room, "with Ben")
	r.exchange(r.logIn(ben.MatrixUser), room, "on Ben's new device")

	key := func() any {
		_, content := r.event(room, r.send(part(room, bridges.Reply{Text: "hello"})))
		return content["session_id"]
	}
	withBen := key()
	r.equal("key while nothing changes", key(), withBen)
	r.act(r.ada, room, "kick", &ben.MatrixUser)
	r.heard("luna", ada.Say(room, "Ben has gone"))
	if key() == withBen {
		r.Error("the key that Ben holds is still in use")
	}
}

func lateKeyAcrossRestart(r *rig) {
	r.start()
	slow, held := relay.Start(r, r.homeserver.URL), make(chan func(), 10)
	slow.Intercept(func(w http.ResponseWriter, request *http.Request, upstream http.Handler) {
		if !strings.Contains(request.URL.Path, "/sendToDevice/m.room.encrypted") {
			upstream.ServeHTTP(w, request)
			return
		}
		relay.Keep(request)
		later := request.Clone(context.Background())
		held <- func() { upstream.ServeHTTP(httptest.NewRecorder(), later) }
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, "{}")
	})
	ada := r.driver.LogIn(r, slow.URL, r.ada)
	request := direct()
	request["room_version"] = "3" // whose event ids may hold a slash
	request["initial_state"] = []object{{"type": "m.room.encryption", "content": megolm}}
	dm := r.seated(request)
	ada.AwaitMembers(dm, r.luna.ID)
	regretted, kept := ada.Say(dm, "regretted"), ada.Say(dm, "my birthday is in May")
	sent := 2
	for ; !strings.Contains(kept, "/"); sent++ {
		kept = ada.Say(dm, "my birthday is in May")
	}
	r.awaitHealth(fmt.Sprint("no key has come for ", sent))
	r.stop()
	r.redact(dm, regretted)
	r.setState(dm, "m.room.name", object{"name": "No longer a DM"})
	r.launch()
	r.awaitHealth("no key has come")

	(<-held)()
	d := r.heard("luna", kept)
	r.equal("delivery", []any{d.Text, d.Room.Place.Audience, d.ContextOnly}, []any{"my birthday is in May", dmOf(r.ada), false})
	r.awaitHealth("")
	r.awaitPlace(dm, closed(dm))
	r.equal("deliveries of a redacted message", len(r.deliveries("luna", withID(regretted))), 0)
}

func olderBackupStillTalks(r *rig) {
	r.start()
	ada := r.logIn(r.ada)
	dm := ada.Create(nio.Room{Direct: true, Encrypted: true, Invite: []string{r.luna.ID}})
	r.exchange(ada, dm, "before the backup")
	r.stop()
	backup := r.documents()
	r.start()
	r.exchange(ada, dm, "after the backup")
	r.stop()

	restore := desk.Commit{Put: map[string][]byte{}}
	for _, doc := range r.documents() {
		restore.Put[doc.Key] = nil
	}
	for _, doc := range backup {
		restore.Put[doc.Key] = doc.Value
	}
	r.must(r.store.Commit(r.Context(), desk.ConnectionSpace("matrix"), restore))
	r.start()
	r.exchange(ada, dm, "after the restore")
}

func neverInTheClear(r *rig) {
	r.start()
	room, resume := r.seated(private()), make(chan struct{})
	polling := make(chan struct{}, 10)
	r.relay.Intercept(func(w http.ResponseWriter, request *http.Request, upstream http.Handler) {
		if strings.HasSuffix(request.URL.Path, "/sync") {
			polling <- struct{}{}
			select {
			case <-resume:
			case <-request.Context().Done():
			}
		}
		upstream.ServeHTTP(w, request)
	})
	r.say(r.ada, room, "this ends the poll in hand")
	<-polling
	r.setState(room, "m.room.encryption", megolm)
	p := part(room, bridges.Reply{Text: "a secret"})
	if _, err := r.Send(r.Context(), p); err == nil {
		r.Fatal("sent before the sync showed that the room is encrypted")
	}
	r.relay.Intercept(nil)
	close(resume)
	var sent string
	servers.Await(r, "the retry", func() bool {
		sent, _ = r.Send(r.Context(), p)
		return sent != ""
	})
	for _, event := range []string{sent, r.send(part(room, bridges.Reply{Reaction: "👍", Answers: sent}))} {
		kind, _ := r.event(room, event)
		r.equal("type", kind, "m.room.encrypted")
	}
}

// identity returns Luna's master key, once checking that it vouches for each of her devices.
func (r *rig) identity() any {
	r.Helper()
	keys := r.call(r.ada, "POST", "/keys/query", object{"device_keys": object{r.luna.ID: []string{}}})
	of := func(section string) object { return keys[section].(object)[r.luna.ID].(object) }
	r.equal("devices", len(of("device_keys")), 1)
	for _, device := range of("device_keys") {
		for signer := range of("self_signing_keys")["keys"].(object) {
			if device.(object)["signatures"].(object)[r.luna.ID].(object)[signer] == nil {
				r.Error("the device is not cross-signed")
			}
		}
	}
	return of("master_keys")["keys"]
}

func newDeviceKeepsTheIdentity(r *rig) {
	r.start()
	identity := r.identity()
	logOut := func() {
		r.stop()
		r.luna.Token = r.call(servers.MatrixUser{}, "POST", "/login", object{"type": "m.login.password", "user": r.luna.ID, "password": r.luna.Password})["access_token"].(string)
		r.call(r.luna, "POST", "/logout/all", object{})
	}
	logOut()
	r.start()
	r.equal("identity after a logout", r.identity(), identity)

	recovery, err := matrix.RecoveryKey(r.Context(), r.settings, r.store, "luna")
	r.must(err)
	logOut()
	r.store = newRig(r.T, r.homeserver, r.driver).store
	r.settings.Accounts["luna"] = config.MatrixAccount{User: r.luna.ID, Password: config.Secret(r.luna.Password), RecoveryKey: config.Secret(recovery)}
	r.start()
	r.equal("identity after losing the desk", r.identity(), identity)
}

func anotherClientsKeysAreLeftBe(r *rig) {
	r.settings.Accounts["luna"] = config.MatrixAccount{User: r.luna.ID, Token: config.Secret(r.luna.Token)}
	r.start()
	plain, sealed := r.seated(private()), r.seated(private())
	r.stop()
	r.setState(sealed, "m.room.encryption", megolm)
	r.store = newRig(r.T, r.homeserver, r.driver).store
	r.launch()
	r.awaitHealth("another client holds the keys")
	r.undeliverable(part(sealed, bridges.Reply{Text: "a secret"}))
	r.send(part(plain, bridges.Reply{Text: "Hello."}))
}

func privateReplyOpensEncryptedDM(r *rig) {
	r.start()
	ada, lobby := r.logIn(r.ada), r.seated(public())
	r.send(part(lobby, bridges.Reply{Text: "Your notes", Notice: true, OnlyFor: "matrix:" + r.ada.ID}))
	invites := r.call(r.ada, "GET", "/sync", nil)["rooms"].(object)["invite"].(object)
	r.equal("DMs opened", len(invites), 1)
	for dm := range invites {
		ada.Join(dm)
		r.equal("encrypted", ada.Await(dm, r.luna.ID, "Your notes").Encrypted, true)
	}
}
