package memory_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"minds/audience"
	"minds/memory"
	"minds/memory/embedded"
	"minds/model"
)

var (
	square  = audience.Community("square")
	present = time.Date(2026, 9, 16, 12, 0, 0, 0, time.UTC)
	adaL    = memory.Person{ID: "local:ada", Name: "Ada"}
	benL    = memory.Person{ID: "local:ben", Name: "Ben"}
)

// past is what a Mind called Luna holds. Records are named by their ids.
type past struct {
	*testing.T
	*memory.Memory
}

func newPast(t *testing.T, records ...memory.Record) past {
	store, err := embedded.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	if err := store.Put(t.Context(), "luna", records); err != nil {
		t.Fatal(err)
	}
	return past{t, &memory.Memory{Store: store}}
}

func fact(id string, from memory.Person, text string, edits ...func(*memory.Record)) memory.Record {
	r := memory.Record{
		ID: id, Kind: memory.Note, Status: memory.Durable, Audience: square, From: from, Text: text,
		Time: present.AddDate(-1, 0, 0), Salience: 5,
	}
	for _, edit := range edits {
		edit(&r)
	}
	return r
}

func ofKind(k memory.Kind) func(*memory.Record) { return func(r *memory.Record) { r.Kind = k } }
func inStatus(s memory.Status) func(*memory.Record) {
	return func(r *memory.Record) { r.Status = s }
}
func daysAgo(n int) func(*memory.Record) {
	return func(r *memory.Record) { r.Time = present.AddDate(0, 0, -n) }
}

// exchange is lines by Ada and Ben in turn, with ids name0, name1 and so on.
func exchange(name string, days int, texts ...string) (lines []memory.Record) {
	for i, text := range texts {
		r := fact(fmt.Sprint(name, i), []memory.Person{adaL, benL}[i%2], text, ofKind(memory.Line), daysAgo(days))
		r.Time, r.Previous, r.Salience = r.Time.Add(time.Duration(i)*time.Minute), fmt.Sprint(name, i-1), memory.GuessSalience(text)
		lines = append(lines, r)
	}
	return lines
}

func adaSays(text string, before ...string) memory.Cue {
	cue := memory.Cue{View: audience.View{square}, Batch: []memory.Utterance{{From: adaL, Text: text}}, Now: present}
	for _, line := range before {
		cue.Before = append(cue.Before, memory.Utterance{From: benL, Text: line})
	}
	return cue
}

func hitIDs(hits []memory.Hit) (ids []string) {
	for _, hit := range hits {
		ids = append(ids, hit.ID)
	}
	return ids
}

func (p past) recall(cue memory.Cue, budget int) memory.Recollection {
	p.Helper()
	r, err := p.Recall(p.Context(), "luna", cue, budget)
	if err != nil {
		p.Fatal(err)
	}
	return r
}

// leads checks how the semantic slot begins, or that it is empty.
func (p past) leads(cue memory.Cue, want ...string) {
	p.Helper()
	got := hitIDs(p.recall(cue, 2000).Semantic)
	if len(got) < len(want) || !slices.Equal(got[:len(want)], want) || len(want) == 0 && len(got) > 0 {
		p.Errorf("%q recalled %v, want %v first", cue.Batch[0].Text, got, want)
	}
}

func TestLiveChatFindsWhatIsMeant(t *testing.T) {
	p := newPast(t, slices.Concat([]memory.Record{
		fact("rex", adaL, "Has a dog called Rex"), fact("fido", benL, "Has a dog called Fido"),
		fact("opera", memory.Person{Name: "Cy"}, "Found the opera too long"), fact("opera2", benL, "Found the opera too loud"),
		fact("zh", benL, "我的猫叫小白"), fact("ru", benL, "Живёт в Москве"), fact("fr", benL, "Tient un café"),
	}, exchange("hi", 3, "Hello Luna, good morning! How is it going?", "Great, thanks. Have a nice day"),
		exchange("trip", 40, "Where did you go on holiday?", "Lisbon, with my sister"))...)
	p.leads(adaSays("Luna, what's my dog called?"), "rex", "fido")
	p.leads(adaSays("what is ben's dog called"), "fido", "rex")
	p.leads(adaSays("what did she say about it?", "Cy went to the opera"), "opera")
	p.leads(adaSays("Where was Ben's holiday?"), "trip1")
	p.leads(adaSays("猫叫什么？"), "zh")
	p.leads(adaSays("Кто из Москвы?"), "ru")
	p.leads(adaSays("which CAFE?"), "fr")
	for _, idle := range []string{"hi Luna!", "Good morning, how's it going?", "haha, that's great", "thanks", "how are you?", "👍", "", "my bicycle has a puncture"} {
		p.leads(adaSays(idle, "Cy went to the opera"))
	}
}

