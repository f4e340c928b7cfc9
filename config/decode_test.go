package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type sampleSection struct {
	Size int    `json:"size"`
	Mode string `json:"mode"`
}

func (s *sampleSection) Check() error {
	if s.Size == 0 {
		s.Size = 7
	}
	if s.Size < 0 {
		return errors.Join(Invalid("size", "must be positive"), Invalid("mode", "is needed"))
	}
	return nil
}

type sample struct {
	Name     string                   `json:"name"`
	Rules    []string                 `json:"rules"`
	WaitTime time.Duration            `json:"wait_time"`
	On       bool                     `json:"on" alias:"enabled"`
	Section  sampleSection            `json:"section"`
	Optional *sampleSection           `json:"optional"`
	List     []sampleSection          `json:"list"`
	Named    map[string]sampleSection `json:"named"`
	Facts    Facts                    `json:"facts"`
	Tone     Prose                    `json:"tone"`
}

func decodeSample(data string) (sample, error) {
	var got sample
	text, err := DecodeText("f.yaml", []byte(data))
	if err != nil {
		return got, err
	}
	return got, Decode("f.yaml", text, &got)
}

func TestDecodeReadsWhatPeopleType(t *testing.T) {
	for text, want := range map[string]sample{
		"":                                       {},
		"# only a comment\n":                     {},
		"---\nname: a\n---\n":                    {Name: "a"},
		"\ufeffNAME: 007\r\n\r\nOn: Yes\r\n":     {Name: "007", On: true},
		"\xff\xfeo\x00n\x00:\x00 \x00o\x00n\x00": {On: true},
		"name: 1.10\nenabled: true":              {Name: "1.10", On: true},
		"name: ${HOME}":                          {Name: "${HOME}"},
		"rules: #note: none yet\nname: # a:b":    {},
		"rules: one":                             {Rules: []string{"one"}},
		"rules:\n- Note: be kind\n-\n- 3":        {Rules: []string{"Note: be kind", "3"}},
		"Wait-Time: 1m 30s":                      {WaitTime: 90 * time.Second},
		"list: {mode: a}":                        {List: []sampleSection{{7, "a"}}},
		"optional: {}\nnamed:\n  a:":             {Optional: &sampleSection{Size: 7}, Named: map[string]sampleSection{"a": {Size: 7}}},
		"list:\n- &a {size: 1, mode: x}\n- <<: *a\n  size: 2": {List: []sampleSection{{1, "x"}, {2, "x"}}},
		"facts: {z: 28, a: [x, y]}\ntone: [dry, kind]":        {Facts: Facts{{"z", "28"}, {"a", "x, y"}}, Tone: "dry, kind"},
	} {
		want.Section.Size = 7
		got, err := decodeSample(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestDecodeNamesEachMistake(t *testing.T) {
	bomb := "facts:\n  a0: &a0 [x, x, x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"nmae: a\n\nwait_time: 30":                  "f.yaml:1: nmae: unknown key; did you mean \"name\"?\nf.yaml:3: wait_time: expected a length of time",
		"named:\n  a.b:\n\n    size: -1":            "f.yaml:2: named.a.b.mode: is needed\nf.yaml:4: named.a.b.size: must be positive",
		"list:\n- size: 1\n- size: -1":              "f.yaml:3: list.1.size: must be positive",
		"section: {colour: red}":                    "out of size, mode",
		"name: a\nName: b":                          "f.yaml:2: name: already set on line 1",
		"named:\n  a: {}\n  a: {}":                  "f.yaml:3: \"a\" is already set on line 2",
		"name: [a, b]":                              "f.yaml:1: name: expected a single value",
		"section:\n\tsize: 1":                       "f.yaml:2: this line is indented with a tab",
		"rules:\n- @ann:example.org":                "needs quotes",
		"rules:\n- !room:example.org\n":             "needs quotes",
		"rules:\n- #lobby:example.org":              "f.yaml:2: YAML reads this value as a comment",
		"name:\u00a0a\non: true":                    "f.yaml:1: this line has a no-break space",
		"name: a\n---\nname: b":                     "f.yaml:3: a second document",
		"on: true\nname: caf\xe9":                   "f.yaml:2: this is not UTF-8",
		"facts: &a {b: *a}":                         "not defined above",
		bomb:                                        "counting each use of an alias",
		"facts: " + strings.Repeat("[", 100_000):    "levels deep",
		strings.Repeat("- ", 1000) + "a":            "levels deep",
		strings.Repeat("a: 1\n", maxKeys+1):         "keys side by side",
		strings.Repeat("-\n", maxEmpty+2):           "empty values",
		strings.Repeat("k", maxKeyLength+1) + ": 1": "a key is longer",
		strings.Repeat("[", maxSymbols+1):           "YAML's symbols",
		strings.Repeat("#", MaxFileSize+1):          "larger than",
	} {
		if _, err := decodeSample(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("name: |\n  a\nlist:\n- &a {size: 1}\n- <<: *a\nfacts: {? a : !!str [1, ~]}\ntone: [a, {b: c}]")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := decodeSample(text); err != nil && !strings.HasPrefix(err.Error(), "f.yaml") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
