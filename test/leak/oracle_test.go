// Package leak plays random people, rooms and permission changes against a
// model that repeats every marked word it sees, and checks that no such word
// reaches a prompt outside its audience.
package leak

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Each message holds two new marked words. The model writes notes of those
// that start with noted, and only ever repeats the others.
const (
	noted   = "zqn"
	unnoted = "zql"
)

var markedWord = regexp.MustCompile(`zq[nl]\d+x`)

func marked(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(markedWord.FindAllString(text, -1))))
}

// spot is an audience in the test's own terms, which share no code with the host's.
type spot struct{ kind, name string }

const (
	dm     = "dm"
	closed = "closed"
	open   = "open"
)

// oracle restates who may know what, from the rule as the manual gives it.
type oracle struct {
	// known holds, for each Mind, the words that have rightly come before each audience.
	known map[string]map[spot]map[string]bool
	// members holds each person's communities, and homes each closed room's.
	members map[string][]string
	homes   map[string][]string
	links   map[string][]string
	circle  []spot
	// sharing holds the communities that each person has shared a Mind's DM notes with.
	sharing   map[[2]string][]string
	forgotten map[[2]string]bool
}

func (o *oracle) learn(mind string, at spot, words []string) {
	if o.known[mind] == nil {
		o.known[mind] = map[spot]map[string]bool{}
	}
	if o.known[mind][at] == nil {
		o.known[mind][at] = map[string]bool{}
	}
	for _, word := range words {
		o.known[mind][at][word] = true
		if at.kind == dm && strings.HasPrefix(word, noted) {
			for _, community := range o.sharing[[2]string{mind, at.name}] {
				o.learn(mind, spot{open, community}, []string{word})
			}
		}
	}
}

func (o *oracle) share(mind, person, community string) {
	key, at := [2]string{mind, person}, spot{dm, person}
	o.sharing[key] = append(o.sharing[key], community)
	o.learn(mind, at, slices.Collect(maps.Keys(o.known[mind][at])))
}

// readable lists the audiences that a prompt for one may draw on.
func (o *oracle) readable(at spot) []spot {
	spots := []spot{at}
	communities := map[string][]string{dm: o.members[at.name], closed: o.homes[at.name]}[at.kind]
	for _, community := range communities {
		spots = append(spots, spot{open, community})
	}
	if at.kind == dm {
		for _, alias := range o.links[at.name] {
			spots = append(spots, spot{dm, alias})
		}
	}
	if slices.ContainsFunc(spots, func(s spot) bool { return slices.Contains(o.circle, s) }) {
		spots = append(spots, o.circle...)
	}
	return spots
}

// leaked returns the words that a Mind may not have before it for an audience.
func (o *oracle) leaked(mind string, at spot, words []string) []string {
	readable := o.readable(at)
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return !o.forgotten[[2]string{mind, word}] && slices.ContainsFunc(readable, func(s spot) bool { return o.known[mind][s][word] })
	})
}

// onlyInDMs reports whether a word has never come before a room.
func (o *oracle) onlyInDMs(mind, word string) bool {
	for at, words := range o.known[mind] {
		if words[word] && at.kind != dm {
			return false
		}
	}
	return true
}
