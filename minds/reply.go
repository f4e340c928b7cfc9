package minds

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"minds/persona"
)

// reply is the model's whole answer to a turn. prompts/manual.md explains it to the model.
type reply struct {
	Say      string      `json:"say"`
	Remember notes       `json:"remember"`
	Feeling  feeling     `json:"feeling,omitempty"`
	Topic    string      `json:"topic,omitempty"`
	React    string      `json:"react,omitempty"`
	Desk     deskChanges `json:"desk,omitempty"`
}

// The lists are bounded, since a small model will otherwise fill one until it runs out of tokens.
type (
	notes       []note
	subjects    []string
	deskChanges []deskChange
)

func (notes) Bounds() (low, high int)       { return 0, 8 }
func (subjects) Bounds() (low, high int)    { return 0, 4 }
func (deskChanges) Bounds() (low, high int) { return 0, 4 }

type note struct {
	Text     string   `json:"text"`
	Salience salience `json:"salience"`
	About    subjects `json:"about,omitempty"`
}

type salience int

func (salience) Bounds() (low, high int) { return 1, 10 }

type feeling persona.Feeling

func (feeling) Enum() []string {
	var names []string
	for _, f := range persona.Feelings() {
		names = append(names, string(f))
	}
	return names
}

type deskChange struct {
	Kind  changeKind `json:"kind"`
	Text  string     `json:"text"`
	When  string     `json:"when,omitempty"`
	Steps int        `json:"steps,omitempty"`
}

type changeKind string

const (
	addFollowUp  changeKind = "follow_up"
	addRuling    changeKind = "ruling"
	addGoal      changeKind = "goal"
	setSituation changeKind = "situation"
	closeItem    changeKind = "done"
	startRun     changeKind = "run"
)

func (changeKind) Enum() []string {
	return prefixed("", []changeKind{addFollowUp, addRuling, addGoal, setSituation, closeItem, startRun})
}

var datedText = regexp.MustCompile(`^\s*\d{4}-\d\d-\d\d([ T]\d\d?:\d\d\S*)?( [^apAP]\S*| \S+/\S+| [A-Z]{3,5})?\s*$`)

// Flaw keeps a Mind from promising a reminder that could never fire.
func (r *reply) Flaw() error {
	for _, d := range r.Desk {
		if d.Kind == addFollowUp && d.When != "" && !datedText.MatchString(d.When) {
			return errors.New(`a follow_up's "when" must be YYYY-MM-DD HH:MM, with nothing after it but an IANA zone`)
		}
	}
	return nil
}

// speakerLabel matches the start of a line of script: "Ada:", "**Ada:**", "[14:02] Ada, replying to you:".
var speakerLabel = regexp.MustCompile(`^(?:\[[^\]]{1,24}\] *)?[*_]{0,2}([^:*,\n]{1,60}?)(?:, replying to [^:]{1,60})?[*_]{0,2}:[*_]{0,2}(?:\s+|$)`)

// ownWords keeps only what the Mind says as itself. It drops its own name from
// the front, and any lines that it wrote for someone else who is present.
func (t *turn) ownWords(say string) string {
	var others, people []string
	for _, p := range t.nearby() {
		if others = append(others, p.Name); p.Human() {
			people = append(people, p.Name)
		}
	}
	words := ownWords(say, t.persona.Names(), others)
	// With no words of its own besides, "Ada: good point" is addressed to Ada.
	if name, rest, _ := strings.Cut(strings.TrimSpace(say), ": "); words == "" && among(people, name) && rest != "" {
		return ownWords(name+", "+rest, t.persona.Names(), others)
	}
	return words
}

func ownWords(say string, own, others []string) string {
	say = strings.TrimSpace(say)
	var kept []string
	mine, labelled, fenced := true, false, false
	lines := strings.Split(say, "\n")
	if isList(lines, others) {
		others = nil
	}
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		if label := speakerLabel.FindStringSubmatch(line); label != nil && !fenced {
			if name := strings.TrimSpace(label[1]); among(own, name) || name == selfName && i == 0 {
				line, mine, labelled = line[len(label[0]):], true, true
			} else if among(others, name) {
				mine = false
			}
		}
		if labelled && !fenced {
			line = strings.TrimPrefix(line, "> ")
		}
		if mine {
			kept = append(kept, line)
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n"))
}

func among(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

var soundsSpoken = regexp.MustCompile(`(?i)\b(i|me|my|we|you|yes|no|ok|hi|hello|hey|thanks)\b|[.?!"]|(\S+\s+){5}`)

// isList tells a rota or a score sheet, which the Mind introduces and which gives several people a few words each, from a script.
func isList(lines, others []string) bool {
	entries := 0
	for i, line := range lines {
		if label := speakerLabel.FindStringSubmatch(line); label != nil && among(others, strings.TrimSpace(label[1])) {
			if entries++; i == 0 || soundsSpoken.MatchString(line[len(label[0]):]) {
				return false
			}
		}
	}
	return entries >= 2
}

// emoji returns text if it is one short run of pictographs, and else nothing.
func emoji(text string) string {
	text = strings.TrimSpace(text)
	notPictograph := func(r rune) bool {
		return !unicode.In(r, unicode.So, unicode.Sk, unicode.Mn, unicode.Cf) || r <= unicode.MaxLatin1
	}
	if len(text) > 32 || strings.ContainsFunc(text, notPictograph) || !strings.ContainsFunc(text, unicode.IsSymbol) {
		return ""
	}
	return text
}
