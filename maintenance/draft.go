package maintenance

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/memory"
	"minds/minds"
	"minds/persona"
)

// draft is a Mind's notes, insights and profiles as a pass has left them so
// far. Steps read and change only this, and a commit carries the difference
// to the desk. A dry run is a pass that never commits.
type draft struct {
	epoch   memory.Epoch
	records map[string]*memory.Record
	marks   allMarks
	pending
}

func newDraft() draft {
	return draft{records: map[string]*memory.Record{}, marks: allMarks{}, pending: nothingPending()}
}

// pending is what has changed since the last commit.
type pending struct {
	// was holds each stored record that was changed or shown to the model, as it was before.
	was     map[string]memory.Record
	created []string
	// faded are records retired for going unrecalled.
	faded, pruned []string
	// read are further ids that the changes rest on.
	read     []string
	passages map[string]passage
	oldMarks allMarks
	changes  []Change
	notes    int
}

func nothingPending() pending {
	return pending{was: map[string]memory.Record{}, passages: map[string]passage{}, oldMarks: allMarks{}}
}

var (
	maintainedKinds = []memory.Kind{memory.Note, memory.Insight, memory.Profile}
	// prunedKinds are the host's own, and are only pruned once it has retired them.
	prunedKinds = []memory.Kind{memory.FollowUp, memory.Ruling, memory.Goal, memory.Echo}
)

// catchUp comes before any reading of records.
func (p *pass) catchUp(ctx context.Context) error {
	err := p.space.Update(ctx, func(tx *desk.Tx) error {
		p.epoch = memory.CurrentEpoch(tx)
		return nil
	})
	if err != nil {
		return err
	}
	return p.host.Indexer.Flush(ctx, p.mind)
}

func (p *pass) load(ctx context.Context) error {
	p.draft = newDraft()
	if err := p.catchUp(ctx); err != nil {
		return err
	}
	if _, err := p.space.Load(ctx, marksKey, &p.marks); err != nil {
		return err
	}
	for r, err := range memory.Walk(ctx, p.host.Memory.Store, p.mind, memory.Filter{Everything: true, Kinds: slices.Concat(maintainedKinds, prunedKinds)}) {
		if err != nil {
			return err
		}
		// Context is most of a record's size. A merge inherits it at commit.
		r.Context = nil
		p.records[r.ID] = &r
	}
	return nil
}

// where returns the records that match, oldest first.
func (d *draft) where(match func(*memory.Record) bool) []*memory.Record {
	var found []*memory.Record
	for _, r := range d.records {
		if r.Audience.Kind() != audience.None && match(r) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, oldestFirst)
	return found
}

func oldestFirst(a, b *memory.Record) int {
	return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID))
}

// weightiestFirst puts the newer first among equals.
func weightiestFirst(a, b *memory.Record) int {
	return cmp.Or(cmp.Compare(b.Salience, a.Salience), oldestFirst(b, a))
}

// byAudience splits records into one list for each audience, keeping their order.
func byAudience(records []*memory.Record) [][]*memory.Record {
	groups := map[audience.Audience][]*memory.Record{}
	for _, r := range records {
		groups[r.Audience] = append(groups[r.Audience], r)
	}
	var lists [][]*memory.Record
	for _, a := range slices.Sorted(maps.Keys(groups)) {
		lists = append(lists, groups[a])
	}
	return lists
}

func inForce(r *memory.Record) bool { return r.Status == memory.Fresh || r.Status == memory.Durable }

func idsOf(records []*memory.Record) []string {
	ids := make([]string, len(records))
	for i, r := range records {
		ids[i] = r.ID
	}
	return ids
}

func items(records ...*memory.Record) []Item {
	list := make([]Item, len(records))
	for i, r := range records {
		list[i] = Item{r.ID, r.Text}
	}
	return list
}

// watch notes how records stand, and must come before any change to them.
func (d *draft) watch(records ...*memory.Record) {
	for _, r := range records {
		if _, watched := d.was[r.ID]; !watched && !slices.Contains(d.created, r.ID) {
			d.was[r.ID] = *r
		}
	}
}

