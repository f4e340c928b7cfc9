package memory

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"minds/memory/terms"
)

// nameDepth is how many lines are looked at to learn which of a query's words name a speaker.
const nameDepth = 16

var capitalised = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\p{Lu}[\pL\pM\pN]+(['’]s\b)?`) })

// inSpeakersVoice turns "Where is Ada's dog?" into "Where is my dog?" if Ada is a
// speaker. That is nearer to what she said, while her name would be nearest to
// the lines that greet her.
func (m *Memory) inSpeakersVoice(ctx context.Context, mind string, f *field) (string, error) {
	names := strings.Join(capitalised().FindAllString(f.query.text, -1), " ")
	if len(terms.Of(names)) == 0 || !slices.Contains(f.filter.Kinds, Line) || !holdsAny(f.query.words, english()) {
		return f.query.text, nil
	}
	lines := f.filter
	lines.Kinds = []Kind{Line}
	found, err := m.Store.Search(ctx, mind, Probe{Filter: lines, Text: names, Limit: nameDepth})
	speakers := map[string]bool{}
	for i := range found {
		if lines.View.Sees(found[i].Audience) {
			speakers[calledBy(found[i].From)] = true
		}
	}
	return capitalised().ReplaceAllStringFunc(f.query.text, func(word string) string {
		switch name := calledBy(Person{Name: word}); {
		case name == "" || !speakers[name]:
			return word
		case strings.ContainsAny(word, "'’"):
			return "my"
		}
		return "I"
	}), err
}

// english holds words that nearly any English question has one of.
var english = terms.Set("what when where which who whom whose why how is are was were do does did has have had would the about")

// calledBy is the word by which people refer to p, or empty if it would be too common to tell.
func calledBy(p Person) string {
	if name := terms.Words(p.Name); len(name) > 0 && len(name[0]) > 1 && len(terms.Of(name[0])) > 0 {
		return name[0]
	}
	return ""
}
