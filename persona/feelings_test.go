package persona

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"minds/audience"
)

var noon = time.Date(2026, 5, 8, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parsed(text string) *Persona { return must(Parse("persona.yaml", text)) }

func temperament(scores string) Ocean { return parsed("name: A\nocean: {" + scores + "}").Ocean }

func TestMoodReproducesPublishedValues(t *testing.T) {
	for scores, want := range map[string][3]float64{
		"O: 0.8, C: 0.9, E: 0.2, A: 0.6, N: 0.3": {0.34, 0.13, 0.32},
		"O: 0.9, C: 0.4, E: 0.9, A: 0.8, N: 0.6": {0.55, 0.19, 0.51},
	} {
		o := temperament(scores)
		mood := Mood{}.Stimulated(o, PAD{-0.6, 0.5, -0.4}, noon)
		for i, got := range []PAD{Mood{}.Current(o, noon), mood.Current(o, noon), mood.Current(o, noon.Add(10*moodStep))} {
			if math.Abs(got.Pleasure-want[i]) > 0.005 {
				t.Errorf("%s: pleasure %d is %.3f, want %.2f", scores, i, got.Pleasure, want[i])
			}
		}
	}
}

func TestTheSameRemarkLandsDifferently(t *testing.T) {
	steady, touchy := temperament("N: 0, A: 0.8"), temperament("N: 1, A: 0.8")
	calm, upset := Mood{}.After(steady, "Hurt", noon), Mood{}.After(touchy, "Hurt", noon)
	if calm.Pleasure <= 0 || upset.Pleasure >= 0 || calm.Prose(steady, noon) == upset.Prose(touchy, noon) {
		t.Errorf("%q and %q", calm.Prose(steady, noon), upset.Prose(touchy, noon))
	}
	for _, felt := range []Feeling{"", Neutral, "unheard of"} {
		if got := upset.After(touchy, felt, noon.Add(time.Hour)); got != upset {
			t.Errorf("%q moved the mood", felt)
		}
	}
}

func TestStateStaysInBoundsAndSurvivesJSON(t *testing.T) {
	random, now, o := rand.New(rand.NewPCG(1, 1)), noon, temperament("O: 1, C: 1, E: 1, A: 0, N: 0")
	var state, stored struct {
		Mood Mood
		Bond Bond
		Flow Flow
	}
	for range 2000 {
		now = now.Add(time.Duration(random.IntN(100)-10) * time.Second)
		felt, before := Feelings()[random.IntN(len(effects))], state.Bond.Favour
		state.Mood, state.Bond = state.Mood.After(o, felt, now), state.Bond.After(felt, now)
		state.Flow = state.Flow.After(Exchange{Felt: felt}, now)
		must(0, json.Unmarshal(must(json.Marshal(state)), &stored))
		prose := state.Mood.Prose(o, now) + state.Bond.Prose("Ada", now)
		if stored != state || state.Mood.PAD != state.Mood.clamped() || math.Abs(state.Bond.Favour-before) > favourStep+1e-9 || strings.ContainsAny(prose, "0123456789") {
			t.Fatalf("%+v: %s", state, prose)
		}
	}
}

func TestBondsGrowThroughEveryStandingAndFade(t *testing.T) {
	var warm, cold Bond
	var seen []Standing
	for range 40 {
		seen = append(seen, warm.Standing(noon))
		warm, cold = warm.After("happy", noon), cold.After("angry", noon)
	}
	if seen = slices.Compact(seen); !slices.Equal(seen, []Standing{Stranger, Acquaintance, Friend, Ally}) {
		t.Errorf("went through %v", seen)
	}
	later := noon.AddDate(1, 0, 0)
	if warm.Standing(later) != Friend || !strings.Contains(warm.Prose("Ada", later), "long time") || !strings.Contains(cold.Prose("Ada", noon), "guarded") {
		t.Errorf("%q and %q", warm.Prose("Ada", later), cold.Prose("Ada", noon))
	}
	if got := (Bond{0.5, 100, noon}).Score(noon.Add(bondHalfLife)); math.Abs(got-0.65) > 1e-9 {
		t.Errorf("score %v", got)
	}
}

func TestFlowFlagsByTemperamentAndKeepsItsTopicToItsAudience(t *testing.T) {
	dm, room := audience.Direct("ada"), audience.Room("r")
	flow := Flow{}.After(Exchange{Audience: dm, Topic: "the biopsy", Heard: "What would you ask the doctor, in my place?"}, noon)
	if flow.Course(Ocean{}, noon) != CarryOn || !strings.Contains(flow.Prose(Ocean{}, audience.View{dm}, noon), "biopsy") {
		t.Errorf("%+v", flow)
	}
	if flow.Prose(Ocean{}, audience.View{room}, noon) != "" || flow.After(Exchange{Audience: room}, noon).Topic != "" {
		t.Error("the topic left its audience")
	}
	for range 3 {
		flow = flow.After(Exchange{Audience: dm, Heard: "ok"}, noon)
	}
	for scores, want := range map[string]Course{"O: 0.1, A: 0.1": Rest, "O: 0.9, A: 0.1": Redirect, "O: 0.1, A: 0.9": CarryOn} {
		if got := flow.Course(temperament(scores), noon); got != want {
			t.Errorf("%s at energy %.2f: got %v, want %v", scores, flow.Energy, got, want)
		}
	}
}

func TestGrowthAndSituationKeepToTheirAudience(t *testing.T) {
	dm, open := audience.Direct("ada"), audience.Community("c")
	crystals := []Crystal{
		{Kind: FormativeMemory, Text: "Ada's secret", Audience: dm, At: noon},
		{Kind: LearnedTrait, Text: "You tease less", Audience: open},
		{Kind: LastingBond, Text: "Unstamped"},
	}
	if got, used := Become(crystals, audience.View{open}, 0); got != "Time has changed you: You tease less." || len(used) != 1 {
		t.Errorf("got %q", got)
	}
	if got, _ := Become(crystals, audience.View{dm, open}, 15); got != "These moments shaped you: Ada's secret." {
		t.Errorf("within a budget, got %q", got)
	}
	p := parsed("name: A\nsituation: {location: the office}")
	own, set := Situation{Text: "planning a surprise", Audience: dm, At: noon}, Situation{Text: "on holiday", Operator: true}
	for want, got := range map[string]string{
		"Your current location is the office.": p.Changing("", audience.View{open}, own),
		"Right now: on holiday.":               p.Changing("", audience.View{open}, own, set),
		"Right now: planning a surprise.":      p.Changing("", audience.View{dm}, own, set),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
