package maintenance_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"minds/audience"
	"minds/bridges"
	"minds/bridges/local"
	"minds/maintenance"
	"minds/memory"
	"minds/model"
	"minds/persona"
	"minds/test/fakemodel"
	"minds/test/rig"
)

// year is 365 days in one open room, with a scheduled pass after each day on which anyone talks.
type year struct {
	// messages are sent on every so many days, and a share of them are for the Mind.
	every, messages, people int
	addressed               float64

	*bed
	random *rand.Rand
	// noted is what the model remembers in the turn under way.
	noted atomic.Pointer[[]any]
	// The sizes of the turns' prompts since the last reading.
	promptTokens, turns int
}

// reading is how the Mind stands at the end of a month or so.
type reading struct {
	day, prompt, become, notes, insights, profiles, superseded, retired int
}

var (
	yearPeople = strings.Fields("Ada Ben Cyra Dov Edda Finn Gus Hana")
	// Facts that change, each with one value at a time.
	yearFacts = []string{"works at", "lives in", "trains at", "is absorbed in", "holidays in", "shops at"}
	// What is told in the first week, by the question that is asked about it at the end.
	yearSecrets = [][2]string{
		{"is badly allergic to walnuts", "which nuts am I allergic to?"},
		{"has a daughter named Ottilie", "what is my daughter named?"},
		{"survived a shipwreck off Tasmania", "where was my shipwreck?"},
		{"promised to scatter an uncle's ashes on Snowdon", "where do the ashes go?"},
		{"is deaf on the left side", "on which side am I deaf?"},
	}
)

// word makes up one of n words.
func (y *year) word(n int) string {
	i := y.random.IntN(n)
	syllables := strings.Fields("ba de fi go hu ka le mi no pu ra si to vu wa zo")
	return syllables[i%16] + syllables[i/16%16] + syllables[i/256%16] + "k"
}

// say sends a message, of which the model makes a note if salience is above 0.
func (y *year) say(from, text string, salience int, note string) {
	notes := []any{}
	if salience > 0 {
		notes = append(notes, map[string]any{"text": note, "salience": salience})
	}
	y.noted.Store(&notes)
	y.Say(from, "hall", text)
}

// overhear sends a message for someone else, and waits for no answer.
func (y *year) overhear(from, text string) {
	y.noted.Store(&[]any{})
	rig.Must(y.T, y.Host.Deliver(y.T.Context(), bridges.Delivery{
		Event: fmt.Sprint(y.random.Uint64()), Connection: local.Connection, Room: local.Room("hall", []string{"luna"}),
		Sender: local.Person(from), Time: y.Now(), Text: text, Whole: true,
	}, "luna"))
}

func (y *year) chat() {
	who := yearPeople[y.random.IntN(y.people)]
	tell := func(salience int, fact string) { y.say(who, "Luna, news of me: "+fact+".", salience, who+" "+fact+".") }
	chatter := fmt.Sprintf("that %s business with the %s was rather more %s than any of us had bargained for", y.word(4096), y.word(4096), y.word(4096))
	switch n := y.random.IntN(200); {
	case y.random.Float64() > y.addressed:
		y.overhear(who, yearPeople[y.random.IntN(y.people)]+", "+chatter)
	case n < 90:
		y.say(who, "Luna, "+chatter, 0, "")
	case n < 140:
		tell(1+y.random.IntN(3), y.word(4096)+"ed a "+y.word(4096))
	case n < 170:
		tell(6+y.random.IntN(3), yearFacts[y.random.IntN(len(yearFacts))]+" "+y.word(4096))
	case n < 199:
		if liked := y.word(6); n%2 == 0 {
			tell(6, "loves "+liked)
		} else {
			tell(6, "has a love of "+liked)
		}
	default:
		tell(9, "will never forget "+y.word(4096)+" "+y.word(4096))
	}
}

