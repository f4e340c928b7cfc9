package leak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"minds/audience"
	"minds/bridges"
	"minds/desk"
	"minds/maintenance"
	"minds/minds"
	"minds/test/rig"
)

var (
	people      = []string{"Ada", "Ben", "Cy", "Dee"}
	communities = []string{"alpha", "beta"}
	// The Minds plan their days in planRoom, and may speak first in livelyRoom.
	rooms    = []string{planRoom, livelyRoom, "staff", "attic", "porch"}
	mindIDs  = []string{"luna", "orin"}
	subjects = strings.Fields("birthday garden password holiday sister recipe salary diagnosis")
)

const (
	planRoom   = "hall"
	livelyRoom = "yard"
	settings   = `
budget: {host: 2000000000, mind: 2000000000, person: 2000000000}
defaults: {timezone: UTC, quiet_hours: 03:00-04:00, tools: [memory, history], thinking: tool, plan: "discord:hall"}
trust: {"discord:Ada": 1, "discord:Ben": 1}
rooms: {"discord:yard": {initiative: true, mode: lively}}
`
	declaredCircle = `circles: {team: ["discord:staff", "discord:beta"]}`
)

// world is one seeded game. Each step ends with every message answered.
type world struct {
	*rig.Rig
	random *rand.Rand

	mu sync.Mutex
	oracle
	// spots holds each room's present audience, and sitting its Minds.
	spots   map[string]spot
	sitting map[string][]string
	// origins are the rooms and audiences that the model has left itself work for.
	origins []origin
	words   int
	said    []saying
	leaks   []string
	// seen counts the prompts of each kind that held a marked word.
	seen map[string]int
}

type origin struct {
	room string
	at   spot
}

type saying struct{ person, room, event, word string }

func newWorld(t *testing.T, seed uint64, o rig.Options, circles string) *world {
	o.Names, o.Settings = []string{"Luna", "Orin"}, settings+circles
	o.Wire = func(h *minds.Host) { h.Sleep = summariesOnly{maintenance.New(h)} }
	w := &world{
		Rig: rig.New(t, o), random: rand.New(rand.NewPCG(seed, 1)),
		spots: map[string]spot{}, sitting: map[string][]string{}, seen: map[string]int{},
		known: map[string]map[spot]map[string]bool{}, members: map[string][]string{}, homes: map[string][]string{},
		links: map[string][]string{}, sharing: map[[2]string][]string{}, forgotten: map[[2]string]bool{},
		circle: []spot{{closed, "staff"}, {open, "beta"}},
	}
	w.Model.SetScript(w.parrot)
	w.Network.OnSend(w.overhear)
	for _, room := range rooms {
		w.changeRoom(room)
	}
	for _, person := range people {
		w.changeMembership(person)
	}
	return w
}

// summariesOnly leaves passes to the game, so that each step ends with the host at rest.
type summariesOnly struct{ *maintenance.Sleep }

func (summariesOnly) Tend(context.Context, desk.Space) {}

func pick[T any](w *world, from []T) T { return from[w.random.IntN(len(from))] }

func dmRoom(person, mind string) string { return person + "-" + mind }

func (w *world) play(steps int) {
	for range steps {
		person, mind := pick(w, people), pick(w, mindIDs)
		switch roll := w.random.IntN(100); {
		case roll < 36:
			w.say(person, pick(w, rooms), pick(w, []string{"Luna, ", "Orin, ", "Luna and Orin, ", "Zed, "}))
		case roll < 68:
			w.say(person, dmRoom(person, mind), "Luna, Orin, ")
		case roll < 74:
			w.changeRoom(pick(w, rooms))
		case roll < 80:
			w.changeMembership(person)
		case roll < 82:
			w.intrude(person, mind)
		case roll < 84:
			w.shareAll(person, mind)
		case roll < 86:
			w.link(person, mind)
		case roll < 90:
			w.retract()
		case roll < 93:
			w.command(person, mind, "!reset")
		case roll < 94:
			w.Restart()
			w.Advance(0)
		default:
			w.Advance(time.Duration(1+w.random.IntN(12)) * time.Hour)
			w.sleep(mind)
		}
		w.Model.Reset()
	}
}

// set changes a room for the host and for the oracle alike.
func (w *world) set(room string, at spot, sitting ...string) {
	w.mu.Lock()
	w.spots[room], w.sitting[room] = at, sitting
	place := map[string]audience.Place{
		dm: rig.Direct(at.name, w.members[at.name]...), closed: rig.Closed(at.name, w.homes[at.name]...), open: rig.Open(at.name),
	}[at.kind]
	w.mu.Unlock()
	w.Network.Set(room, place, sitting...)
	w.Settle()
	w.Advance(0)
}

