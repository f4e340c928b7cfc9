package maintenance

import (
	"context"
	"maps"
	"slices"
	"strings"

	"minds/memory"
	"minds/minds"
)

const (
	// enoughObservations makes a profile, and as many new ones remake it.
	enoughObservations = 5
	profiledNotes      = 24
	// A profile must fit the speaker slot's share of a prompt.
	profileTokens, profileSummaryTokens = 130, 70
)

type portrait struct {
	Attributes attributes `json:"attributes"`
	Summary    string     `json:"summary"`
}

type attributes []struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (attributes) Bounds() (low, high int) { return 0, 6 }

// dossier is what one audience holds about one person.
type dossier struct {
	person                 memory.Person
	observations, profiles []*memory.Record
}

// profile keeps one profile for each well-observed person in each audience.
func (p *pass) profile(ctx context.Context) error {
	for _, records := range byAudience(p.where(func(r *memory.Record) bool { return r.Status == memory.Durable })) {
		dossiers := p.dossiers(records)
		for _, id := range slices.Sorted(maps.Keys(dossiers)) {
			if err := p.updateProfile(ctx, dossiers[id]); err != nil {
				return err
			}
		}
	}
	return p.commit(ctx)
}

// dossiers leaves out what someone little known says of another.
func (p *pass) dossiers(records []*memory.Record) map[string]*dossier {
	all := map[string]*dossier{}
	for _, r := range records {
		for _, who := range r.About {
			if who.ID == "" || who.ID == p.self().ID {
				continue
			}
			if all[who.ID] == nil {
				all[who.ID] = &dossier{}
			}
			switch d := all[who.ID]; {
			case r.Kind == memory.Profile:
				d.profiles = append(d.profiles, r)
			case r.Kind == memory.Note && (r.From.ID == who.ID || r.Trust >= minds.Trusted):
				d.person, d.observations = who, append(d.observations, r)
			}
		}
	}
	return all
}

// outdated is true of a profile that rests on something no longer in force.
func (p *pass) outdated(profile *memory.Record) bool {
	return slices.ContainsFunc(profile.Sources, func(id string) bool {
		source := p.current(id)
		return source == nil || !inForce(source)
	})
}

// updateProfile writes from the notes alone, never from the last profile, so that no mistake is handed down.
func (p *pass) updateProfile(ctx context.Context, d *dossier) error {
	slices.SortFunc(d.observations, weightiestFirst)
	best := d.observations[:min(len(d.observations), profiledNotes)]
	switch outdated := slices.ContainsFunc(d.profiles, p.outdated); {
	case slices.ContainsFunc(d.profiles, func(r *memory.Record) bool { return r.Pinned }):
		return nil
	case len(best) < enoughObservations:
		if outdated {
			p.retireAll("what it rested on has changed", d.profiles)
		}
		return nil
	case len(d.profiles) == 1 && !outdated:
		news := slices.DeleteFunc(slices.Clone(best), func(r *memory.Record) bool { return !r.Time.After(d.profiles[0].Time) })
		if len(news) == 0 || len(news) < enoughObservations && news[0].Salience < vital {
			return nil
		}
	}
	c, err := p.newCall("profile", false)
	if err != nil {
		return err
	}
	c.title("Your notes about " + c.who(d.person))
	c.listBest(best, len(best))
	return settle(ctx, p, c, func(answer portrait) error { return p.takeProfile(d, c.shown, answer) })
}

func (p *pass) takeProfile(d *dossier, sources []*memory.Record, answer portrait) error {
	summary := written(answer.Summary, profileSummaryTokens)
	if summary == "" {
		return invalid("the profile has no summary")
	}
	var facts []string
	for _, a := range answer.Attributes {
		if a.Name != "" && a.Value != "" {
			facts = append(facts, a.Name+": "+a.Value)
		}
	}
	r := &memory.Record{
		ID: p.newID(), Kind: memory.Profile, Status: memory.Durable, Audience: sources[0].Audience, Time: p.now(),
		From: p.self(), About: []memory.Person{d.person}, Text: written(summary+" "+strings.Join(facts, "; "), profileTokens),
		Salience: 6, Scored: true, Trust: leastTrust(sources...), Sources: idsOf(sources),
	}
	for _, old := range d.profiles {
		p.restate(old, memory.Retired, p.now())
	}
	p.create(r)
	p.report(Change{Action: Profiled, Audience: r.Audience, Removed: items(d.profiles...), Added: items(r)})
	return nil
}
