package matrix

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"minds/bridges"
	"minds/config"
)

// town has three Minds, each in a closed room with a person of the same number.
type town struct {
	*testing.T
	accounts []*account
	// busy has just had a batch.
	busy     *account
	reported []string
}

func newTown(t *testing.T) *town {
	w := &town{T: t}
	c := newConnection(config.Matrix{Accounts: map[string]config.MatrixAccount{}}, bridges.Session{
		Deliver: func(_ context.Context, d bridges.Delivery, to ...string) error {
			w.reported = append(w.reported, to[0]+" "+d.Room.ID)
			return nil
		},
	})
	for i := range 3 {
		mind := fmt.Sprint("m", i)
		c.config.Accounts[mind] = config.MatrixAccount{User: "@" + mind + ":x.org"}
		a := newAccount(c, mind)
		a.notes, a.caughtUp = map[id.RoomID]roomNote{"!lobby": {}, "!hall": {}}, true
		w.accounts = append(w.accounts, a)
		w.sees(a, id.RoomID(fmt.Sprint("!own", i)), w.member(i, "join"))
		w.settle()
	}
	return w
}

func (w *town) member(person int, membership string) *event.Event {
	return parseEvent(w.T, `{"type":"m.room.member","state_key":"@p%d:x.org","content":{"membership":%q}}`, person, membership)
}

func (w *town) joinRule(rule string) *event.Event {
	return parseEvent(w.T, `{"type":"m.room.join_rules","state_key":"","content":{"join_rule":%q}}`, rule)
}

func (w *town) sees(a *account, room id.RoomID, events ...*event.Event) {
	var batch mautrix.RespSync
	batch.Rooms.Join = map[id.RoomID]*mautrix.SyncJoinedRoom{room: {}}
	batch.Rooms.Join[room].Timeline.Events = events
	w.busy = a
	a.updateRooms(&batch)
}

// settle lets each stirred or busy account act, and lists the rooms reported.
func (w *town) settle() []string {
	w.reported = nil
	for _, a := range w.accounts {
		if len(a.stirred) > 0 {
			<-a.stirred
		} else if a != w.busy {
			continue
		}
		if err := a.announce(w.Context()); err != nil {
			w.Fatal(err)
		}
	}
	slices.Sort(w.reported)
	return w.reported
}

func TestOnlyRoomsThatAChangeBearsOnAreDescribed(t *testing.T) {
	w := newTown(t)
	w.sees(w.accounts[0], "!lobby", w.joinRule("public"))
	w.sees(w.accounts[1], "!lobby", w.joinRule("public"))
	w.settle()
	for i, step := range []struct {
		account int
		room    id.RoomID
		change  *event.Event
		want    []string
	}{
		{0, "!own0", w.joinRule("invite"), []string{"m0 matrix:!own0"}},
		{0, "!lobby", w.member(2, "join"), []string{"m0 matrix:!lobby", "m2 matrix:!own2"}},
		{1, "!lobby", w.member(2, "join"), []string{"m1 matrix:!lobby"}},
		{0, "!lobby", w.member(2, "join"), []string{"m0 matrix:!lobby"}},
	} {
		for _, a := range w.accounts {
			clear(a.announced) // so that whatever is described is reported
		}
		w.sees(w.accounts[step.account], step.room, step.change)
		if got := w.settle(); !slices.Equal(got, step.want) {
			t.Errorf("step %d described %q, want %q", i, got, step.want)
		}
	}
}

func TestAnnouncedCommunityFollowsEveryAccountsOpenRooms(t *testing.T) {
	w, random := newTown(t), rand.New(rand.NewPCG(1, 2))
	changes := []*event.Event{w.joinRule("public"), w.joinRule("public"), w.joinRule("invite")}
	for i := range w.accounts {
		changes = append(changes, w.member(i, "join"), w.member(i, "leave"))
	}
	for step := range 2000 {
		a, room := w.accounts[random.IntN(3)], []id.RoomID{"!lobby", "!hall"}[random.IntN(2)]
		var gone mautrix.RespSync
		w.busy = a
		switch random.IntN(12) {
		case 0:
			gone.Rooms.Leave = map[id.RoomID]*mautrix.SyncLeftRoom{room: {}}
			a.updateRooms(&gone)
		case 1:
			gone.Rooms.Invite = map[id.RoomID]*mautrix.SyncInvitedRoom{room: {}}
			a.updateRooms(&gone)
		default:
			w.sees(a, room, changes[random.IntN(len(changes))], changes[random.IntN(len(changes))])
		}
		w.settle()
		for i, a := range w.accounts {
			want := false
			for _, other := range w.accounts {
				for _, r := range other.rooms {
					want = want || (other == a || a.rooms[r.id] == nil) && r.readableByAll() && r.members[id.UserID(fmt.Sprintf("@p%d:x.org", i))].joined
				}
			}
			if got := a.announced[id.RoomID(fmt.Sprint("!own", i))].Place.Communities != nil; got != want {
				t.Fatalf("step %d: %s has its person in the community: %v", step, a.mind, got)
			}
		}
	}
}
