//go:build servers

package matrix_test

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"minds/audience"
	"minds/bridges"
	"minds/bridges/matrix"
	"minds/config"
	"minds/desk"
	"minds/desk/sqlite"
	"minds/test/matrix/nio"
	"minds/test/matrix/relay"
	"minds/test/servers"
)

type object = map[string]any

const community = "matrix:" + servers.ServerName

var appservice = config.MatrixAppservice{ServerName: servers.ServerName, Token: config.Secret(rand.Text()), Prefix: "minds_"}

// scenarios each get their own accounts and desk on one shared homeserver.
var scenarios = map[string]func(*rig){}

func TestOnSynapse(t *testing.T) {
	t.Parallel()
	registration, err := matrix.Registration(config.Matrix{Appservice: &appservice})
	if err != nil {
		t.Fatal(err)
	}
	driver := nio.Start(t)
	homeserver := servers.Synapse(t, registration)
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(newRig(t, homeserver, driver))
		})
	}
}

// rig runs a bridge as the host would, and records what it is given.
type rig struct {
	*testing.T
	*matrix.Bridge
	homeserver *servers.Homeserver
	driver     *nio.Driver
	relay      *relay.Relay
	settings   config.Matrix
	store      desk.Store
	// ada may invite Minds. luna is a Mind's account.
	ada, luna servers.MatrixUser
	stop      func()

	mu        sync.Mutex
	profiles  []bridges.Profile
	delivered map[string][]bridges.Delivery
	refusing  bool
	health    error
}

func newRig(t *testing.T, homeserver *servers.Homeserver, driver *nio.Driver) *rig {
	store, err := sqlite.Open(filepath.Join(t.TempDir(), "desk.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	r := &rig{
		T: t, homeserver: homeserver, driver: driver, relay: relay.Start(t, homeserver.URL), store: store,
		ada: homeserver.Register(t, "Ada"), delivered: map[string][]bridges.Delivery{},
	}
	r.settings = config.Matrix{Name: "matrix", Homeserver: r.relay.URL, Inviters: []string{r.ada.ID}, Accounts: map[string]config.MatrixAccount{}}
	r.luna = r.addAccount("Luna")
	return r
}

func (r *rig) addAccount(name string) servers.MatrixUser {
	user := r.homeserver.Register(r, "unnamed")
	r.settings.Accounts[r.addMind(name)] = config.MatrixAccount{User: user.ID, Password: config.Secret(user.Password)}
	return user
}

func (r *rig) addMind(name string) (mind string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.profiles = append(r.profiles, bridges.Profile{Mind: strings.ToLower(name), Name: name})
	return strings.ToLower(name)
}

func (r *rig) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *rig) session() bridges.Session {
	return bridges.Session{
		Desk: desk.Space{Store: r.store, Name: desk.ConnectionSpace("matrix")},
		Deliver: func(_ context.Context, d bridges.Delivery, to ...string) error {
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.refusing {
				return errors.New("the desk is down")
			}
			for _, mind := range to {
				r.delivered[mind] = append(r.delivered[mind], d)
			}
			return nil
		},
		Profiles: func() (profiles []bridges.Profile) {
			r.locked(func() { profiles = slices.Clone(r.profiles) })
			return profiles
		},
		Report: func(err error) { r.locked(func() { r.health = err }) },
	}
}

// launch runs a new bridge on the same desk, as a restarted or another process would.
func (r *rig) launch() {
	r.locked(func() { r.health = errors.New("not started") })
	bridge := matrix.New(r.settings)
	ctx, cancel := context.WithCancel(r.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = bridge.Run(ctx, r.session()) })
	r.Bridge, r.stop = bridge, func() {
		cancel()
		running.Wait()
	}
	r.Cleanup(r.stop)
}

func (r *rig) start() {
	r.Helper()
	r.launch()
	r.awaitHealth("")
}

// awaitHealth waits for a problem that contains text, or for none if that is empty.
func (r *rig) awaitHealth(text string) {
	r.Helper()
	var health error
	defer func() {
		if r.Failed() {
			r.Log("health:", health)
		}
	}()
	servers.Await(r, "health "+text, func() bool {
		r.locked(func() { health = r.health })
		return text == "" && health == nil || text != "" && health != nil && strings.Contains(health.Error(), text)
	})
}

func (r *rig) deliveries(mind string, match func(bridges.Delivery) bool) (found []bridges.Delivery) {
	r.locked(func() {
		found = slices.DeleteFunc(slices.Clone(r.delivered[mind]), func(d bridges.Delivery) bool { return !match(d) })
	})
	return found
}

func withID(event string) func(bridges.Delivery) bool {
	return func(d bridges.Delivery) bool { return d.Event == event }
}

// heard waits for an event to reach a Mind.
func (r *rig) heard(mind, event string) bridges.Delivery {
	r.Helper()
	servers.Await(r, "a delivery", func() bool { return len(r.deliveries(mind, withID(event))) > 0 })
	return r.deliveries(mind, withID(event))[0]
}

// unheard checks that events did not reach Luna before one that Ada says after them.
func (r *rig) unheard(room string, events ...string) {
	r.Helper()
	r.heard("luna", r.say(r.ada, room, "afterwards"))
	for _, event := range events {
		r.equal("deliveries of an event that should be unheard", len(r.deliveries("luna", withID(event))), 0)
	}
}

