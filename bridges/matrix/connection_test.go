//go:build servers

package matrix_test

import (
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"minds/bridges"
	"minds/bridges/matrix"
	"minds/config"
	"minds/test/servers"
)

func init() {
	maps.Copy(scenarios, map[string]func(*rig){
		"CursorWaitsForTheDesk":     cursorWaitsForTheDesk,
		"FailedLookUpReconnects":    failedLookUpReconnects,
		"LoginLimitIsReported":      loginLimitIsReported,
		"OneAccountFailsAlone":      oneAccountFailsAlone,
		"CheckNamesEachProblem":     checkNamesEachProblem,
		"AppserviceAddsMindsAtOnce": appserviceAddsMindsAtOnce,
	})
}

// answer makes the relay answer for the homeserver whenever when holds.
func (r *rig) answer(status int, body string, when func(*http.Request) bool) {
	r.relay.Intercept(func(w http.ResponseWriter, request *http.Request, upstream http.Handler) {
		if !when(request) {
			upstream.ServeHTTP(w, request)
			return
		}
		if status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "1")
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func (r *rig) devices() (ids []any) {
	for _, device := range r.call(r.luna, "GET", "/devices", nil)["devices"].([]any) {
		ids = append(ids, device.(object)["device_id"])
	}
	return ids
}

func cursorWaitsForTheDesk(r *rig) {
	r.start()
	room := r.seated(private())
	r.locked(func() { r.refusing = true })
	event := r.say(r.ada, room, "keep this")
	r.awaitHealth("the desk is down")
	r.stop()
	r.locked(func() { r.refusing = false })
	r.start()
	r.equal("ContextOnly", r.heard("luna", event).ContextOnly, false)
	r.stop()
	r.start()
	r.equal("deliveries", len(r.deliveries("luna", withID(event))), 1)
}

func failedLookUpReconnects(r *rig) {
	r.start()
	room := r.seated(private())
	earlier := r.send(part(room, bridges.Reply{Text: "Hello."}))
	r.answer(http.StatusInternalServerError, `{"errcode":"M_UNKNOWN"}`, func(request *http.Request) bool { return strings.Contains(request.URL.Path, "/event/") })
	reply := r.message(r.ada, room, object{"body": "hi", "m.relates_to": object{"m.in_reply_to": object{"event_id": earlier}}})
	r.awaitHealth("look up an event")
	r.relay.Intercept(nil)
	r.awaitHealth("")
	r.equal("replied to", r.heard("luna", reply).ReplyTo.Sender, luna)
}

func loginLimitIsReported(r *rig) {
	r.answer(http.StatusTooManyRequests, `{"errcode":"M_LIMIT_EXCEEDED"}`, func(*http.Request) bool { return true })
	r.launch()
	r.awaitHealth("another login in 1s")
	r.relay.Intercept(nil)
	r.awaitHealth("")
}

func oneAccountFailsAlone(r *rig) {
	orin := r.addAccount("Orin")
	r.settings.Accounts["orin"] = config.MatrixAccount{User: orin.ID, Password: "wrong"}
	r.settings.Accounts["luna"] = config.MatrixAccount{User: r.luna.ID, Token: config.Secret(r.luna.Token)}
	r.launch()
	r.awaitHealth("refuses the password for " + orin.ID)
	room := r.seated(private())
	r.heard("luna", r.send(part(room, bridges.Reply{Text: "Still here."})))
	r.stop()

	r.call(r.luna, "POST", "/logout", object{})
	if err := matrix.New(r.settings).Run(r.Context(), r.session()); !errors.Is(err, bridges.ErrFatal) || !strings.Contains(err.Error(), "no longer accepts the token") {
		r.Errorf("Run returned %v", err)
	}
}

func checkNamesEachProblem(r *rig) {
	orin := r.addAccount("Orin")
	r.settings.Accounts["orin"] = config.MatrixAccount{User: orin.ID, Token: config.Secret(r.ada.Token)}
	r.settings.Appservice = &config.MatrixAppservice{ServerName: servers.ServerName, Token: "unknown-to-the-homeserver"}
	findings := matrix.New(r.settings).Check(r.Context())
	for i, want := range []bridges.Finding{{Text: "signs in as " + r.luna.ID}, {Text: "belongs to " + r.ada.ID, Problem: true}, {Text: "minds matrix registration", Problem: true}} {
		if got := findings[i]; got.Problem != want.Problem || !strings.Contains(got.Text, want.Text) {
			r.Errorf("got %v, want %v", got, want)
		}
	}
	r.equal("devices left behind", r.devices(), []any{r.luna.Device})
}

// TestStricterHomeserver has a homeserver of its own, which it restarts with tokens that expire and a limit on messages.
func TestStricterHomeserver(t *testing.T) {
	t.Parallel()
	r := newRig(t, servers.Synapse(t), nil)
	r.start()
	room := r.seated(private())
	early := part(room, bridges.Reply{Text: "Before the restart."})
	sent := r.send(early)
	r.homeserver.Restart(object{"nonrefreshable_access_token_lifetime": "8s", "rc_message": object{"per_second": 1, "burst_count": 1}})
	r.heard("luna", r.say(r.ada, room, "after the restart"))
	r.equal("found", r.find(early), sent)

	var limited, logins atomic.Int32
	r.relay.Intercept(func(w http.ResponseWriter, request *http.Request, upstream http.Handler) {
		answer := httptest.NewRecorder()
		upstream.ServeHTTP(answer, request)
		if answer.Code == http.StatusTooManyRequests {
			limited.Add(1)
		} else if strings.HasSuffix(request.URL.Path, "/login") {
			logins.Add(1)
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
	servers.Await(r, "a send to outlast the rate limit", func() bool {
		r.send(part(room, bridges.Reply{Text: "Quickly."}))
		return limited.Load() > 0
	})

	r.stop()
	r.must(r.session().Desk.Save(r.Context(), r.luna.ID+" login", object{})) // so that the next token is one that expires
	r.start()
	devices, before := r.devices(), logins.Load()
	servers.Await(r, "a soft logout", func() bool {
		r.call(r.luna, "PUT", "/user/"+r.luna.ID+"/account_data/m.direct", object{rand.Text(): []string{}}) // ends the poll in hand
		return logins.Load() > before
	})
	r.heard("luna", r.say(r.ada, room, "after the logout"))
	r.equal("devices", r.devices(), devices)
}

func appserviceAddsMindsAtOnce(r *rig) {
	r.settings.Appservice = &appservice
	r.start()
	r.addMind("Wren")
	wren := "@minds_wren:" + servers.ServerName
	dm := r.create(r.ada, direct(), wren)
	d := r.heard("wren", r.say(r.ada, dm, "hello"))
	r.equal("delivery", []any{d.Room.Place.Audience, d.ContextOnly}, []any{dmOf(r.ada), false})
	r.stop()
	r.start()
	sent := r.send(part(dm, bridges.Reply{Mind: "wren", Text: "Hello."}))
	r.equal("sender", r.call(r.ada, "GET", "/rooms/"+dm+"/event/"+sent, nil)["sender"], wren)
	keys := r.call(r.ada, "POST", "/keys/query", object{"device_keys": object{wren: []string{}}})
	r.equal("devices and identities", []int{len(keys["device_keys"].(object)[wren].(object)), len(keys["master_keys"].(object))}, []int{1, 1})
}
