package maintenance

import (
	"slices"

	"minds/memory"
	"minds/minds"
)

const (
	// trivial is the highest salience at which an unrecalled note fades.
	trivial = 3
	// vital is the salience from which the model's word alone cannot retire a note.
	vital      = 8
	noteTokens = 200
	// maxSources bounds what one merged note or crystal rests on.
	maxSources = 64
	maxLinks   = 4
)

// sorting is the model's answer about a chunk of notes. Keep comes first, since
// a small model fills the first list and little else, and that one does no harm.
type sorting struct {
	Keep    numbers `json:"keep"`
	Replace many[struct {
		Old int `json:"old"`
		New int `json:"new"`
	}] `json:"replace"`
	Repeat many[struct {
		Note   int `json:"note"`
		SameAs int `json:"same_as"`
	}] `json:"repeat"`
	Merge many[struct {
		Notes numbers `json:"notes"`
		Text  string  `json:"text"`
	}] `json:"merge"`
	Retire numbers `json:"retire"`
	Link   many[struct {
		Note int `json:"note"`
		To   int `json:"to"`
	}] `json:"link,omitempty"`
}

// judged checks an answer whose first so many numbers are new notes, and returns the new notes that it places.
func (s sorting) judged(c *call, fresh int) ([]*memory.Record, error) {
	staying, going, linked := slices.Clone(s.Keep), slices.Clone(s.Retire), []int(nil)
	for _, op := range s.Replace {
		if op.Old == op.New {
			return nil, invalid("note %d replaces itself", op.Old)
		}
		staying, going = append(staying, op.New), append(going, op.Old)
	}
	for _, op := range s.Repeat {
		staying, going = append(staying, op.SameAs), append(going, op.Note)
	}
	for _, op := range s.Merge {
		if written(op.Text, noteTokens) == "" {
			return nil, invalid("a merge has no text")
		}
		staying = append(staying, op.Notes...)
	}
	for _, op := range s.Link {
		linked = append(linked, op.Note, op.To)
	}
	if _, err := c.cited(slices.Concat(staying, going, linked)...); err != nil {
		return nil, err
	}
	for _, n := range s.Retire {
		if n > fresh {
			return nil, invalid("it retires note %d, which is not new", n)
		} else if slices.Contains(staying, n) {
			return nil, invalid("it both keeps and retires note %d", n)
		}
	}
	placed := slices.DeleteFunc(slices.Concat(staying, going), func(n int) bool { return n > fresh })
	if len(placed) == 0 {
		return nil, invalid("it places none of the new notes")
	}
	return c.cited(placed...)
}

// apply refuses an answer that makes no sense. An operation that makes sense
// but is not allowed, which the model cannot always know, leaves its notes as they are.
func (d *distillation) apply(c *call, fresh int, s sorting) error {
	judged, err := s.judged(c, fresh)
	if err != nil {
		return err
	}
	for _, note := range judged {
		if d.notes++; d.weighty(note) {
			d.losses.judged++
		}
	}
	note := func(n int) *memory.Record { return c.shown[n-1] }
	for _, op := range s.Replace {
		d.supersede(note(op.Old), note(op.New))
	}
	for _, op := range s.Merge {
		parts, _ := c.cited(op.Notes...)
		d.merge(parts, written(op.Text, noteTokens), c.shown)
	}
	for _, op := range s.Repeat {
		d.repeat(note(op.Note), d.current(note(op.SameAs).ID))
	}
	for _, n := range s.Retire {
		d.retire(note(n))
	}
	for _, note := range judged {
		d.keep(note)
	}
	for _, op := range s.Link {
		d.link(d.current(note(op.Note).ID), d.current(note(op.To).ID))
	}
	return nil
}

// doubtful is true of what someone little known has said that touches on the Mind itself.
func (p *pass) doubtful(r *memory.Record) bool {
	return r.Trust < minds.Trusted && r.From.ID != p.self().ID && concerns(r, p.self())
}

// imposed is true of what someone little known has said about the Mind alone.
func (p *pass) imposed(r *memory.Record) bool { return p.doubtful(r) && len(r.About) == 1 && !r.Pinned }

func (p *pass) weighty(r *memory.Record) bool { return r.Salience > trivial && !p.imposed(r) }

// keep makes a note durable if it is still short-term. One that is imposed is kept only as trivia.
func (d *distillation) keep(note *memory.Record) {
	if note.Status != memory.Fresh {
		return
	}
	d.watch(note)
	note.Status = memory.Durable
	change := Change{Action: Kept, Audience: note.Audience, Touched: items(note)}
	if d.imposed(note) && note.Salience > trivial {
		note.Salience, change.Detail = trivial, "as trivia, since someone little known said it of the Mind"
	}
	d.report(change)
}

func (d *distillation) retire(note *memory.Record) {
	if note.Status != memory.Fresh || note.Pinned {
		return
	}
	if d.weighty(note) {
		if d.losses.retired++; note.Salience >= vital {
			return
		}
	}
	d.restate(note, memory.Retired, d.now())
	d.report(Change{Action: Retired, Audience: note.Audience, Detail: "not worth keeping", Removed: items(note)})
}

