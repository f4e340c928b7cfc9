package persona

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/goccy/go-yaml"

	"minds/config"
	"minds/model"
)

const tidy = "name: Ada\nocean: {openness: 0.9}\ninnate: {age: \"28\"}\nvalues: [Clean code, Open APIs]\nrules: [Be brief]\n"

func TestPersonaAsPeopleSaveIt(t *testing.T) {
	const want = "You are Ada.\n\nYou are 28 years old.\n\nYou chase new ideas and odd connections. You care about clean code and Open APIs.\n\n" +
		"You hold yourself to this: Be brief."
	messy := "\ufeffName: Ada \r\n\r\nOCEAN:\r\n  o: .9\r\ninnate:\r\n  Age: 28\r\ntone:\r\nvalues:\r\n- Clean code\r\n- Open APIs\r\nrules: Be brief"
	for _, text := range []string{tidy, messy} {
		if got := parsed(must(config.DecodeText("f", []byte(text)))).Steady("", 0); got != want {
			t.Errorf("got %q", got)
		}
	}
}

func TestPersonaMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"tone: dry":                               "f:1: name: a persona needs a name",
		"name: A\nocean:\n  E: 80":                "f:3: ocean.extraversion: 80 is not between 0 and 1",
		"name: A\nocean: {O: 1, openness: 0}":     "already set",
		"name: A\nboundries: none":                `did you mean "boundaries"?`,
		"name: A\ndescription: {{char}} is kind.": "needs quotes",
	} {
		if _, err := Parse("f", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSteadyFitsAnyBudget(t *testing.T) {
	p := parsed("name: Ada\nrules: Never shout\nexamples: [First sample, Second sample]\ndescription: " + strings.Repeat("A long 歴史. ", 300))
	whole := model.EstimateTokens(p.Steady("", 0))
	for budget := 1; budget < whole+10; budget += 1 + budget/100 {
		got := p.Steady("", budget)
		if model.EstimateTokens(got) > budget || !utf8.ValidString(got) || budget > 30 && !strings.Contains(got, "Never shout") {
			t.Fatalf("budget %d: %q", budget, got)
		}
	}
	if got := p.Steady("", whole-2); strings.Contains(got, "Second") || strings.Count(got, "歴史") != 300 {
		t.Error("something other than the last example was dropped first")
	}
}

func TestMacros(t *testing.T) {
	p := parsed("name: Adelaide\nnickname: Ada")
	for text, want := range map[string]string{
		"{{Char}} <BOT> <user> {{ user }}":                   "Ada Ada {{char}} Bo {{char}} Bo",
		`{{random:a\,b}} {{pick::x}} {{random:{{char}}}}`:    "a,b x Ada",
		"{{roll:d1}} {{roll:3d1+2}} {{reverse:abc}}":         "1 5 cba",
		"a{{// it's: x}}{{comment: y}}{{hidden_key:z}}b":     "ab",
		"{{Old Tom}} {{getvar::x}}{{time}}{{original}}waits": "Old Tom waits",
	} {
		if got := p.expand(text, "{{char}}\nBo"); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzMacros(f *testing.F) {
	f.Add("{{random:{{roll:2d6-1}},{{reverse:<user>}}}} <|x|>")
	f.Fuzz(func(t *testing.T, text string) {
		p := &Persona{Name: "A", Description: config.Prose(text), Examples: []string{text}}
		if got := p.Steady("", 40); model.EstimateTokens(got) > 40 || got != p.Steady("", 40) {
			t.Errorf("over budget or unsteady: %q", got)
		}
	})
}

func TestRandomIsSeededAndPinnable(t *testing.T) {
	voices := map[string]bool{}
	for seed := range uint64(20) {
		text := config.Encode(must(Random(seed)))
		if voices[parsed(text).Steady("", 0)] = true; text != config.Encode(must(Random(seed))) {
			t.Errorf("seed %d does not repeat", seed)
		}
	}
	free, pinned := must(Random(1)), must(Random(1, "name=Dr. A: B", "ocean.E=0", "innate.home=Oslo", "values=[wit, nerve]"))
	if len(voices) != 20 || pinned.Name != "Dr. A: B" || *pinned.Ocean.E != 0 || *pinned.Ocean.O != *free.Ocean.O ||
		len(pinned.Innate) != 2 || pinned.Values[1] != "nerve" || pinned.Identity != free.Identity {
		t.Errorf("%d voices, and pinned:\n%s", len(voices), config.Encode(pinned))
	}
	if _, err := Random(1, "ocean.E=2"); err == nil {
		t.Error("a score of 2 was pinned")
	}
}

func TestSchemasAgreeWithTheDecoder(t *testing.T) {
	valid := func(validate func(any) error, text string) bool {
		var value any
		must(0, json.Unmarshal(must(yaml.YAMLToJSON([]byte(text))), &value))
		return validate(value) == nil
	}
	personas := must(config.Schema[Persona]("").Resolve(nil)).Validate
	for _, text := range []string{tidy, "name: 7\nrules: one\nocean: {E: 1}\ntone:", "tone: dry", "name: A\nrule: x", "name: A\nocean: {E: high}"} {
		if _, err := Parse("f", text); valid(personas, text) != (err == nil) {
			t.Errorf("%q: the decoder says %v", text, err)
		}
	}
	settings := must(config.Schema[config.Config]("").Resolve(nil)).Validate
	if !valid(settings, "models:\n  default:\n    model: m\n    context: ${SIZE}") || valid(settings, "model: {}") {
		t.Error("the schema of minds.yaml is wrong")
	}
}
