package discord

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"minds/bridges"
)

// markup matches a mention of a user, role or channel, a custom emoji, or a timestamp.
var markup = regexp.MustCompile(`<(@!?|@&|#|a?:\w+:|t:)(\d+)(?::\w)?>`)

// spellMentions fills d.Mentions, and turns Discord's markup in d.Text into names.
func (v *visit) spellMentions(ctx context.Context, d *bridges.Delivery, m message, minds []string) error {
	tagged := map[snowflake]bridges.Person{}
	for _, u := range slices.Concat(m.Mentions, v.botsTaggedByRole(d.Text)) {
		p, err := v.mentioned(ctx, u, *d, minds)
		if err != nil {
			return err
		}
		if tagged[u.ID] = p; !slices.Contains(d.Mentions, p) {
			d.Mentions = append(d.Mentions, p)
		}
	}
	d.Text = markup.ReplaceAllStringFunc(d.Text, func(tag string) string {
		match := markup.FindStringSubmatch(tag)
		kind, id := match[1], parseID(match[2])
		role, ch := v.lookUp(id)
		switch {
		case kind == "t:":
			return time.Unix(int64(id), 0).UTC().Format("2006-01-02 15:04 UTC")
		case strings.HasSuffix(kind, ":"):
			return strings.TrimPrefix(kind, "a")
		case tagged[id].Name != "":
			return "@" + tagged[id].Name
		case tagged[role.Tags.Bot].Name != "":
			return "@" + tagged[role.Tags.Bot].Name
		case role.Name != "":
			return "@" + strings.TrimPrefix(role.Name, "@")
		case ch.Name != "":
			return "#" + ch.Name
		}
		return tag
	})
	return nil
}

// lookUp finds a role or a channel of this guild. Channels that are not open
// stay nameless, since anyone can type an id.
func (v *visit) lookUp(id snowflake) (role, channel) {
	v.mu.Lock()
	defer v.mu.Unlock()
	g := v.guilds[v.at.guild]
	if g == nil {
		return role{}, channel{}
	}
	if ch, ok := g.channels[id]; ok && (id == v.at.room || !ch.thread() && g.open(ch)) {
		return role{}, ch
	}
	return g.roles[id.String()], channel{}
}

// botsTaggedByRole allows for a bot's own role, which Discord offers under the same name as the bot.
func (v *visit) botsTaggedByRole(text string) []user {
	var bots []user
	for _, match := range markup.FindAllStringSubmatch(text, -1) {
		if role, _ := v.lookUp(parseID(match[2])); role.Tags.Bot != 0 {
			bots = append(bots, user{ID: role.Tags.Bot, Username: role.Name, Bot: true})
		}
	}
	return bots
}

// mentioned resolves a tagged user, which may stand for a Mind. minds are this connection's.
func (v *visit) mentioned(ctx context.Context, u user, d bridges.Delivery, minds []string) (bridges.Person, error) {
	person := personOf(u, u.Member)
	if !u.Bot {
		return person, nil
	}
	p, ours, err := v.peerOf(ctx, u.ID)
	switch {
	case err != nil:
	case !ours:
		var mind string
		if mind, err = v.webhookMind(ctx, u.ID); mind != "" {
			return v.mindPerson(mind), nil
		}
		return person, err
	case p.Solo != "":
		minds = []string{p.Solo}
	case u.ID != v.self.Bot:
		minds, err = v.seatedBy(ctx, p, v.at)
	}
	if err != nil || len(minds) == 0 {
		return person, err
	}
	return v.mindPerson(v.meant(d, minds)), nil
}

// meant picks the Mind behind a mention of their shared bot: the one replied
// to, else the first one named, else the last to speak, else the first.
func (v *visit) meant(d bridges.Delivery, minds []string) string {
	if d.ReplyTo != nil && slices.Contains(minds, d.ReplyTo.Sender.Mind) {
		return d.ReplyTo.Sender.Mind
	}
	if named, _ := v.firstNamed(d.Text, minds); named != "" {
		return named
	}
	if slices.Contains(minds, v.cursor.Speaker) {
		return v.cursor.Speaker
	}
	return minds[0]
}

// firstNamed finds the Mind whose name or id comes first in text, and whether text begins with it.
func (c *connection) firstNamed(text string, minds []string) (named string, leads bool) {
	text = spaced(text)
	first, longest := len(text), 0
	for _, mind := range minds {
		for _, name := range []string{spaced(c.profile(mind).Name), spaced(mind)} {
			if i := strings.Index(text, name); i >= 0 && (i < first || i == first && len(name) > longest) {
				named, first, longest = mind, i, len(name)
			}
		}
	}
	return named, named != "" && first == 0
}

// spaced gives the words of text in lower case, each between spaces.
func spaced(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	return " " + strings.Join(words, " ") + " "
}
