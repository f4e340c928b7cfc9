//go:build servers

package matrix_test

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"minds/bridges"
	"minds/bridges/matrix"
	"minds/config"
	"minds/test/servers"
)

func init() {
	maps.Copy(scenarios, map[string]func(*rig){
		"CursorWaitsForTheDesk":     cursorWaitsForTheDesk,
		"FailedLookUpReconnects":    failedLookUpReconnects,
		"RateLimitIsWaitedOut":      rateLimitIsWaitedOut,
		"OneAccountFailsAlone":      oneAccountFailsAlone,
		"CheckNamesEachProblem":     checkNamesEachProblem,
		"SoftLogoutKeepsTheDevice":  softLogoutKeepsTheDevice,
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

func rateLimitIsWaitedOut(r *rig) {
	const limited = `{"errcode":"M_LIMIT_EXCEEDED"}`
	r.answer(http.StatusTooManyRequests, limited, func(*http.Request) bool { return true })
	r.launch()
	r.awaitHealth("another login in 1s")
	r.relay.Intercept(nil)
	room := r.seated(private())
	var attempts atomic.Int32
	r.answer(http.StatusTooManyRequests, limited, func(request *http.Request) bool {
		return strings.Contains(request.URL.Path, "/send/") && attempts.Add(1) == 1
	})
	began := time.Now()
	r.send(part(room, bridges.Reply{Text: "Hello."}))
	r.equal("attempts, and whether Retry-After was kept", []any{attempts.Load(), time.Since(began) >= time.Second}, []any{int32(2), true})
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

func softLogoutKeepsTheDevice(r *rig) {
	r.start()
	room, devices := r.seated(private()), r.devices()
	var expired atomic.Pointer[string]
	r.answer(http.StatusUnauthorized, `{"errcode":"M_UNKNOWN_TOKEN","soft_logout":true}`, func(request *http.Request) bool {
		token := request.Header.Get("Authorization")
		expired.CompareAndSwap(nil, &token)
		return token == *expired.Load()
	})
	r.say(r.ada, room, "this ends the poll in hand")
	servers.Await(r, "the token to be refused", func() bool { return expired.Load() != nil })
	r.heard("luna", r.say(r.ada, room, "hello again"))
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