func TestDatesInAQueryRaiseThatTime(t *testing.T) {
	p := newPast(t, fact("spring", adaL, "Ran a race in Leeds", daysAgo(150)), fact("august", adaL, "Ran a race in York", daysAgo(30)),
		fact("old", adaL, "Ran a race in Bath", daysAgo(600)), fact("yesterday", benL, "Broke a vase", daysAgo(1)))
	for text, want := range map[string]string{
		"which race was last spring?": "spring", "the race in August": "august", "the race in 2025": "old", "What happened yesterday?": "yesterday",
	} {
		p.leads(adaSays(text), want)
	}
}

func TestOldImportantFactsBeatRecentTrivia(t *testing.T) {
	records := []memory.Record{fact("allergy", adaL, "Is badly allergic to peanuts", daysAgo(900), func(r *memory.Record) { r.Salience = 9 })}
	for i := range 20 {
		records = append(records, fact(fmt.Sprint("snack", i), adaL, fmt.Sprint("Saw peanuts in aisle ", i), daysAgo(0), func(r *memory.Record) { r.Salience = 2 }))
	}
	records = append(records, exchange("chat", 0, "I like the smell of peanuts", "peanuts?", "I said peanuts, yes")...)
	newPast(t, records...).leads(adaSays("should I order the one with peanuts?"), "allergy")
}

func TestStandingOrdersEqualMatches(t *testing.T) {
	newPast(t, fact("plain", benL, "Grows red tulips"), fact("pinned", benL, "Grows pink tulips", func(r *memory.Record) { r.Pinned = true }),
		fact("recalled", benL, "Grows white tulips", func(r *memory.Record) { r.Recalled = present.Add(-time.Hour) }),
	).leads(adaSays("tulips"), "pinned", "recalled", "plain")
}

func TestLinksAreFollowedOneStep(t *testing.T) {
	to := func(ids ...string) func(*memory.Record) { return func(r *memory.Record) { r.Links = ids } }
	p := newPast(t, fact("a", benL, "Plays the oboe", to("b", "secret")), fact("b", benL, "Has a concert soon", to("c")), fact("c", benL, "Hates crowds"),
		fact("secret", benL, "Fears the conductor", func(r *memory.Record) { r.Audience = audience.Direct(benL.ID) }))
	if got := hitIDs(p.recall(adaSays("oboe"), 2000).Semantic); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("recalled %v", got)
	}
}

func TestWhatReplacedAFactComesFirst(t *testing.T) {
	newPast(t, fact("acme", adaL, "Works at Acme", inStatus(memory.Superseded)),
		fact("birch", adaL, "Has joined Birch", daysAgo(5), func(r *memory.Record) { r.Sources = []string{"acme"} }),
	).leads(adaSays("do I work at Acme?"), "birch", "acme")
	newPast(t, fact("acme", adaL, "Works at Acme", inStatus(memory.Superseded)), fact("birch", adaL, "Left Acme and now works for Birch", daysAgo(5))).
		leads(adaSays("where do I work?"), "birch", "acme")
}

// careless is a store that ignores every filter.
type careless struct{ memory.Store }

func (c careless) List(ctx context.Context, mind string, _ memory.Filter, p memory.Page) ([]memory.Record, error) {
	return c.Store.List(ctx, mind, memory.Filter{Everything: true}, p)
}

func (c careless) Search(ctx context.Context, mind string, q memory.Probe) ([]memory.Candidate, error) {
	q.Filter = memory.Filter{Everything: true}
	return c.Store.Search(ctx, mind, q)
}

func TestTheAudienceIsCheckedOnTheWayOut(t *testing.T) {
	private := fact("dm", adaL, "Birthday is in June", func(r *memory.Record) { r.Audience = audience.Direct(adaL.ID) })
	p := newPast(t, private, fact("unstamped", adaL, "Birthday cake", func(r *memory.Record) { r.Audience = "" }))
	p.Store = careless{p.Store}
	cue := adaSays("when is my birthday?")
	cue.View = append(cue.View, "")
	near, _ := p.Nearest(t.Context(), "luna", fact("new", adaL, "Birthday soon"), 5)
	if r := p.recall(cue, 2000); len(r.Semantic)+len(r.Speaker)+len(r.Recent)+len(near) > 0 {
		t.Errorf("leaked %+v, %+v", r, near)
	}
}

