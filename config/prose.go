package config

import "strings"

// Prose is text that may also be written as a list or as keys with values,
// which are run together.
type Prose string

// Facts are keys with values in the order of the file. Bare text, alone or in
// a list, is a Fact with no key.
type Facts []Fact

// Fact is one entry of Facts.
type Fact struct{ Key, Value string }

func factsOf(n *node) Facts {
	var facts Facts
	if text := strings.TrimSpace(n.text); text != "" {
		facts = append(facts, Fact{Value: text})
	}
	for _, item := range n.items {
		facts = append(facts, factsOf(item)...)
	}
	for _, e := range n.entries {
		if value := flatten(e.value); value != "" {
			facts = append(facts, Fact{e.key, value})
		}
	}
	return facts
}

func flatten(n *node) string {
	parts := []string{strings.TrimSpace(n.text)}
	for _, item := range n.items {
		parts = append(parts, flatten(item))
	}
	for _, e := range n.entries {
		parts = append(parts, strings.TrimSpace(e.key+": "+flatten(e.value)))
	}
	var text strings.Builder
	for _, part := range parts {
		switch {
		case part == "" || text.Len() == 0:
		case strings.ContainsAny(text.String()[text.Len()-1:], ".!?"):
			text.WriteString(" ")
		default:
			text.WriteString(", ")
		}
		text.WriteString(part)
	}
	return text.String()
}