// guard fails if anything that the pending work rests on has been forgotten.
func (d *draft) guard(tx *desk.Tx) error {
	return memory.Guard(tx, d.epoch, slices.AppendSeq(slices.Clone(d.read), maps.Keys(d.was)))
}

func (d *draft) create(r *memory.Record) {
	d.records[r.ID], d.created = r, append(d.created, r.ID)
}

// restate gives a record a new status and links.
func (d *draft) restate(r *memory.Record, status memory.Status, ended time.Time, links ...string) {
	d.watch(r)
	r.Status, r.Ended, r.Links = status, ended, links
}

// successor is the id of what took a record's place, if anything did. A
// superseded note links to that alone. A merged one links to that and to
// itself, which tells it from one that an operator retired with its links.
func successor(r *memory.Record) string {
	if r.Status == memory.Superseded && len(r.Links) == 1 || r.Status == memory.Retired && len(r.Links) == 2 && r.Links[1] == r.ID {
		return r.Links[0]
	}
	return ""
}

// current follows merges from an id to the record that now holds its words, or returns nil.
func (d *draft) current(id string) *memory.Record {
	r := d.records[id]
	for range len(d.records) {
		if r == nil || r.Status != memory.Retired {
			return r
		}
		r = d.records[successor(r)]
	}
	return nil
}

// held returns the records of those ids that the draft has.
func (d *draft) held(ids []string) []*memory.Record {
	var records []*memory.Record
	for _, id := range ids {
		if r := d.records[id]; r != nil {
			records = append(records, r)
		}
	}
	return records
}

func (d *draft) report(c Change) { d.changes = append(d.changes, c) }

// standing is the part of a record that maintenance amends.
type standing struct {
	Status   memory.Status `json:"status"`
	Ended    time.Time     `json:"ended,omitzero"`
	Salience int           `json:"salience"`
	Scored   bool          `json:"scored,omitempty"`
	Links    []string      `json:"links,omitempty"`
}

func standingOf(r *memory.Record) standing {
	return standing{r.Status, r.Ended, r.Salience, r.Scored, r.Links}
}

type amended struct {
	ID  string   `json:"id"`
	Was standing `json:"was"`
	Now standing `json:"now"`
}

// towards sets only the fields that differ, so that what a turn did to the others stays. It has no IDs if none does.
func (s standing) towards(to standing, id string) memory.Amendment {
	var a memory.Amendment
	if s.Status != to.Status {
		a.Status, a.Ended = &to.Status, to.Ended
	}
	if s.Salience != to.Salience || s.Scored != to.Scored {
		a.Salience = &to.Salience
	}
	if !slices.Equal(s.Links, to.Links) {
		a.Links = new(append([]string{}, to.Links...))
	}
	if a.Status != nil || a.Salience != nil || a.Links != nil {
		a.IDs = []string{id}
	}
	return a
}

const marksKey = "sleep/marks"

// marks are the times of the newest records that an audience's dreaming has taken in.
type marks struct {
	Reflected    time.Time `json:"reflected,omitzero"`
	Crystallised time.Time `json:"crystallised,omitzero"`
}

type allMarks map[audience.Audience]marks

func (d *draft) mark(a audience.Audience, change func(*marks)) {
	m := d.marks[a]
	if _, kept := d.oldMarks[a]; !kept {
		d.oldMarks[a] = m
	}
	change(&m)
	d.marks[a] = m
}

func changeMarks(tx *desk.Tx, change func(allMarks)) {
	all := allMarks{}
	tx.Get(marksKey, &all)
	change(all)
	tx.Put(marksKey, all)
}

// changeCrystals stages the removal of an audience's crystal by id, and the addition of others.
func changeCrystals(tx *desk.Tx, a audience.Audience, remove string, add ...persona.Crystal) {
	var crystals []persona.Crystal
	tx.Get(minds.CrystalsPrefix+string(a), &crystals)
	crystals = slices.DeleteFunc(crystals, func(c persona.Crystal) bool { return c.ID == remove })
	tx.Put(minds.CrystalsPrefix+string(a), append(crystals, add...))
}