func TestSlots(t *testing.T) {
	records := []memory.Record{
		fact("profile", memory.Person{}, "Keeps bees, and is curt", ofKind(memory.Profile), func(r *memory.Record) { r.About = []memory.Person{adaL} }),
		fact("echo", benL, "Talk of bees", ofKind(memory.Echo)), fact("retired", adaL, "Sold the bees", inStatus(memory.Retired)),
		fact("shown", adaL, "Likes bees"), fact("bees", adaL, "Has three hives of bees"), fact("own", adaL, "Plays chess"),
		fact("alias", memory.Person{ID: "discord:1", Name: "Ada"}, "Is left-handed", daysAgo(400)), fact("news", benL, "Bought a kayak", daysAgo(1)),
	}
	p, cue := newPast(t, records...), adaSays("any news of the bees?")
	cue.Shown, cue.Aliases = []string{"shown"}, []string{"discord:1"}
	r := p.recall(cue, 2000)
	if got := fmt.Sprint(hitIDs(r.Semantic), hitIDs(r.Speaker), hitIDs(r.Recent)); got != "[bees] [profile own alias] [news]" {
		t.Errorf("the slots hold %s", got)
	}
	for budget := range 100 {
		r, spent := p.recall(cue, budget), 0
		for _, hit := range slices.Concat(r.Semantic, r.Speaker, r.Recent) {
			spent += model.EstimateTokens(hit.Text)
		}
		if spent > budget || budget > 30 && len(r.Semantic) == 0 {
			t.Errorf("a budget of %d bought %d tokens: %+v", budget, spent, r)
		}
	}
}

func TestSearchFillsKAndExplains(t *testing.T) {
	var records []memory.Record
	for i := range 150 {
		records = append(records, fact(fmt.Sprint(i), benL, fmt.Sprint("Owns lamp number ", i)))
	}
	hits, err := newPast(t, records...).Search(t.Context(), "luna", adaSays("which antique brass lamp came from Morocco?"), 100)
	if err != nil || len(hits) != 100 {
		t.Fatalf("%d hits: %v", len(hits), err)
	}
	sum := 0.0
	for _, added := range hits[0].Why {
		sum += added
	}
	if math.Abs(sum-hits[0].Score) > 1e-9 || hits[0].Why["keyword"] == 0 {
		t.Errorf("%v does not explain %v", hits[0].Why, hits[0].Score)
	}
}

type embedFunc func(ctx context.Context, text string) ([]float32, error)

func (embedFunc) Name() string { return "test" }

func (f embedFunc) Embed(ctx context.Context, _ model.Purpose, texts []string) ([][]float32, error) {
	vector, err := f(ctx, texts[0])
	return [][]float32{vector}, err
}

func pointed(embedder string, vector ...float32) func(*memory.Record) {
	return func(r *memory.Record) { r.Embedder, r.Vector = embedder, vector }
}

func TestKeywordsWorkWhateverTheEmbedderDoes(t *testing.T) {
	p := newPast(t, fact("kiln", benL, "Built a kiln", pointed("earlier", 0, 1)), fact("other", benL, "Likes jazz", pointed("earlier", 1, 0)))
	for _, embedder := range []embedFunc{
		func(context.Context, string) ([]float32, error) { return []float32{1, 0}, nil },
		func(context.Context, string) ([]float32, error) { return nil, errors.New("down") },
		func(ctx context.Context, _ string) ([]float32, error) { <-ctx.Done(); return nil, ctx.Err() },
	} {
		p.Embedder = embedder
		p.leads(adaSays("who has a kiln?"), "kiln")
	}
}

func TestAQueryIsEmbeddedInTheSpeakersVoice(t *testing.T) {
	lines := exchange("pets", 9, "I adopted a spaniel", "Lovely")
	pointed("test", 1, 0)(&lines[0])
	pointed("test", 0, 1)(&lines[1])
	p, asked := newPast(t, lines...), ""
	p.Embedder = embedFunc(func(_ context.Context, text string) ([]float32, error) { asked = text; return []float32{1, 0}, nil })
	p.leads(adaSays("Does Ada's dog like Paris?"), "pets0")
	if asked != "Does my dog like Paris?" {
		t.Errorf("embedded %q", asked)
	}
}

func TestNearestStaysWithinOneAudience(t *testing.T) {
	note := fact("self", adaL, "Drinks green tea")
	p := newPast(t, note, fact("near", adaL, "Drinks green tea daily"), fact("far", adaL, "Has a green car"),
		fact("line", adaL, "Drinks green tea", ofKind(memory.Line)),
		fact("dm", adaL, "Drinks green tea", func(r *memory.Record) { r.Audience = audience.Direct(adaL.ID) }))
	near, err := p.Nearest(t.Context(), "luna", note, 5)
	if err != nil || len(near) != 2 || near[0].ID != "near" || near[1].ID != "far" {
		t.Errorf("got %+v, %v", near, err)
	}
}

func FuzzRecall(f *testing.F) {
	for _, seed := range []string{"what's my dog called?", "on 31st of February 9999", "'t ’ \xff \u0301", "Luna", strings.Repeat("猫", 900)} {
		f.Add(seed)
	}
	store, err := embedded.Open(f.TempDir())
	if err == nil {
		err = store.Put(f.Context(), "luna", exchange("x", 2, "my dog?", "猫 \u0301"))
	}
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = store.Close() })
	f.Fuzz(func(t *testing.T, text string) {
		for _, hit := range (past{t, &memory.Memory{Store: store}}).recall(adaSays(text, text), 500).Semantic {
			if math.IsNaN(hit.Score) {
				t.Errorf("no score: %v", hit.Why)
			}
		}
	})
}
