package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"minds/audience"
	"minds/model"
)

// Utterance is a message that prompts a recall.
type Utterance struct {
	From Person
	Text string
}

// Cue is what a Mind is about to answer, and where.
type Cue struct {
	View audience.View
	// Batch holds the new messages, and Before the lines that led up to them, oldest first.
	Batch, Before []Utterance
	// Aliases are further ids of the batch's senders, for the speaker slot.
	Aliases []string
	// Addressee holds the Mind's names besides its id. Hailing it by one names no topic.
	Addressee []string
	// Kinds limits the semantic slot. Empty means all that are recalled.
	Kinds []Kind
	// Shown are records that the prompt holds anyway, and are never returned.
	Shown []string
	// Waiting are notes that the Store may not have yet. They can fill the speaker and recent slots.
	Waiting []Record
	// Now is in the zone in which dates are read. Zero means the present.
	Now time.Time
}

// Hit is a recalled record. Why gives what each signal added to Score.
type Hit struct {
	Record
	Score float64            `json:"score"`
	Why   map[string]float64 `json:"why,omitempty"`
}

// Recollection is the three slots of a turn, each best first, without repeats.
type Recollection struct {
	Semantic, Speaker, Recent []Hit
}

const (
	// The most records in each slot of a turn. The speaker slot's is for each sender.
	semanticRecords, speakerRecords, recentRecords = 12, 6, 5
	// maxSenders is how many of a batch's latest senders the speaker slot covers.
	maxSenders = 4
	// hitOverhead is the tokens that a prompt spends on a record's date and speaker.
	hitOverhead = 10
)

var (
	semanticKinds = []Kind{Line, Note, Insight, Lore, FollowUp, Ruling, Goal}
	notedKinds    = []Kind{Note, Insight}
	inForce       = []Status{Fresh, Durable}
)

// Search returns the k best records for the semantic slot, however weak.
func (m *Memory) Search(ctx context.Context, mind string, cue Cue, k int) ([]Hit, error) {
	if k <= 0 {
		return nil, nil
	}
	cue.Now = cmp.Or(cue.Now, time.Now())
	ranked, err := m.rank(ctx, mind, &cue, newQuery(mind, &cue), k)
	return explained(ranked, k), err
}

// Recall fills the three slots with at most about budget tokens of text. Unlike
// Search, it leaves out what is not likely to be relevant. After an error it
// returns the slots that it could fill.
func (m *Memory) Recall(ctx context.Context, mind string, cue Cue, budget int) (Recollection, error) {
	if budget <= 0 {
		return Recollection{}, nil
	}
	cue.Now = cmp.Or(cue.Now, time.Now())
	// The newest notes are read while the search waits for its vector.
	var speaker, recent []Hit
	var lists errgroup.Group
	lists.Go(func() (err error) {
		if speaker, err = m.aboutSenders(ctx, mind, &cue); err == nil {
			recent, err = m.newest(ctx, mind, &cue, Filter{Kinds: notedKinds}, recentRecords+speakerRecords)
		}
		return err
	})
	var ranked []*contender
	var err error
	if q := newQuery(mind, &cue); !q.smallTalk() {
		ranked, err = m.rank(ctx, mind, &cue, q, semanticRecords)
	}
	if failed := lists.Wait(); failed != nil {
		err = fmt.Errorf("recall the newest notes: %w", failed)
	}
	semantic := explained(aboveFloor(ranked), semanticRecords)

	// Each slot first takes up to its share, and then what the others have left.
	var r Recollection
	p := packer{left: budget, taken: map[string]bool{}}
	for _, shares := range [][3]int{{budget / 2, budget * 3 / 10, budget / 5}, {budget, budget, budget}} {
		r.Semantic = p.fill(r.Semantic, semantic, shares[0], semanticRecords)
		r.Speaker = p.fill(r.Speaker, speaker, shares[1], len(speaker))
		r.Recent = p.fill(r.Recent, recent, shares[2], recentRecords)
	}
	return r, err
}

// aboutSenders gives each sender's profile, and then their notes in turns.
func (m *Memory) aboutSenders(ctx context.Context, mind string, cue *Cue) ([]Hit, error) {
	var profiles, notes []Hit
	turn := map[string]int{}
	for _, ids := range cue.senders() {
		profile, err := m.newest(ctx, mind, cue, Filter{Kinds: []Kind{Profile}, People: ids}, 2)
		if err != nil {
			return nil, err
		}
		own, err := m.newest(ctx, mind, cue, Filter{Kinds: notedKinds, People: ids}, 3*speakerRecords)
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, profile...)
		for i, hit := range own[:min(len(own), speakerRecords)] {
			notes, turn[hit.ID] = append(notes, hit), i
		}
	}
	slices.SortStableFunc(notes, func(a, b Hit) int { return turn[a.ID] - turn[b.ID] })
	return append(profiles, notes...), nil
}

// senders lists the ids of each of the batch's senders, the latest first, who is given the aliases.
func (c *Cue) senders() [][]string {
	var senders [][]string
	for _, u := range slices.Backward(c.Batch) {
		known := slices.ContainsFunc(senders, func(ids []string) bool { return ids[0] == u.From.ID })
		if u.From.ID != "" && !known && len(senders) < maxSenders {
			senders = append(senders, []string{u.From.ID})
		}
	}
	if len(senders) > 0 {
		senders[0] = append(senders[0], c.Aliases...)
	}
	return senders
}

// newest returns the n newest matching records in force, ordered by salience and recency.
func (m *Memory) newest(ctx context.Context, mind string, cue *Cue, f Filter, n int) ([]Hit, error) {
	f.View, f.Statuses = cue.View, inForce
	records, err := m.Store.List(ctx, mind, f, Page{Limit: n, NewestFirst: true})
	for _, note := range cue.Waiting {
		about := len(f.People) == 0 || slices.ContainsFunc(note.PersonIDs(), func(id string) bool { return slices.Contains(f.People, id) })
		if about && slices.Contains(f.Kinds, note.Kind) && !slices.Contains(IDs(records), note.ID) {
			records = slices.Insert(records, 0, note)
		}
	}
	hits := make([]Hit, 0, len(records))
	for i := range records[:min(n, len(records))] {
		if r := &records[i]; cue.View.Sees(r.Audience) && !slices.Contains(cue.Shown, r.ID) {
			why := map[string]float64{"salience": float64(r.Salience) / 10, "recency": freshness(r, cue.Now) / 2}
			if r.Pinned {
				why["pinned"] = 1
			}
			hits = append(hits, Hit{Record: *r, Score: why["salience"] + why["recency"] + why["pinned"], Why: why})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits, err
}

// packer spends a token budget, taking no record and no wording twice.
type packer struct {
	left  int
	taken map[string]bool
}

func (p *packer) fill(slot, offered []Hit, share, most int) []Hit {
	for i := range offered {
		hit := &offered[i]
		cost := model.EstimateTokens(hit.Text) + hitOverhead
		if len(slot) >= most || cost > min(share, p.left) {
			continue
		}
		if wording := fmt.Sprint(hit.From.Name, hit.About, strings.ToLower(hit.Text)); !p.taken[wording] {
			slot, p.taken[wording] = append(slot, *hit), true
			share, p.left = share-cost, p.left-cost
		}
	}
	place := func(h Hit) int { return slices.IndexFunc(offered, func(o Hit) bool { return o.ID == h.ID }) }
	slices.SortFunc(slot, func(a, b Hit) int { return place(a) - place(b) })
	return slot
}
