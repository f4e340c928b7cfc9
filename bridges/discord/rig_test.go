package discord_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"minds/bridges"
	"minds/bridges/discord"
	"minds/config"
	"minds/desk"
	"minds/desk/sqlite"
	fake "minds/test/fakediscord"
	"minds/test/servers"
)

// rig is a guild with one open channel, two people, and a bot for Luna and Orin.
// It plays the host, but keeps repeated deliveries so that tests can see them.
type rig struct {
	*fake.Server
	t             *testing.T
	bot, ada, ben *fake.User
	guild         *fake.Guild
	general       *fake.Channel
	cfg           config.Discord
	store         desk.Store
	*link

	mu       sync.Mutex
	profiles []bridges.Profile
	got      []delivered
	refuse   error
	health   []error
	replies  int
}

type delivered struct {
	bridges.Delivery
	to []string
}

// link is one running connection.
type link struct {
	bridge *discord.Bridge
	stop   func()
	ended  chan error
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	store, err := sqlite.Open(filepath.Join(t.TempDir(), "desk.db"))
	must(t, err)
	t.Cleanup(func() { _ = store.Close() })
	r := &rig{Server: fake.Start(t), t: t, store: store, profiles: []bridges.Profile{{Mind: "orin", Name: "Orin"}, {Mind: "luna", Name: "Luna"}}}
	r.bot, r.ada, r.ben = r.AddBot("Minds"), r.AddUser("Ada"), r.AddUser("Ben")
	r.guild = r.AddGuild("Guild", r.bot, r.ada, r.ben)
	r.general = r.AddChannel(r.guild, fake.Text, "general", nil)
	r.cfg = config.Discord{Token: config.Secret(r.bot.Token), APIURL: r.URL, Rooms: []config.DiscordRoom{{ID: r.guild.ID.String()}}}
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func hostID(id fake.ID) string { return "discord:" + id.String() }

func (r *rig) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *rig) connect(cfg config.Discord) *link {
	must(r.t, cfg.Check())
	ctx, cancel := context.WithCancel(context.Background())
	l, done := &link{bridge: discord.New(cfg), ended: make(chan error, 1)}, make(chan struct{})
	go func() {
		defer close(done)
		l.ended <- l.bridge.Run(ctx, bridges.Session{
			Desk: desk.Space{Store: r.store, Name: desk.ConnectionSpace(cfg.Name)},
			Deliver: func(_ context.Context, d bridges.Delivery, to ...string) (err error) {
				r.locked(func() {
					if err = r.refuse; err == nil {
						r.got = append(r.got, delivered{d, to})
					}
				})
				return err
			},
			Profiles: func() (now []bridges.Profile) {
				r.locked(func() { now = slices.Clone(r.profiles) })
				return now
			},
			Report: func(err error) { r.locked(func() { r.health = append(r.health, err) }) },
		})
	}()
	l.stop = func() { cancel(); <-done }
	r.t.Cleanup(l.stop)
	return l
}

// start forgets earlier deliveries, connects, and waits until #general has caught up.
func (r *rig) start() {
	r.t.Helper()
	r.forget()
	r.link = r.connect(r.cfg)
	r.roomChange(r.general, func(bridges.Room) bool { return true })
	r.online(r.link)
}

func (r *rig) online(l *link) {
	servers.Await(r.t, "the gateway", func() bool {
		_, err := l.bridge.Find(r.t.Context(), bridges.Part{Reply: bridges.Reply{Reaction: "?"}})
		return err == nil
	})
}

// halt stops the connection once it has moved its cursors past what it delivered in those channels.
func (r *rig) halt(channels ...*fake.Channel) {
	for _, c := range channels {
		r.flush(c)
	}
	r.stop()
}

// flush returns when all earlier events of a channel, whose last message some Mind holds, have been dealt with.
func (r *rig) flush(c *fake.Channel) {
	r.t.Helper()
	marker, messages := fmt.Sprint("flush", time.Now().UnixNano()), r.Messages(c)
	r.React(messages[len(messages)-1], r.ada, marker)
	r.heard(marker)
}

func (r *rig) forget() { r.locked(func() { r.got, r.health = nil, nil }) }

func (r *rig) all(keep func(delivered) bool) (list []delivered) {
	r.locked(func() { list = slices.Clone(r.got) })
	return slices.DeleteFunc(list, func(d delivered) bool { return !keep(d) })
}

func (r *rig) await(what string, match func(delivered) bool) delivered {
	r.t.Helper()
	servers.Await(r.t, what, func() bool { return len(r.all(match)) > 0 })
	return r.all(match)[0]
}

func (r *rig) heard(text string) delivered {
	r.t.Helper()
	return r.await(text, func(d delivered) bool { return d.Text == text })
}

func (r *rig) deletion(m fake.Message) delivered {
	r.t.Helper()
	return r.await("a deletion", func(d delivered) bool { return d.Kind == bridges.Deletion && d.Target == m.ID.String() })
}

func (r *rig) roomChange(c *fake.Channel, match func(bridges.Room) bool) delivered {
	r.t.Helper()
	return r.await("a room change", func(d delivered) bool {
		return d.Kind == bridges.RoomChange && d.Room.ID == hostID(c.ID) && match(d.Room)
	})
}

// texts lists what has been delivered of one kind.
func (r *rig) texts(kind bridges.Kind) (texts []string) {
	for _, d := range r.all(func(d delivered) bool { return d.Kind == kind }) {
		texts = append(texts, d.Text)
	}
	return texts
}

func (r *rig) unhealthy() (cause error) {
	servers.Await(r.t, "a health report", func() bool {
		r.locked(func() {
			if i := slices.IndexFunc(r.health, func(err error) bool { return err != nil }); i >= 0 {
				cause = r.health[i]
			}
		})
		return cause != nil
	})
	return cause
}

func (r *rig) part(mind string, c *fake.Channel, text string) bridges.Part {
	r.replies++
	reply := bridges.Reply{ID: fmt.Sprintf("r%019d", r.replies), Mind: mind, Room: hostID(c.ID), Text: text}
	return bridges.Part{Reply: reply, Text: text, Attempted: time.Now()}
}

// send posts a part, and returns it as people see it in that channel.
func (r *rig) send(p bridges.Part, in *fake.Channel) fake.Message {
	r.t.Helper()
	event, err := r.bridge.Send(r.t.Context(), p)
	must(r.t, err)
	for _, m := range r.Messages(in) {
		if m.ID.String() == event {
			return m
		}
	}
	r.t.Fatalf("event %s is not in the channel", event)
	return fake.Message{}
}

func (r *rig) post(mind string, c *fake.Channel, text string) fake.Message {
	r.t.Helper()
	return r.send(r.part(mind, c, text), c)
}

var (
	both = []string{"luna", "orin"}
	luna = bridges.Person{ID: "mind:luna", Name: "Luna", Mind: "luna"}
	orin = bridges.Person{ID: "mind:orin", Name: "Orin", Mind: "orin"}
)
