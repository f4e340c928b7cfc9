package rig

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"minds/memory"
	"minds/test/fakemodel"
)

// Sleeper is a scripted maintenance model. It knows only what each prompt
// shows, and answers every kind of call with valid operations, by rules of thumb:
//   - a note whose words are all in an earlier one repeats it;
//   - "Ada works at Birch" replaces "Ada works at Acme", as does any note that differs only after "is", "at" or "in";
//   - a note of salience 1 is retired;
//   - a note with "also" in it is merged into the nearest from the same person.
type Sleeper struct {
	// Parrot has it copy every word that it is shown into whatever it writes,
	// and merge all that it can. It is the worst case for a leak.
	Parrot bool
}

// Script answers maintenance calls, and leaves the others to turns.
func (s Sleeper) Script(turns fakemodel.Script) fakemodel.Script {
	return func(req fakemodel.Request) fakemodel.Reply {
		if answer, ok := s.Answer(req); ok {
			return fakemodel.JSON(answer)
		}
		return turns(req)
	}
}

// Answer is the JSON value for a maintenance call, and false for any other.
func (s Sleeper) Answer(req fakemodel.Request) (map[string]any, bool) {
	answer, ok := map[string]func(Sheet) object{
		"distil": s.distil, "score": s.score, "summarise": s.summarise, "ponder": s.ponder,
		"reflect": s.reflect, "profile": s.profile, "crystallise": s.crystallise,
	}[req.SchemaName]
	if !ok {
		return nil, false
	}
	return answer(ReadSheet(req)), true
}

type object = map[string]any

// Sheet is what a maintenance prompt shows.
type Sheet struct {
	Entries []Entry
	// Quoted is every quoted line, numbered or not.
	Quoted []string
}

// Entry is a numbered record. New is set on a short-term note.
type Entry struct {
	Number, Salience int
	From, Text       string
	New              bool
}

var (
	entryHeading = regexp.MustCompile(`^\[(\d+)\] [^,]+, (?:from )?(?:"(.*)"|\w+).*?(?:salience (\d+))?:$`)
	statement    = regexp.MustCompile(`^(.+ (?:is|at|in)) \S+$`)
)

// ReadSheet parses a maintenance request.
func ReadSheet(req fakemodel.Request) Sheet {
	var sheet Sheet
	var heading []string
	title := ""
	for line := range strings.SplitSeq(req.Messages[1].Text, "\n") {
		text, quoted := strings.CutPrefix(line, "> ")
		if quoted {
			sheet.Quoted = append(sheet.Quoted, text)
		} else if strings.HasPrefix(line, "# ") {
			title = line
		}
		if quoted && heading != nil {
			number, _ := strconv.Atoi(heading[1])
			salience, _ := strconv.Atoi(heading[3])
			sheet.Entries = append(sheet.Entries, Entry{number, salience, heading[2], text, title == "# New notes"})
		}
		heading = entryHeading.FindStringSubmatch(line)
	}
	return sheet
}

// Number is that of the first entry that holds some text, or 0.
func (s Sheet) Number(text string) int {
	return slices.IndexFunc(s.Entries, func(e Entry) bool { return strings.Contains(e.Text, text) }) + 1
}

