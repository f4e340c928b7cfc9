package maintenance

import (
	"fmt"
	"slices"
	"strings"

	"minds/memory"
	"minds/minds"
	"minds/model"
)

const (
	dateLayout = "Mon 2 Jan 2006"
	nameTokens = 14
	// headingTokens is the room kept for the titles and lines that a call adds unmeasured.
	headingTokens = 80
)

// sheet is the body of a prompt: numbered records, within a number of tokens.
type sheet struct {
	strings.Builder
	pass *pass
	// shown holds record number n at n-1.
	shown []*memory.Record
	left  int
	// longest is the most tokens of one text.
	longest int
}

func newSheet(p *pass, tokens int) sheet {
	tokens = max(tokens-headingTokens, 200)
	return sheet{pass: p, left: tokens, longest: tokens / 4}
}

func (s *sheet) title(text string) {
	if s.Len() > 0 {
		s.WriteByte('\n')
	}
	s.WriteString("# " + text + "\n")
}

// quote adds text that has no number.
func (s *sheet) quote(text string) {
	quoted := model.Quote(model.Clip(text, s.longest)) + "\n"
	s.left -= model.EstimateTokens(quoted)
	s.WriteString(quoted)
}

// entry is a record under its number. Its text is on one line, so clipping bounds it.
func (s *sheet) entry(number int, r *memory.Record) string {
	heading := fmt.Sprintf("[%d] %s", number, r.Time.In(s.pass.settings.Location()).Format(dateLayout))
	switch r.Kind {
	case memory.Line:
		heading += ", " + s.who(r.From) + " said"
	case memory.Insight:
		heading += ", you came to think"
	default:
		heading += ", from " + s.who(r.From)
		if r.Trust < minds.Trusted && r.From.ID != s.pass.self().ID {
			heading += " (little known)"
		}
		heading += fmt.Sprintf(", salience %d", r.Salience)
	}
	return heading + ":\n" + model.Quote(written(r.Text, s.longest)) + "\n"
}

func (s *sheet) who(p memory.Person) string {
	if p.ID == s.pass.self().ID {
		return "you"
	}
	if name := written(p.Name, nameTokens); name != "" {
		return fmt.Sprintf("%q", name)
	}
	return "someone"
}

func (s *sheet) size(r *memory.Record) int { return model.EstimateTokens(s.entry(99, r)) }

// fitting returns as many of the first records as take no more than tokens, and at least one.
func (s *sheet) fitting(records []*memory.Record, tokens int) []*memory.Record {
	for i, r := range records {
		if tokens -= s.size(r); tokens < 0 && i > 0 {
			return records[:i]
		}
	}
	return records
}

// list numbers records. The caller has seen that they fit.
func (s *sheet) list(records []*memory.Record) {
	for _, r := range records {
		s.shown, s.left = append(s.shown, r), s.left-s.size(r)
		s.WriteString(s.entry(len(s.shown), r))
	}
}

// listBest numbers as many of the first records as fit, up to most, in the order in which they happened.
func (s *sheet) listBest(records []*memory.Record, most int) {
	s.list(slices.SortedFunc(slices.Values(s.fitting(records[:min(most, len(records))], s.left)), oldestFirst))
}

// cited resolves numbers from an answer, each once.
func (s *sheet) cited(numbers ...int) ([]*memory.Record, error) {
	var records []*memory.Record
	for _, n := range numbers {
		if n < 1 || n > len(s.shown) {
			return nil, invalid("it cites number %d, and was shown 1 to %d", n, len(s.shown))
		}
		if !slices.Contains(records, s.shown[n-1]) {
			records = append(records, s.shown[n-1])
		}
	}
	return records, nil
}

// lenders returns those of the others that text takes words from, which its own
// sources do not have. The model saw them all, whatever it says that it used.
func lenders(text string, sources, others []*memory.Record) []*memory.Record {
	own := ""
	for _, r := range sources {
		own += r.Text + "\n"
	}
	explained := memory.Overlap(text, own)
	if explained == memory.Overlap(text, text) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(others), func(r *memory.Record) bool { return memory.Overlap(text, own+r.Text) == explained })
}

func leastTrust(records ...*memory.Record) float64 {
	trust := 1.0
	for _, r := range records {
		trust = min(trust, r.Trust)
	}
	return trust
}

// subjects lists, once each, whom records are about.
func subjects(records []*memory.Record) []memory.Person {
	var people []memory.Person
	for _, r := range records {
		for _, p := range r.About {
			if !slices.ContainsFunc(people, func(q memory.Person) bool { return samePerson(p, q) }) {
				people = append(people, p)
			}
		}
	}
	return people
}

func samePerson(a, b memory.Person) bool { return a.ID == b.ID && (a.ID != "" || a.Name == b.Name) }

func concerns(r *memory.Record, p memory.Person) bool {
	return slices.ContainsFunc(r.About, func(q memory.Person) bool { return samePerson(p, q) })
}

// The bounded parts of answers.
type (
	salience    int
	numbers     []int
	few[T any]  []T
	many[T any] []T
)

func (salience) Bounds() (low, high int) { return 1, 10 }
func (numbers) Bounds() (low, high int)  { return 0, chunkNotes }
func (few[T]) Bounds() (low, high int)   { return 0, 3 }
func (many[T]) Bounds() (low, high int)  { return 0, chunkNotes }
