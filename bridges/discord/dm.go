package discord

import (
	"context"
	"slices"
	"strings"

	"minds/audience"
	"minds/bridges"
)

// choice gives a DM's messages to one Mind, from one id until the next choice.
// With no Mind, they wait in Discord's history until the person has chosen.
type choice struct {
	From snowflake `json:"from"`
	Mind string    `json:"mind,omitempty"`
}

func (r *roomRecord) mindAt(id snowflake) string {
	for _, c := range slices.Backward(r.Choices) {
		if c.From <= id {
			return c.Mind
		}
	}
	return ""
}

func (r *roomRecord) latest() choice {
	if len(r.Choices) == 0 {
		return choice{}
	}
	return r.Choices[len(r.Choices)-1]
}

func (r *roomRecord) waiting() bool { return len(r.Choices) > 0 && r.latest().Mind == "" }

// standing is what a DM's person has in common with the Minds, now.
type standing struct {
	communities []string
	// minds share a channel with them. It is empty if the access lists shut them out.
	minds []string
}

func (s standing) offers(mind string) bool { return slices.Contains(s.minds, mind) }

// standing asks Discord about each guild that matters, which needs no privileged intent.
func (v *visit) standing(ctx context.Context) (standing, error) {
	var s standing
	all, settled := v.described()
	if !settled {
		return s, errNotReady
	}
	person := parseID(v.record.Person.ID)
	var roles, servers []string
	for _, guild := range v.relevantGuilds() {
		m, err := v.member(ctx, guild, person)
		if err != nil {
			return s, err
		}
		if m == nil || m.Pending {
			continue
		}
		roles, servers = append(roles, m.Roles...), append(servers, guild.String())
		s.communities = append(s.communities, guild.hostID())
		s.minds = append(s.minds, v.mindsSeenBy(guild, *m)...)
	}
	if len(s.minds) == 0 && !all {
		return s, errNotReady // they may belong to the guild that is out of reach
	}
	if !v.cfg.Access.Admits(person.String(), roles, servers) {
		return standing{}, nil
	}
	slices.Sort(s.minds)
	s.minds = slices.Compact(s.minds)
	return s, nil
}