// awaitRoom waits until the last RoomChange of a room satisfies ready.
func (r *rig) awaitRoom(mind, room, what string, ready func(bridges.Room) bool) {
	r.Helper()
	servers.Await(r, what, func() bool {
		changes := r.deliveries(mind, func(d bridges.Delivery) bool { return d.Kind == bridges.RoomChange && d.Room.ID == "matrix:"+room })
		return len(changes) > 0 && ready(changes[len(changes)-1].Room)
	})
}

func (r *rig) awaitPlace(room string, a audience.Audience, communities ...string) {
	r.Helper()
	want := audience.Place{Audience: a, Communities: communities}
	r.awaitRoom("luna", room, "the audience "+string(a), func(got bridges.Room) bool { return cmp.Equal(got.Place, want) })
	got, err := r.Room(r.Context(), "luna", "matrix:"+room)
	r.must(err)
	r.equal("place", got.Place, want)
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) call(user servers.MatrixUser, method, path string, body any) (result object) {
	r.Helper()
	r.homeserver.Call(r, user.Token, method, "/v3"+path, body, &result)
	return result
}

func (r *rig) create(user servers.MatrixUser, request object, invite ...string) string {
	r.Helper()
	request["invite"] = append([]string{}, invite...)
	return r.call(user, "POST", "/createRoom", request)["room_id"].(string)
}

// seated makes a room of Ada's, and waits for Luna to be in it.
func (r *rig) seated(request object, others ...servers.MatrixUser) string {
	r.Helper()
	invite := []string{r.luna.ID}
	for _, other := range others {
		invite = append(invite, other.ID)
	}
	room := r.create(r.ada, request, invite...)
	for _, other := range others {
		r.act(other, room, "join", nil)
	}
	r.awaitRoom("luna", room, "Luna to join", func(bridges.Room) bool { return true })
	return room
}

func public() object  { return object{"preset": "public_chat", "name": "Lobby"} }
func private() object { return object{"preset": "private_chat", "name": "Back room"} }
func direct() object  { return object{"preset": "trusted_private_chat", "is_direct": true} }

func dmOf(user servers.MatrixUser) audience.Audience { return audience.Direct("matrix:" + user.ID) }
func closed(room string) audience.Audience           { return audience.Room("matrix:" + room) }

// act joins or leaves, or with a target invites or kicks.
func (r *rig) act(user servers.MatrixUser, room, action string, target *servers.MatrixUser) {
	r.Helper()
	body := object{}
	if target != nil {
		body["user_id"] = target.ID
	}
	r.call(user, "POST", "/rooms/"+room+"/"+action, body)
}

func (r *rig) setState(room, kind string, content object) {
	r.Helper()
	r.call(r.ada, "PUT", "/rooms/"+room+"/state/"+kind+"/", content)
}

func (r *rig) post(user servers.MatrixUser, room, kind string, content object) string {
	r.Helper()
	return r.call(user, "PUT", "/rooms/"+room+"/send/"+kind+"/"+rand.Text(), content)["event_id"].(string)
}

func (r *rig) message(user servers.MatrixUser, room string, content object) string {
	r.Helper()
	if content["msgtype"] == nil {
		content["msgtype"] = "m.text"
	}
	return r.post(user, room, "m.room.message", content)
}

func (r *rig) say(user servers.MatrixUser, room, text string) string {
	r.Helper()
	return r.message(user, room, object{"body": text})
}

func (r *rig) redact(room, event string) string {
	r.Helper()
	return r.call(r.ada, "PUT", "/rooms/"+room+"/redact/"+url.PathEscape(event)+"/"+rand.Text(), object{})["event_id"].(string)
}

// event fetches a post as the homeserver holds it.
func (r *rig) event(room, event string) (kind string, content object) {
	r.Helper()
	found := r.call(r.ada, "GET", "/rooms/"+room+"/event/"+url.PathEscape(event), nil)
	return found["type"].(string), found["content"].(object)
}

func (r *rig) membership(viewer servers.MatrixUser, room, user string) any {
	r.Helper()
	return r.call(viewer, "GET", "/rooms/"+room+"/state/m.room.member/"+user, nil)["membership"]
}

func (r *rig) awaitMembership(viewer servers.MatrixUser, room, user, want string) {
	r.Helper()
	servers.Await(r, user+" to "+want, func() bool { return r.membership(viewer, room, user) == want })
}

// part makes the first part of a reply, which is Luna's unless it names a Mind.
func part(room string, reply bridges.Reply) bridges.Part {
	reply.ID, reply.Room = strings.ToLower(rand.Text()[:20]), "matrix:"+room
	if reply.Mind == "" {
		reply.Mind = "luna"
	}
	return bridges.Part{Reply: reply, Text: reply.Text, Attempted: time.Now()}
}

func (r *rig) send(p bridges.Part) string {
	r.Helper()
	event, err := r.Send(r.Context(), p)
	r.must(err)
	return event
}

func (r *rig) find(p bridges.Part) string {
	r.Helper()
	event, err := r.Find(r.Context(), p)
	r.must(err)
	return event
}

func (r *rig) undeliverable(p bridges.Part) {
	r.Helper()
	if _, err := r.Send(r.Context(), p); !errors.Is(err, bridges.ErrUndeliverable) {
		r.Errorf("Send returned %v, want ErrUndeliverable", err)
	}
}
