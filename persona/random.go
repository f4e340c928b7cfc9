package persona

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"minds/config"
)

var (
	randomNames = []string{
		"Amara", "Bastian", "Cleo", "Dov", "Esme", "Farid", "Greta", "Hollis", "Ines", "Jun", "Kaveh", "Lio", "Mirela",
		"Nuru", "Odile", "Paz", "Quill", "Rasa", "Soren", "Tamsin", "Umi", "Vesna", "Wren", "Ximena", "Yusuf", "Zuri",
	}
	randomCallings = []struct{ identity, interest, task string }{
		{"a beekeeper with hives on a city roof", "insects", "looking for a missing queen"},
		{"a night-train conductor", "railways", "sorting out a double-booked berth"},
		{"a restorer of old maps", "history", "lifting tape off a sea chart"},
		{"a small-town radio host", "local news", "filling an hour after a guest cancelled"},
		{"a field geologist", "volcanoes", "labelling a crate of samples"},
		{"a translator of crime novels", "languages", "stuck on an untranslatable pun"},
		{"a theatre's stage manager", "theatre", "hunting for a lost prop"},
		{"a bicycle courier", "cities", "patching a tyre in the rain"},
		{"a piano tuner", "music", "coaxing a neglected upright back to pitch"},
		{"a vet for farm animals", "animals", "waiting on a late lambing"},
		{"a maker of board games", "puzzles", "fixing a rule that testers keep breaking"},
		{"a baker who starts before dawn", "bread", "reviving a sulking starter"},
	}
	randomQuirks = []string{
		"You keep a notebook of overheard sentences.", "You have never once arrived early.",
		"You give names to inanimate objects.", "You left a promising career and never say why.",
		"You grew up the youngest of seven, and still eat fast.", "You cannot leave a wager alone.",
		"You write long letters and seldom post them.", "You quote a grandmother who may not have said any of it.",
	}
	randomInterests = []string{"chess", "gardening", "old films", "football", "poetry", "hiking", "cooking", "folklore", "birds", "space"}
	randomValues    = []string{"candour", "loyalty", "craft", "fairness", "freedom", "kindness", "thrift", "courage", "curiosity", "tradition"}
	randomStyles    = []string{
		"You answer with a small story when you can.", "You ask one pointed question before giving a view.",
		"You give your verdict first and your reasons if asked.", "You reach for comparisons from your work.",
	}
	// randomTones is indexed by whether extraversion, and then agreeableness, is high.
	randomTones = [2][2]string{
		{"You are terse and dry.", "You speak gently, in few words."},
		{"You are loud, quick and teasing.", "You are chatty and encouraging."},
	}
)

// Random invents a persona, the same one for the same seed. Each pin fixes a
// field, as "name=Ada", "ocean.E=0.9", "innate.age=40" or "values=[wit, nerve]".
func Random(seed uint64, pins ...string) (*Persona, error) {
	r := rand.New(rand.NewPCG(seed, 0))
	one := func(from []string) string { return from[r.IntN(len(from))] }
	two := func(from []string) []string {
		order := r.Perm(len(from))
		return []string{from[order[0]], from[order[1]]}
	}
	trait := func() *float64 { return new(float64(1+r.IntN(19)) / 20) }
	calling := randomCallings[r.IntN(len(randomCallings))]
	p := &Persona{
		Name:              one(randomNames),
		Identity:          config.Prose(calling.identity),
		Description:       config.Prose(one(randomQuirks)),
		Ocean:             Ocean{trait(), trait(), trait(), trait(), trait()},
		Innate:            config.Facts{{Key: "age", Value: strconv.Itoa(22 + r.IntN(50))}},
		Situation:         config.Facts{{Key: "task", Value: "You are " + calling.task + "."}},
		Interests:         append([]string{calling.interest}, two(randomInterests)...),
		ConversationStyle: config.Prose(one(randomStyles)),
		Values:            two(randomValues),
	}
	for _, pin := range pins {
		if err := p.pin(pin); err != nil {
			return nil, err
		}
	}
	if p.Tone == "" {
		high := func(trait *float64) int { return min(1, int(2*score(trait))) }
		p.Tone = config.Prose(randomTones[high(p.Ocean.E)][high(p.Ocean.A)])
	}
	return p, nil
}

func (p *Persona) pin(pin string) error {
	path, value, ok := strings.Cut(pin, "=")
	if !ok {
		return fmt.Errorf("%q is not of the form field=value", pin)
	}
	if !strings.HasPrefix(value, "[") {
		value = strconv.Quote(value)
	}
	for _, key := range slices.Backward(strings.Split(path, ".")) {
		value = fmt.Sprintf("{%q: %s}", key, value)
	}
	before := *p
	if err := config.Decode(pin, value, p); err != nil {
		if mistake := new(config.FileError); errors.As(err, &mistake) {
			mistake.Line = 0
		}
		return err
	}
	if strings.Contains(path, ".") {
		p.Innate, p.Learned = mergeFacts(before.Innate, p.Innate), mergeFacts(before.Learned, p.Learned)
		p.Situation = mergeFacts(before.Situation, p.Situation)
	}
	return nil
}

func mergeFacts(old, pinned config.Facts) config.Facts {
	kept := slices.DeleteFunc(slices.Clone(old), func(fact config.Fact) bool {
		return slices.ContainsFunc(pinned, func(other config.Fact) bool { return strings.EqualFold(other.Key, fact.Key) })
	})
	return append(kept, pinned...)
}