// relevantGuilds are those with Minds in them or on an access list, sorted.
func (c *connection) relevantGuilds() []snowflake {
	c.mu.Lock()
	defer c.mu.Unlock()
	listed := slices.Concat(c.cfg.Access.Allow.Servers, c.cfg.Access.Block.Servers)
	var ids []snowflake
	for id, g := range c.guilds {
		if len(g.reported) > 0 || slices.Contains(listed, id.String()) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (c *connection) mindsSeenBy(guild snowflake, m member) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.guilds[guild]
	if g == nil {
		return nil
	}
	var minds []string
	for id, room := range g.reported {
		if ch := g.channels[id]; !ch.thread() && has(g.permissions(ch, m), mayRead) {
			minds = append(minds, room.Minds...)
		}
	}
	return minds
}

func (v *visit) dmRoom(s standing, minds ...string) bridges.Room {
	return bridges.Room{
		ID: v.at.room.hostID(), Name: v.record.Person.Name, Minds: minds,
		Place: audience.Place{Audience: audience.Direct(v.record.Person.ID), Communities: s.communities},
	}
}

// announceDM follows a DM's late deliveries with how it stands. A quiet DM costs no more requests.
func (v *visit) announceDM(ctx context.Context) error {
	mind := v.record.latest().Mind
	if len(v.members) == 0 || mind == "" {
		return nil
	}
	s, err := v.standing(ctx)
	if err != nil {
		return err
	}
	return v.report(ctx, v.dmRoom(s, mind), []string{mind})
}

// receiveDM gives a message to the one Mind that it is for, or has it wait.
func (v *visit) receiveDM(ctx context.Context, m message, p post, when timing) error {
	s, err := v.standing(ctx)
	if err != nil || len(s.minds) == 0 || when.contextOnly && len(v.minds()) > 1 && v.record.mindAt(m.ID) == "" {
		return err // a stranger, or old talk that may have been with any Mind
	}
	if p.sender.ID != v.record.Person.ID {
		if !s.offers(p.sender.Mind) {
			return nil
		}
		return v.deliverMessage(ctx, m, p, when, []string{p.sender.Mind})
	}
	command, argument := typedCommand(p.text)
	if command == chooseCommand {
		return v.choose(ctx, s, m.ID, argument, func(text string) error { return v.notify(ctx, m.ID, text) })
	}
	mind, err := v.addressee(ctx, s, m)
	switch {
	case err != nil:
		return err
	case mind != "":
		if err := v.settle(ctx, m.ID, mind); err != nil {
			return err
		}
		return v.deliverMessage(ctx, m, p, when, []string{mind})
	case command != "": // a person's controls must not wait
		return v.deliverMessage(ctx, m, p, when, s.minds)
	case v.record.waiting() && when.late:
		return nil
	}
	if err := v.notify(ctx, m.ID, "Who is this for? "+v.howToChoose(s)+" Your message will be passed on."); err != nil || v.record.waiting() {
		return err
	}
	v.record.Choices = append(v.record.Choices, choice{From: m.ID})
	return v.saveRecord(ctx)
}

// addressee is the Mind replied to, else the one chosen, else the only one there
// has ever been, else the one whose name opens the message. It is "" if unclear.
func (v *visit) addressee(ctx context.Context, s standing, m message) (string, error) {
	if m.Referenced != nil {
		quoted, err := v.attribute(ctx, *m.Referenced)
		if err != nil || s.offers(quoted.sender.Mind) {
			return quoted.sender.Mind, err
		}
	}
	if chosen := v.record.mindAt(m.ID); s.offers(chosen) {
		return chosen, nil
	}
	if len(s.minds) == 1 && len(v.record.Choices) == 0 {
		return s.minds[0], nil
	}
	if named, leads := v.firstNamed(m.Content, s.minds); leads {
		return named, nil
	}
	return "", nil
}

// choose carries out the command that picks a Mind.
func (v *visit) choose(ctx context.Context, s standing, from snowflake, name string, answer func(string) error) error {
	mind, _ := v.firstNamed(name, s.minds)
	if mind == "" {
		return answer(v.howToChoose(s))
	}
	if err := answer("You are now talking with " + escape(v.profile(mind).Name) + "."); err != nil {
		return err
	}
	return v.settle(ctx, from, mind)
}

func (v *visit) howToChoose(s standing) string {
	var names []string
	for _, mind := range s.minds {
		names = append(names, escape(v.profile(mind).Name))
	}
	return "Type `!mind NAME` to talk with one of: " + truncate(strings.Join(names, ", "), 800) + "."
}

// settle gives the DM to a Mind from one id on, after any messages that were waiting.
func (v *visit) settle(ctx context.Context, from snowflake, mind string) error {
	switch {
	case v.record.mindAt(from) == mind:
		return nil
	case v.record.waiting():
		if err := v.release(ctx, mind); err != nil {
			return err
		}
		v.record.Choices[len(v.record.Choices)-1].Mind = mind
	default:
		v.record.Choices = append(v.record.Choices, choice{from, mind})
	}
	return v.saveRecord(ctx)
}

// release delivers the waiting messages, which the cursor has already passed.
func (v *visit) release(ctx context.Context, mind string) error {
	return v.api.history(ctx, v.at.room, v.record.latest().From-1, func(m message) (bool, error) {
		if command, _ := typedCommand(m.Content); !v.cursor.passed(m.ID) || command != "" || !m.talk() || m.Author.Bot {
			return true, nil
		}
		return true, v.deliverMessage(ctx, m, post{sender: personOf(m.Author, nil), text: m.Content}, timing{}, []string{mind})
	})
}

// notify answers a DM in the bridge's own words. The nonce keeps a retry from saying it twice.
func (v *visit) notify(ctx context.Context, answers snowflake, text string) error {
	body := newOutgoing(marked(noticeMark, bridges.Defuse(text)), nil)
	_, err := v.postAsBot(ctx, v.at.room, body, answers.String())
	return unlessRefused(err)
}
