package memory

import (
	_ "embed"
	"sync"

	"minds/memory/terms"
)

// ownTerms leaves out the names of those a record involves, which give nothing away.
func ownTerms(r Record) map[string]bool {
	own := termSet(r.Text)
	for _, p := range append([]Person{r.From}, r.About...) {
		if p.ID == "" {
			continue
		}
		for term := range termSet(p.Name) {
			delete(own, term)
		}
	}
	return own
}

// Overlap counts the search terms that two texts share.
func Overlap(a, b string) int {
	first, shared := termSet(a), 0
	for term := range termSet(b) {
		if first[term] {
			shared++
		}
	}
	return shared
}

// Mentions reports whether text has every search term of a topic, which has at least one.
func Mentions(text, topic string) bool {
	wanted := len(termSet(topic))
	return wanted > 0 && Overlap(text, topic) == wanted
}

func termSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, term := range terms.Of(text) {
		set[term] = true
	}
	return set
}

//go:embed everyday.txt
var everydayWords string

// everydayTerms are too common for one of them alone to show that a text was
// restated. Other languages have no such list, so forgetting reaches further in them.
var everydayTerms = sync.OnceValue(func() map[string]bool { return termSet(everydayWords) })