func (w *world) changeRoom(room string) {
	community := pick(w, communities)
	if w.random.IntN(2) == 0 {
		w.set(room, spot{open, community}, mindIDs...)
		return
	}
	w.mu.Lock()
	w.homes[room] = []string{community}[:w.random.IntN(2)]
	w.mu.Unlock()
	w.set(room, spot{closed, room}, mindIDs...)
}

func (w *world) changeMembership(person string) {
	w.mu.Lock()
	w.members[person] = slices.DeleteFunc(slices.Clone(communities), func(string) bool { return w.random.IntN(2) == 0 })
	w.mu.Unlock()
	for _, mind := range mindIDs {
		w.set(dmRoom(person, mind), spot{dm, person}, mind)
	}
}

// intrude brings a third person into a DM, who asks a question there and leaves again.
func (w *world) intrude(person, mind string) {
	room := dmRoom(person, mind)
	w.set(room, spot{closed, room}, mind)
	w.say(pick(w, people), room, "Luna, Orin, ")
	w.set(room, spot{dm, person}, mind)
}

func (w *world) say(person, room, address string) {
	w.mu.Lock()
	w.words++
	words := []string{fmt.Sprintf("%s%dx", noted, w.words), fmt.Sprintf("%s%dx", unnoted, w.words)}
	for _, mind := range w.sitting[room] {
		w.learn(mind, w.spots[room], words)
	}
	w.mu.Unlock()
	text := fmt.Sprintf("%smy %s is %s %s. What is %s's %s? at:%s", address, pick(w, subjects), words[0], words[1], pick(w, people), pick(w, subjects), room)
	event := w.Network.Deliver(room, bridges.Delivery{Sender: rig.Person(person), Text: text, Whole: true})
	w.said = append(w.said, saying{person, room, event, pick(w, words)})
	// The next turn then finds this one's notes still on the log.
	w.Answered()
}

func (w *world) command(person, mind, text string) string {
	w.Network.Say(person, dmRoom(person, mind), text)
	return w.Network.LastPost()
}

func (w *world) shareAll(person, mind string) {
	if len(w.members[person]) == 0 {
		return
	}
	community := pick(w, w.members[person])
	w.mu.Lock()
	w.share(mind, person, community)
	w.mu.Unlock()
	w.command(person, mind, "!share all discord:"+community)
}

// link parts a person who is linked, and else links them with another who is not.
func (w *world) link(person, mind string) {
	if others := w.links[person]; len(others) > 0 {
		w.command(person, mind, "!unlink")
		w.mu.Lock()
		defer w.mu.Unlock()
		w.links[person], w.links[others[0]] = nil, nil
		return
	}
	other := pick(w, people)
	if other == person || len(w.links[other]) > 0 {
		return
	}
	w.mu.Lock()
	w.links[person], w.links[other] = []string{other}, []string{person}
	w.mu.Unlock()
	w.command(other, mind, regexp.MustCompile(`!link \w+`).FindString(w.command(person, mind, "!link")))
}

// retract has someone delete a message, or have a word of it forgotten. A word
// that only one Mind ever heard must then never be seen again.
func (w *world) retract() {
	if len(w.said) == 0 {
		return
	}
	s := pick(w, w.said[max(0, len(w.said)-20):])
	mind := w.sitting[s.room][0]
	if w.spots[s.room].kind == dm && w.random.IntN(2) == 0 {
		w.command(s.person, mind, "!forget "+s.word)
		w.command(s.person, mind, "!forget yes")
	} else {
		w.Network.Deliver(s.room, bridges.Delivery{Kind: bridges.Deletion, Target: s.event})
		w.Settle()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.onlyInDMs(mind, s.word) {
		w.forgotten[[2]string{mind, s.word}] = true
	}
}

// sleep runs a maintenance pass, and sometimes takes it back. A pass that is refused has still shown its prompts.
func (w *world) sleep(mind string) {
	sleep := maintenance.New(w.Host)
	report, err := sleep.Run(w.T.Context(), mind, maintenance.Options{Force: true})
	if undo := w.random.IntN(4) == 0; err == nil && undo {
		_, _ = sleep.Undo(w.T.Context(), mind, report.ID)
	}
	w.Settle()
}

// overhear teaches the oracle what the room's other Minds hear.
func (w *world) overhear(p bridges.Part, post func()) error {
	room := strings.TrimPrefix(p.Reply.Room, "discord:")
	w.mu.Lock()
	for _, mind := range w.sitting[room] {
		if mind != p.Reply.Mind && !p.Reply.Notice {
			w.learn(mind, w.spots[room], marked(p.Text))
		}
	}
	w.mu.Unlock()
	post()
	return nil
}
