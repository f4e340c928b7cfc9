package maintenance

import (
	"context"
	"slices"
	"time"

	"minds/desk"
	"minds/memory"
	"minds/minds"
	"minds/persona"
)

const (
	// fadeAfter is how long a trivial note may go unrecalled.
	fadeAfter = 30 * day
	// maxInsights are kept in each audience. A point of salience counts as much as insightWeek of recency.
	maxInsights, insightWeek = 50, 7 * day
)

// tidy is the part of a pass that needs no model.
func (p *pass) tidy(ctx context.Context) error {
	crystals, err := desk.List[[]persona.Crystal](ctx, p.space, desk.Range{Prefix: minds.CrystalsPrefix})
	if err != nil {
		return err
	}
	var formative []string
	for _, doc := range crystals {
		for _, c := range doc.Value {
			formative = append(formative, c.Sources...)
		}
	}
	p.capInsights(formative)
	p.fade(formative)
	p.followOriginals()
	p.mendLinks()
	if err := p.prune(ctx, formative); err != nil {
		return err
	}
	return p.commit(ctx)
}

func touched(r *memory.Record) time.Time {
	if r.Recalled.After(r.Time) {
		return r.Recalled
	}
	return r.Time
}

func (p *pass) retireAll(why string, records []*memory.Record) {
	for _, r := range records {
		p.restate(r, memory.Retired, p.now())
		p.report(Change{Action: Retired, Audience: r.Audience, Detail: why, Removed: items(r)})
	}
}

func (p *pass) capInsights(formative []string) {
	worth := func(r *memory.Record) time.Time { return touched(r).Add(time.Duration(r.Salience) * insightWeek) }
	for _, insights := range byAudience(p.where(func(r *memory.Record) bool {
		return r.Kind == memory.Insight && inForce(r) && !r.Pinned && !slices.Contains(formative, r.ID)
	})) {
		slices.SortStableFunc(insights, func(a, b *memory.Record) int { return worth(a).Compare(worth(b)) })
		p.retireAll("one insight too many", insights[:max(0, len(insights)-maxInsights)])
	}
}

// fade retires trivia that have gone unrecalled, unless something in force rests on them.
func (p *pass) fade(formative []string) {
	cited := slices.Clone(formative)
	for _, r := range p.where(inForce) {
		cited = append(cited, r.Sources...)
	}
	bearing := map[*memory.Record]bool{}
	for _, r := range p.held(cited) {
		bearing[r] = true
	}
	now := p.now()
	faded := p.where(func(r *memory.Record) bool {
		return (r.Kind == memory.Note || r.Kind == memory.Insight) && (r.Status == memory.Durable || r.Status == memory.Superseded) &&
			r.Salience <= trivial && !r.Pinned && !bearing[r] && now.Sub(touched(r)) >= fadeAfter
	})
	p.faded = idsOf(faded)
	p.retireAll("trivial, and not recalled for 30 days", faded)
}

// originalOf is the id of the DM note that a shared copy was made from.
func originalOf(shared *memory.Record) string {
	if len(shared.Sources) == 0 {
		return ""
	}
	return shared.Sources[0]
}

// followOriginals gives each shared copy the fate of its DM note. A copy is
// retired and not superseded, since when its note stopped being true was said in private.
func (p *pass) followOriginals() {
	for _, shared := range p.where(func(r *memory.Record) bool { return r.SharedBy != "" && inForce(r) }) {
		switch original := p.current(originalOf(shared)); {
		case p.records[originalOf(shared)] != nil && (original == nil || !inForce(original)):
			p.retireAll("its private original has ended", []*memory.Record{shared})
		case shared.Status == memory.Fresh && (original == nil || original.Status == memory.Durable):
			p.watch(shared)
			if shared.Status = memory.Durable; p.imposed(shared) {
				shared.Salience = min(shared.Salience, trivial)
			}
			p.report(Change{Action: Kept, Audience: shared.Audience, Detail: "with its private original", Touched: items(shared)})
		}
	}
}

// mendLinks drops links whose ends are gone, and moves those whose ends were merged.
func (p *pass) mendLinks() {
	for _, r := range p.where(func(r *memory.Record) bool { return r.Status != memory.Retired && len(r.Links) > 0 }) {
		var links []string
		for _, id := range r.Links {
			if end := p.current(id); end != nil && end != r && !slices.Contains(links, end.ID) {
				links = append(links, end.ID)
			}
		}
		if slices.Equal(links, r.Links) {
			continue
		}
		change := Change{Action: Linked, Audience: r.Audience, Detail: "to a merged note", Touched: items(r)}
		if len(links) < len(r.Links) {
			change.Action, change.Detail = Unlinked, ""
		}
		p.watch(r)
		r.Links = links
		p.report(change)
	}
}

// revive makes a note short-term again if what replaced it has been forgotten
// and it has not, as when a message behind another part of a merge is deleted.
func (p *pass) revive(ctx context.Context) error {
	orphans := p.where(func(r *memory.Record) bool {
		return r.Kind == memory.Note && successor(r) != "" && p.records[successor(r)] == nil
	})
	err := p.space.Update(ctx, func(tx *desk.Tx) error {
		orphans = slices.DeleteFunc(orphans, func(r *memory.Record) bool { return !memory.Forgotten(tx, successor(r)) })
		return nil
	})
	if err != nil {
		return err
	}
	for _, r := range orphans {
		p.restate(r, memory.Fresh, time.Time{})
		p.report(Change{Action: Revived, Audience: r.Audience, Detail: "what replaced it was forgotten", Touched: items(r)})
	}
	return nil
}
