package persona

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"minds/config"
	"minds/model"
)

// Steady renders the part of the persona that leads the prompt. The same
// arguments always give the same text. User is what {{user}} stands for: the
// person's name in a DM, and empty in a room.
//
// A positive budget of tokens is never exceeded. Examples are dropped first,
// from the last; then the longest paragraphs are cut.
func (p *Persona) Steady(user string, budget int) string {
	paragraphs := p.paragraphs()
	for i, paragraph := range paragraphs {
		if budget > 0 && len(paragraph)/16 > budget { // far past what can fit, so not worth expanding
			paragraph = shorten(paragraph, 4*budget)
		}
		paragraphs[i] = p.expand(paragraph, user)
	}
	text := join("\n\n", paragraphs...)
	if budget > 0 && model.EstimateTokens(text) > budget {
		return fit(paragraphs, budget)
	}
	const lead = "\n\nThis is how you sound. These are samples, not things that happened; do not repeat them."
	var examples strings.Builder
	spent := model.EstimateTokens(text + lead)
	for _, example := range p.Examples {
		example = exampleProse(p.expand(example, user))
		if spent += model.EstimateTokens(example); budget > 0 && spent > budget {
			break
		}
		examples.WriteString(example)
	}
	return text + led(lead, examples.String())
}

func exampleProse(example string) string {
	if example == "" || strings.Contains(example, "\n") {
		return led("\n\n", example)
	}
	return "\n“" + strings.Trim(example, `"“”`) + "”"
}

// Portrait renders who the Mind is, leaving out what a character card has fields
// of its own for, and leaving macros as they are.
func (p *Persona) Portrait() string {
	rest := *p
	rest.Nickname, rest.Personality, rest.Scenario, rest.Direction, rest.Reminder = "", "", "", "", ""
	paragraphs := rest.paragraphs()
	if p.Identity == "" && len(rest.Names()) <= 1 {
		paragraphs[0] = string(p.Description)
	}
	return join("\n\n", paragraphs...)
}

// Setting renders the scenario and the situation, which a card holds as one, leaving macros as they are.
func (p *Persona) Setting() string {
	return join("\n\n", string(p.Scenario), factsProse(p.Situation, "current "))
}

func (p *Persona) paragraphs() []string {
	return []string{
		join(" ", p.introduction(), string(p.Description)),
		join(" ", factsProse(p.Innate, ""), factsProse(p.Learned, ""), sentence(led("You take an interest in ", series(p.Interests)))),
		join(" ", facet("By nature you are like this: ", p.Personality), p.Ocean.manner(), valuesProse(p.Values)),
		join(" ", facet("The way you speak: ", p.Tone), facet("In conversation: ", p.ConversationStyle)),
		led("The setting: ", string(p.Scenario)),
		join(" ", listed("You draw the line here: ", p.Boundaries), facet("About yourself: ", p.Transparency)),
		listed("You hold yourself to this: ", p.Rules),
		led("On playing your part: ", join("\n", withoutOriginal(p.Direction), withoutOriginal(p.Reminder))),
	}
}

func (p *Persona) introduction() string {
	others := slices.DeleteFunc(p.Names(), func(name string) bool { return name == p.Name })
	opening, identity := "You are "+p.Name, string(p.Identity)
	switch {
	case strings.HasPrefix(identity, opening):
		opening = identity
	case identity == "" && strings.HasPrefix(string(p.Description), opening):
		opening = ""
	case addressed(identity) || strings.HasSuffix(identity, "."):
		opening += ". " + identity
	default:
		opening += led(", ", identity)
	}
	return join(" ", sentence(opening), sentence(led("You also answer to ", series(others))))
}

func facet(lead string, text config.Prose) string { return listed(lead, []string{string(text)}) }

// listed introduces texts with lead, unless they already speak to the Mind.
func listed(lead string, texts []string) string {
	if prose := sentences(texts); addressed(prose) {
		return prose
	}
	return led(lead, sentences(texts))
}

func valuesProse(values []string) string {
	if slices.ContainsFunc(values, func(v string) bool { return addressed(v) || strings.HasSuffix(v, ".") }) {
		return listed("You believe this: ", values)
	}
	return sentence(led("You care about ", series(uncapitalised(values))))
}

// uncapitalised undoes the capitals of a list whose every item starts with one.
// Where only some do, or later letters do too, they are names.
func uncapitalised(items []string) []string {
	var lowered []string
	for _, item := range items {
		first, size := utf8.DecodeRuneInString(item)
		if !unicode.IsUpper(first) || len(items) == 1 {
			return items
		}
		if !strings.ContainsFunc(item[size:], unicode.IsUpper) {
			item = strings.ToLower(item)
		}
		lowered = append(lowered, item)
	}
	return lowered
}

// fit cuts the longest paragraphs to one length, so that a long history cannot crowd out a short rule.
func fit(paragraphs []string, budget int) string {
	costs := make([]int, len(paragraphs))
	for i, paragraph := range paragraphs {
		costs[i] = model.EstimateTokens(paragraph)
	}
	longest := sort.Search(budget, func(length int) bool {
		total := 0
		for _, cost := range costs {
			total += min(cost, length+1) + min(cost, 1)
		}
		return total > budget
	})
	if longest < 12 { // too little for a sentence of each
		return shorten(paragraphs[0], budget)
	}
	for i, paragraph := range paragraphs {
		paragraphs[i] = shorten(paragraph, longest)
	}
	return join("\n\n", paragraphs...)
}

// Greeting is the persona's first opening line, or empty if it has none. An empty user means a room.
func (p *Persona) Greeting(user string) string {
	greetings := p.Greetings
	if user == "" {
		greetings, user = slices.Concat(p.GroupGreetings, greetings), "everyone"
	}
	if len(greetings) == 0 {
		return ""
	}
	return p.expand(greetings[0], user)
}
