package minds

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/memory"
	"minds/model"
)

const (
	maxNoteTokens = 400
	// touchInterval spares the store a write for a record that was recalled just before.
	touchInterval = time.Hour
	// weightySalience is that of a note that makes the Mind think its day over again.
	weightySalience = 8
)

// remember stages the reply's notes, stamped with the turn's audience, and marks what was recalled.
func (t *turn) remember(tx *desk.Tx, change *memory.Change) {
	for i, n := range slices.Concat(t.reply.Remember, t.thoughts) {
		record, shared := t.derive(n.Text, "note "+strconv.Itoa(i))
		// A recalled note that is offered again counts as a repeat only if someone has said it again.
		if record.Text == "" || shared < 2 && t.wasRecalled(record.Text) {
			continue
		}
		record.Status, record.Salience, record.About = memory.Fresh, int(n.Salience), t.subjects(n, record.From)
		change.Remember = append(change.Remember, record)
		if record.Audience.Kind() == audience.DM {
			if community := get[string](tx, sharingPrefix+record.Audience.Subject()); slices.Contains(t.place.Communities, community) {
				change.Remember = append(change.Remember, sharedCopy(record, community, t.now))
			}
		}
		if record.Salience >= weightySalience {
			unsettlePlan(tx, record.Audience)
		}
	}
	touched := memory.Amendment{Recalled: t.now.UTC()}
	for _, hit := range t.recalled.Semantic {
		if t.now.Sub(hit.Time) > touchInterval && t.now.Sub(hit.Recalled) > touchInterval {
			touched.IDs = append(touched.IDs, hit.ID)
		}
	}
	if len(touched.IDs) > 0 {
		change.Amend = append(change.Amend, touched)
	}
}

// derive makes a note of something that the model wrote in this turn. It rests
// on the lines of the batch that it shares terms with, or else on all of them,
// and is trusted as far as the least trusted of those. Best is the most terms shared with one line.
func (t *turn) derive(text, purpose string) (r memory.Record, best int) {
	r = memory.Record{
		ID: memory.NewID(purpose, t.id, t.work), Kind: memory.Note, Status: memory.Durable, Audience: t.place.Audience,
		Conversation: t.conversation.Name(), Time: t.newReply("").Time, From: remembered(t.person()),
		Text: model.Clip(model.Inline(text), maxNoteTokens), Salience: 6, Scored: true, Trust: 1, Context: t.context(),
	}
	spoken := slices.DeleteFunc(slices.Clone(t.batch), func(l Line) bool { return l.Kind != Speech })
	for _, l := range spoken {
		if shared := memory.Overlap(l.Text, r.Text); shared > 0 {
			r.Sources = append(r.Sources, l.ID)
			if shared > best {
				best, r.From = shared, remembered(l.From)
			}
		}
	}
	if best == 0 {
		if r.Sources = t.sources; len(spoken) > 0 {
			r.From = remembered(spoken[len(spoken)-1].From)
		}
	}
	for _, l := range spoken {
		if slices.Contains(r.Sources, l.ID) {
			r.Trust = min(r.Trust, t.host.trust(l, t.scene.known[l.From.ID]))
		}
	}
	if len(spoken) == 0 || t.heardFromOutside {
		r.Trust = min(r.Trust, Trusted/2)
	}
	return r, best
}

func (t *turn) wasRecalled(text string) bool {
	return slices.ContainsFunc(slices.Concat(t.recalled.Semantic, t.recalled.Speaker, t.recalled.Recent), func(h memory.Hit) bool {
		return h.Kind != memory.Line && memory.SameWords(h.Text, text)
	})
}

// subjects resolves whom a note is about: those the model listed, else those it
// names, else its speaker. A name goes to the speaker before anyone else who has it.
func (t *turn) subjects(n note, speaker memory.Person) []memory.Person {
	known := []memory.Person{speaker, remembered(t.person())}
	for _, p := range t.nearby() {
		known = append(known, remembered(p))
	}
	listed := n.About
	if len(listed) == 0 {
		for _, p := range known {
			if memory.Mentions(n.Text, p.Name) {
				listed = append(listed, p.Name)
			}
		}
	}
	var about []memory.Person
	for _, name := range listed {
		person := memory.Person{Name: plainName(name)}
		if i := slices.IndexFunc(known, func(p memory.Person) bool { return strings.EqualFold(plainName(p.Name), person.Name) }); i >= 0 {
			person = known[i]
		}
		if strings.TrimSpace(name) != "" && !slices.Contains(about, person) {
			about = append(about, person)
		}
	}
	if len(about) == 0 {
		return []memory.Person{speaker}
	}
	return about
}
