// Package persona holds who a Mind is: the persona.yaml that its operator
// wrote, the arithmetic of its mood and bonds, and all of that as prose.
package persona

import (
	"errors"
	"slices"
	"unicode/utf8"

	"minds/config"
	"minds/model"
)

// MaxNameLength is the most characters in a name.
const MaxNameLength = 80

// Persona is persona.yaml. One that a Library returns is shared, and must not be changed.
type Persona struct {
	Name        string       `json:"name" jsonschema:"What the Mind is called. Nothing else is required."`
	Nickname    string       `json:"nickname,omitempty" jsonschema:"A shorter name, which it answers to and which {{char}} stands for."`
	Aliases     []string     `json:"aliases,omitempty" jsonschema:"Other names that it answers to."`
	Identity    config.Prose `json:"identity,omitempty" jsonschema:"Who it is in a phrase, such as: a retired ship's engineer."`
	Description config.Prose `json:"description,omitempty" jsonschema:"Who it is at any length, best written to it as you."`
	Personality config.Prose `json:"personality,omitempty" jsonschema:"Its character in words."`
	Ocean       Ocean        `json:"ocean,omitzero" jsonschema:"Big Five scores from 0 to 1, which shape its manner, moods and readiness to speak."`

	Innate    config.Facts `json:"innate,omitempty" jsonschema:"Facts that never change, such as age."`
	Learned   config.Facts `json:"learned,omitempty" jsonschema:"What it has picked up so far, such as skills."`
	Situation config.Facts `json:"situation,omitempty" jsonschema:"Where it is and what it is doing now."`
	Scenario  config.Prose `json:"scenario,omitempty" jsonschema:"The lasting setting of its conversations."`
	Interests []string     `json:"interests,omitempty" jsonschema:"Subjects that draw it into a conversation."`

	Tone              config.Prose `json:"tone,omitempty" jsonschema:"How it sounds."`
	ConversationStyle config.Prose `json:"conversation_style,omitempty" jsonschema:"How it carries a conversation."`
	Values            []string     `json:"values,omitempty" jsonschema:"What it cares about."`
	Boundaries        []string     `json:"boundaries,omitempty" jsonschema:"Lines that it does not cross."`
	Transparency      config.Prose `json:"transparency,omitempty" jsonschema:"How open it is about being an AI, and about what it does not know."`
	Rules             []string     `json:"rules,omitempty" jsonschema:"Habits that it keeps to."`
	Direction         config.Prose `json:"direction,omitempty" jsonschema:"Notes on playing the part: a card's system prompt."`
	Reminder          config.Prose `json:"reminder,omitempty" jsonschema:"A last word on playing the part: a card's post-history instructions."`

	Examples       []string  `json:"examples,omitempty" jsonschema:"Lines in its voice, or short dialogues between {{user}}: and {{char}}:."`
	Greetings      []string  `json:"greetings,omitempty" jsonschema:"Ways to open a first conversation."`
	GroupGreetings []string  `json:"group_greetings,omitempty" jsonschema:"Greetings for rooms only."`
	Lorebook       *Lorebook `json:"lorebook,omitempty" jsonschema:"Background that is brought in when it comes up."`

	shelf []*Lorebook // from the lore folder
	lore  *loreIndex
}

// Parse reads the text of a persona.yaml. Errors name file and the line.
func Parse(file, text string) (*Persona, error) {
	p := &Persona{}
	if err := config.Decode(file, text, p); err != nil {
		return nil, err
	}
	return p, nil
}

// Check requires a name, and readies the persona for use.
func (p *Persona) Check() error {
	p.Name, p.Nickname, p.lore = model.Inline(p.Name), model.Inline(p.Nickname), &loreIndex{}
	var errs []error
	if p.Name == "" {
		errs = append(errs, config.Invalid("name", "a persona needs a name"))
	}
	for _, f := range []config.Fact{{Key: "name", Value: p.Name}, {Key: "nickname", Value: p.Nickname}} {
		if utf8.RuneCountInString(f.Value) > MaxNameLength {
			errs = append(errs, config.Invalid(f.Key, "longer than %d characters", MaxNameLength))
		}
	}
	return errors.Join(errs...)
}

// Names lists everything that the Mind answers to, its name first.
func (p *Persona) Names() []string {
	var names []string
	for _, name := range append([]string{p.Name, p.Nickname}, p.Aliases...) {
		if name = model.Inline(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Topics is a short text of what the Mind knows and cares about, to compare messages with.
func (p *Persona) Topics() string {
	parts := append(slices.Clone(p.Interests), string(p.Identity))
	for _, fact := range slices.Concat(p.Innate, p.Learned) {
		parts = append(parts, fact.Value)
	}
	parts = append(append(parts, p.Values...), string(p.Description))
	return shorten(model.Inline(p.expand(join(". ", parts...), "")), 200)
}