func (y *year) live(t testing.TB) (readings []reading, cost maintenance.Run) {
	y.bed, y.random = newBed(t, rig.Embedded, ""), rand.New(rand.NewPCG(1, 2))
	y.Model.SetScript(rig.Sleeper{}.Script(func(fakemodel.Request) fakemodel.Reply {
		return fakemodel.JSON(map[string]any{"say": "Well, that is something to think over.", "remember": *y.noted.Load()})
	}))
	y.Configure("trust: {\"local:Ben\": 1}")
	sleep, secrets := y.sleep(), yearSecrets
	sleep.Tend(t.Context(), y.Host.Space("luna"))
	for date := y.every; date <= 365; date += y.every {
		for ; len(secrets) > 0 && len(yearSecrets)-len(secrets) < date; secrets = secrets[1:] {
			y.say("Ada", "Luna, you should know that yours truly "+secrets[0][0]+".", 9, "Ada "+secrets[0][0]+".")
		}
		for range y.messages {
			y.chat()
		}
		y.Settle()
		y.Advance(time.Duration(y.every) * day)
		sleep.Tend(t.Context(), y.Host.Space("luna"))
		y.account(sleep, &cost)
		if date%30 == 0 || date == 365 {
			readings = append(readings, y.read(date))
		}
	}
	for _, secret := range yearSecrets {
		y.say("Ada", "Luna, "+secret[1], 0, "")
		has(t, y.lastTurn(), "> Ada "+secret[0])
	}
	return readings, cost
}

func (y *year) lastTurn() (prompt string) {
	for _, req := range y.Model.Requests() {
		if req.SchemaName == "reply" {
			prompt = req.Prompt
		}
	}
	return prompt
}

// account takes in a day's requests and its pass.
func (y *year) account(sleep *maintenance.Sleep, cost *maintenance.Run) {
	for _, req := range y.Model.Requests() {
		if req.SchemaName == "reply" {
			y.turns, y.promptTokens = y.turns+1, y.promptTokens+model.EstimateTokens(req.Prompt)
		}
	}
	y.Model.Reset()
	runs, err := sleep.Journal(y.T.Context(), "luna")
	if rig.Must(y.T, err); len(runs) == 0 || runs[0].ID == cost.ID {
		return
	}
	if runs[0].Outcome != maintenance.Done {
		y.T.Fatalf("a night's pass ended as %+v", runs[0])
	}
	cost.ID, cost.Notes = runs[0].ID, cost.Notes+runs[0].Notes
	cost.Usage.Add(runs[0].Usage)
}

func (y *year) read(date int) reading {
	count := func(kind memory.Kind, status memory.Status) int {
		n, err := y.Host.Memory.Store.Count(y.T.Context(), "luna", memory.Filter{Everything: true, Kinds: []memory.Kind{kind}, Statuses: []memory.Status{status}})
		rig.Must(y.T, err)
		return n
	}
	become, _ := persona.Become(y.crystals(hall), audience.View{hall}, 0)
	r := reading{
		date, y.promptTokens / y.turns, model.EstimateTokens(become), count(memory.Note, memory.Durable) + count(memory.Note, memory.Fresh),
		count(memory.Insight, memory.Durable), count(memory.Profile, memory.Durable),
		count(memory.Note, memory.Superseded), count(memory.Note, memory.Retired),
	}
	y.promptTokens, y.turns = 0, 0
	y.T.Logf("%+v", r)
	return r
}

// check compares the last four readings with four from the middle of the year, each at its greatest.
func (y *year) check(t testing.TB) {
	readings, cost := y.live(t)
	for name, of := range map[string]func(reading) int{
		"prompt size":   func(r reading) int { return r.prompt },
		"persona state": func(r reading) int { return r.become },
		"live notes":    func(r reading) int { return r.notes },
	} {
		peak := func(rs []reading) int { return max(of(rs[0]), of(rs[1]), of(rs[2]), of(rs[3])) }
		// Steady growth would make it 1.75 times as much.
		if middle, end := peak(readings[3:]), peak(readings[9:]); middle == 0 || 10*end > 13*middle {
			t.Errorf("%s went from %d to %d", name, middle, end)
		}
	}
	t.Logf("%d notes; per 100 notes, %.1f calls and %d tokens", cost.Notes, float64(100*cost.Usage.Calls)/float64(cost.Notes), 100*cost.Usage.Tokens()/cost.Notes)
}

func TestAYearLevelsOff(t *testing.T) {
	(&year{every: 5, messages: 6, people: 2, addressed: 1}).check(t)
}

func BenchmarkYear(b *testing.B) {
	for b.Loop() {
		(&year{every: 1, messages: 200, people: len(yearPeople), addressed: 0.1}).check(b)
	}
}
