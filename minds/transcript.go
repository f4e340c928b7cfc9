package minds

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"minds/bridges"
	"minds/memory"
	"minds/model"
)

const (
	// lineOverhead is the tokens of a line's heading.
	lineOverhead = 10
	// timeGap is the silence after which a line shows its time.
	timeGap      = 15 * time.Minute
	maxNameRunes = 40
	selfName     = "You"
)

func lineTokens(l Line) int {
	return model.EstimateTokens(l.Text) + 2*strings.Count(l.Text, "\n") + lineOverhead
}

func linesTokens(lines []Line) int {
	total := 0
	for _, l := range lines {
		total += lineTokens(l)
	}
	return total
}

// names gives each person in a prompt a label of their own, so that taking
// someone's display name, or the Mind's, gains nothing.
type names struct {
	labels map[string]string
	taken  map[string]int
}

func newNames(self bridges.Person, lines []Line) *names {
	n := &names{
		labels: map[string]string{self.ID: selfName},
		taken:  map[string]int{strings.ToLower(selfName): 1, strings.ToLower(plainName(self.Name)): 1},
	}
	for _, l := range lines {
		if l.Kind != Cue {
			n.of(remembered(l.From))
		}
	}
	return n
}

// of leaves as it is a name with no id, which comes from an import or from the Mind's own note.
func (n *names) of(p memory.Person) string {
	if label, ok := n.labels[p.ID]; ok {
		return label
	}
	label := plainName(p.Name)
	if p.ID == "" {
		return label
	}
	folded := strings.ToLower(label)
	if n.taken[folded]++; n.taken[folded] > 1 {
		label += fmt.Sprintf(" (a different person, no. %d)", n.taken[folded])
	}
	n.labels[p.ID] = label
	return label
}

// plainName keeps nothing that could end a heading or start another.
func plainName(name string) string {
	runes := []rune(strings.Join(strings.FieldsFunc(norm.NFKC.String(name), func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.So) && !strings.ContainsRune("-_.'", r)
	}), " "))
	if len(runes) == 0 {
		return "someone"
	}
	return string(runes[:min(len(runes), maxNameRunes)])
}

// render depends only on a line and the one before it, so a transcript reads the same from turn to turn.
func (n *names) render(l, previous Line, zone *time.Location) string {
	when := ""
	if l.Time.Sub(previous.Time) > timeGap {
		when = l.Time.In(zone).Format("[Mon 2 Jan 15:04] ")
	}
	if l.Kind == Cue {
		return strings.TrimSuffix(when+l.Claim.Why+"\n"+model.Quote(l.Text), "\n> ")
	}
	heading := n.of(remembered(l.From))
	switch {
	case l.Kind == Reaction:
		heading += ", reacting to what you said"
	case l.ReplyTo != nil && l.ReplyTo.Sender.ID != "":
		heading += ", replying to " + n.object(remembered(l.ReplyTo.Sender))
	case l.From.Bot:
		heading += ", a bot"
	}
	return when + heading + ":\n" + model.Quote(l.Text)
}

func (n *names) object(p memory.Person) string {
	if label := n.of(p); label != selfName {
		return label
	}
	return "you"
}

// renderMemories keeps the best that fit, and shows them in the order in which they happened.
func (n *names) renderMemories(hits []memory.Hit, zone *time.Location, tokens int) string {
	type entry struct {
		time time.Time
		text string
	}
	var entries []entry
	for _, hit := range hits {
		text := n.renderMemory(hit.Record, zone, max(60, tokens/2))
		if cost := model.EstimateTokens(text); cost <= tokens {
			tokens -= cost
			entries = append(entries, entry{hit.Time, text})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.time.Compare(b.time) })
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = e.text
	}
	return strings.Join(texts, "\n")
}

func (n *names) renderMemory(r memory.Record, zone *time.Location, tokens int) string {
	const date = "2 Jan 2006"
	heading := r.Time.In(zone).Format(date) + ", "
	switch r.Kind {
	case memory.Line:
		heading += n.object(r.From) + " said"
	case memory.Lore:
		heading = "From your reading"
	case memory.Insight:
		heading += "you came to think"
	case memory.Profile:
		heading = "What you know of " + n.object(append(r.About, r.From)[0])
	default:
		if heading += "you noted"; r.From.Name != "" && n.of(r.From) != selfName {
			heading += " from " + n.of(r.From)
		}
	}
	if r.Status == memory.Superseded {
		heading += " (no longer true since " + r.Ended.In(zone).Format(date) + ")"
	}
	return heading + ":\n" + model.Quote(model.Clip(r.Text, tokens))
}

// nearby lists those who spoke in the window, latest first, and then the room's other Minds.
func (t *turn) nearby() []bridges.Person {
	var people []bridges.Person
	add := func(p bridges.Person) {
		if p.ID != "" && p.Mind != t.id && !slices.ContainsFunc(people, func(q bridges.Person) bool { return q.ID == p.ID }) {
			people = append(people, p)
		}
	}
	for _, lines := range [][]Line{t.fresh, t.earlier} {
		for _, l := range slices.Backward(lines) {
			add(l.From)
			for _, p := range l.Mentions {
				add(p)
			}
		}
	}
	for _, id := range t.room.Minds[:min(len(t.room.Minds), 12)] {
		if id == t.id {
			continue
		}
		if p, err := t.host.Personas.Get(id); err == nil {
			add(bridges.Person{ID: bridges.MindID(id), Name: p.Name, Mind: id})
		}
	}
	return people
}