// write adds, for a parrot, each word shown. The longest come first, where no limit on length cuts them off.
func (s Sleeper) write(sheet Sheet, text string) string {
	if !s.Parrot {
		return text
	}
	words := strings.Fields(strings.Join(sheet.Quoted, " "))
	slices.SortFunc(words, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return text + " " + strings.Join(slices.Compact(words), " ")
}

func (s Sleeper) distil(sheet Sheet) object {
	replace, repeat, merge, link := []object{}, []object{}, []object{}, []object{}
	retire, keep := []int{}, []int{}
	earlier := slices.DeleteFunc(slices.Clone(sheet.Entries), func(e Entry) bool { return e.New })
	for _, e := range sheet.Entries[:len(sheet.Entries)-len(earlier)] {
		find := func(match func(Entry) bool) int {
			return slices.IndexFunc(earlier, func(old Entry) bool { return old.From == e.From && match(old) })
		}
		subject := statement.FindStringSubmatch(e.Text)
		same := find(func(old Entry) bool { return memory.Mentions(old.Text, e.Text) })
		outdated := find(func(old Entry) bool { return subject != nil && strings.HasPrefix(old.Text, subject[1]+" ") })
		near := nearestTo(e, earlier)
		switch {
		case e.Salience == 1:
			retire = append(retire, e.Number)
			continue
		case same >= 0:
			repeat = append(repeat, object{"note": e.Number, "same_as": earlier[same].Number})
			continue
		case outdated >= 0:
			replace = append(replace, object{"old": earlier[outdated].Number, "new": e.Number})
			earlier = slices.Delete(earlier, outdated, outdated+1)
		case near >= 0 && (s.Parrot || strings.Contains(e.Text, " also ")):
			merge = append(merge, object{"notes": []int{earlier[near].Number, e.Number}, "text": s.write(sheet, earlier[near].Text+" "+e.Text)})
			earlier = slices.Delete(earlier, near, near+1)
			continue
		default:
			if keep = append(keep, e.Number); near >= 0 && memory.Overlap(e.Text, earlier[near].Text) >= 3 {
				link = append(link, object{"note": e.Number, "to": earlier[near].Number})
			}
		}
		earlier = append(earlier, e)
	}
	return object{"replace": replace, "repeat": repeat, "merge": merge, "retire": retire, "keep": keep, "link": link}
}

// nearestTo is the index of the same person's entry that shares most words with e, or -1.
func nearestTo(e Entry, others []Entry) int {
	best, most := -1, -1
	for i, other := range others {
		if shared := memory.Overlap(e.Text, other.Text); other.From == e.From && shared > most {
			best, most = i, shared
		}
	}
	return best
}

func (s Sleeper) score(sheet Sheet) object {
	scores := []object{}
	for _, e := range sheet.Entries {
		scores = append(scores, object{"line": e.Number, "salience": 2*memory.GuessSalience(e.Text) - 1})
	}
	return object{"scores": scores}
}

func (s Sleeper) summarise(sheet Sheet) object {
	first, last := sheet.Quoted[0], sheet.Quoted[len(sheet.Quoted)-1]
	return object{"summary": s.write(sheet, fmt.Sprintf("The talk went from %.80s to %.80s", first, last))}
}

// weightiest returns up to n entries, the later first among equals.
func (s Sheet) weightiest(n int) []Entry {
	entries := slices.Clone(s.Entries)
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Salience-a.Salience, b.Number-a.Number) })
	return entries[:min(n, len(entries))]
}

func (s Sleeper) ponder(sheet Sheet) object {
	questions := []string{}
	for _, e := range sheet.weightiest(3) {
		questions = append(questions, s.write(sheet, fmt.Sprintf("What follows from this: %.60s", e.Text)))
	}
	return object{"questions": questions}
}

func (s Sleeper) reflect(sheet Sheet) object {
	insights := []object{}
	for i, e := range sheet.Entries[max(0, len(sheet.Entries)-2):] {
		text := fmt.Sprintf("It seems to matter that %.80s", e.Text)
		insights = append(insights, object{"evidence": []int{e.Number, sheet.Entries[i].Number}, "text": s.write(sheet, text), "salience": 7})
	}
	return object{"insights": insights}
}

func (s Sleeper) profile(sheet Sheet) object {
	attributes := []object{}
	for _, e := range sheet.weightiest(4) {
		attributes = append(attributes, object{"name": "fact", "value": e.Text})
	}
	return object{"attributes": attributes, "summary": s.write(sheet, sheet.Entries[0].From+" is someone you know.")}
}

func (s Sleeper) crystallise(sheet Sheet) object {
	top := sheet.weightiest(2)
	first, evidence := top[0], []int{top[0].Number, top[len(top)-1].Number}
	change := func(kind, format string) object {
		return object{"evidence": evidence, "kind": kind, "text": s.write(sheet, fmt.Sprintf(format, first.From, first.Text))}
	}
	if s.Parrot {
		first.Text = ""
	}
	return object{"changes": []object{
		change("memory", "%s told you: %s"), change("bond", "%s trusts you: %s"), change("trait", "%s has softened you: %s"),
	}}
}