func (d *distillation) supersede(old, by *memory.Record) {
	// Notes of one turn share a time, and two of those must not each supersede the other.
	later := by.Time.After(old.Time) || by.Time.Equal(old.Time) && inForce(by)
	if !later || !inForce(old) || old.Pinned || !mayOverrule(by, old) {
		return
	}
	if d.weighty(old) {
		d.losses.superseded++
	}
	d.restate(old, memory.Superseded, by.Time, by.ID)
	d.report(Change{Action: Superseded, Audience: old.Audience, Removed: items(old), Touched: items(by)})
}

// mayOverrule keeps someone little known from overruling what people said of themselves, or what the better known said.
func mayOverrule(by, old *memory.Record) bool {
	ownAffair := samePerson(by.From, old.From) || concerns(old, by.From)
	firstHand := concerns(old, old.From) && memory.Mentions(old.Text, old.From.Name)
	return ownAffair || by.Trust >= minds.Trusted || by.Trust >= old.Trust && !firstHand
}

// fixed is true of a note that must keep its id: people have pinned or shared that very one.
func (d *distillation) fixed(r *memory.Record) bool {
	return r.Pinned || r.SharedBy != "" || d.shared[r.ID]
}

// alike is true of notes in force that one note could stand for, and still say whose word it is.
func (d *distillation) alike(notes ...*memory.Record) bool {
	return !slices.ContainsFunc(notes, func(r *memory.Record) bool {
		return !inForce(r) || !samePerson(r.From, notes[0].From) || d.imposed(r) != d.imposed(notes[0])
	})
}

// covers is true if text has at least half of the words of a note.
func covers(text string, note *memory.Record) bool {
	return 2*memory.Overlap(text, note.Text) >= memory.Overlap(note.Text, note.Text)
}

func (d *distillation) merge(parts []*memory.Record, text string, shown []*memory.Record) {
	unfit := func(r *memory.Record) bool { return d.fixed(r) || !covers(text, r) }
	if len(parts) < 2 || !d.alike(parts...) || slices.ContainsFunc(parts, unfit) || len(carried(parts)) > maxSources {
		return
	}
	merged := *slices.MaxFunc(parts, oldestFirst)
	borrowed := lenders(text, parts, shown)
	merged.Text, merged.Trust = text, leastTrust(slices.Concat(parts, borrowed)...)
	merged.Context = distinct(idsOf(borrowed), carried(borrowed))
	d.replaceParts(parts, merged, "")
}

// repeat folds a note into the one that it repeats, which keeps its words and its date.
func (d *distillation) repeat(note, known *memory.Record) {
	if known == nil || known == note || note.Status != memory.Fresh || note.Pinned || known.SharedBy != "" ||
		!d.alike(note, known) || !covers(known.Text, note) || d.shared[note.ID] && !d.shared[known.ID] {
		return
	}
	parts := []*memory.Record{known, note}
	if !d.fixed(known) && len(carried(parts)) <= maxSources {
		merged := *known
		if note.Time.After(merged.Recalled) {
			merged.Recalled = note.Time
		}
		d.replaceParts(parts, merged, "a repeat")
		return
	}
	d.restate(note, memory.Retired, d.now())
	d.report(Change{Action: Retired, Audience: note.Audience, Detail: "a repeat", Removed: items(note), Touched: items(known)})
}

// carried is what a note made of others rests on: them, and all that they rest
// on, so that forgetting still finds it once they are pruned.
func carried(parts []*memory.Record) []string {
	ids := idsOf(parts)
	for _, r := range parts {
		ids = append(ids, r.Sources...)
	}
	return distinct(ids)
}

func (d *distillation) replaceParts(parts []*memory.Record, merged memory.Record, detail string) {
	merged.ID, merged.Status, merged.Embedder = d.newID(), memory.Durable, ""
	merged.Sources, merged.About, merged.Links = carried(parts), subjects(parts), nil
	for _, r := range parts {
		merged.Salience, merged.Links = max(merged.Salience, r.Salience), distinct(merged.Links, r.Links)
		if merged.Context = distinct(merged.Context, r.Context); r.Recalled.After(merged.Recalled) {
			merged.Recalled = r.Recalled
		}
		d.restate(r, memory.Retired, d.now(), merged.ID, r.ID)
	}
	if merged.Links = merged.Links[:min(len(merged.Links), maxLinks)]; d.imposed(&merged) {
		merged.Salience = min(merged.Salience, trivial)
	}
	d.create(&merged)
	d.report(Change{Action: Merged, Audience: merged.Audience, Detail: detail, Removed: items(parts...), Added: items(&merged)})
}

// link ties two notes both ways. A note with too many links loses its oldest.
func (d *distillation) link(a, b *memory.Record) {
	if a == nil || b == nil || a == b || !inForce(a) || !inForce(b) || slices.Contains(a.Links, b.ID) || slices.Contains(b.Links, a.ID) {
		return
	}
	d.watch(a, b)
	a.Links = append(slices.Clone(a.Links[max(0, len(a.Links)+1-maxLinks):]), b.ID)
	b.Links = append(slices.Clone(b.Links[max(0, len(b.Links)+1-maxLinks):]), a.ID)
	d.report(Change{Action: Linked, Audience: a.Audience, Touched: items(a, b)})
}
