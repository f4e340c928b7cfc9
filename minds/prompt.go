package minds

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"minds/audience"
	"minds/memory"
	"minds/model"
	"minds/persona"
)

var (
	//go:embed prompts/manual.md
	manual string
	//go:embed prompts/tools.md
	toolsManual string
)

// The most tokens that each part of a prompt takes, however large the context.
const (
	maxPersonaTokens  = 6000
	maxDoctrineTokens = 4000
	maxBecomeTokens   = 300
	maxSummaryTokens  = 300
	maxWindowTokens   = 2000
	maxFreshTokens    = 12000
	maxRecallTokens   = 600
	maxLoreTokens     = 1000
	maxReplyTokens    = 4096
	// schemaTokens covers the reply's schema and the provider's own framing.
	schemaTokens = 350
	// maxWindowLines leaves the window room to grow among the lines that a conversation keeps.
	maxWindowLines = 80
)

const longTime = "Monday 2 January 2006, 15:04 MST"

// outline is a prompt fitted to the context, with room left for what is recalled.
type outline struct {
	system, summary, lore, present string
	recallTokens                   int
}

// fit shares out the context: first to the persona and the new messages, and last to the conversation so far.
func (t *turn) fit(ctx context.Context) outline {
	left := t.promptTokens()
	spend := func(text string) string {
		left -= model.EstimateTokens(text)
		return text
	}
	var o outline
	o.system = spend(t.system(left))
	t.fitFresh(min(maxFreshTokens, left/2))
	left -= linesTokens(t.fresh)
	visible := slices.Concat(t.earlier, t.fresh)
	t.names = newNames(t.person(), visible)
	o.present = spend(t.present())
	left -= min(maxDeskTokens, left/8)

	var recent []string
	for _, l := range visible {
		recent = append(recent, l.Text)
	}
	// Without the embedder, lore is still found by its keys.
	lore, _ := t.persona.Lore(ctx, t.host.Memory.Embedder, t.partner(), recent, max(1, min(maxLoreTokens, left/5)))
	o.lore = spend(lore)
	if s := t.conversation.Summary; s.Text != "" && t.view.Sees(s.Audience) && !t.bare {
		o.summary = spend(model.Quote(model.Clip(s.Text, min(maxSummaryTokens, left/6))))
	}
	o.recallTokens = max(0, min(maxRecallTokens, left/3))
	t.fitHistory(min(maxWindowTokens, left-o.recallTokens))
	return o
}

// system is the steady head of the prompt.
func (t *turn) system(tokens int) string {
	instructions := manual
	if t.canRun() {
		instructions += toolsManual
	}
	// A doctrine file that cannot be read leaves the last good text, and shows in status.
	doctrine, _ := t.host.Personas.Doctrine()
	become, crystals := persona.Become(t.scene.crystals, t.view, max(1, min(maxBecomeTokens, tokens/16)))
	for _, c := range crystals {
		t.read = append(t.read, c.Sources...)
	}
	return paragraphs(
		t.persona.Steady(t.partner(), max(1, min(maxPersonaTokens, tokens*35/100))),
		instructions,
		model.Clip(doctrine, min(maxDoctrineTokens, tokens/8)),
		become,
	)
}

// partner is the name of the person in a DM, and empty in a room.
func (t *turn) partner() string {
	for _, l := range slices.Backward(t.conversation.Lines) {
		if t.place.Audience == audience.Direct(l.From.ID) {
			return plainName(l.From.Name)
		}
	}
	return ""
}

// fitFresh drops lines that were only overheard, then leaves the newest waiting ones for the next turn.
func (t *turn) fitFresh(tokens int) {
	fresh := slices.Clone(t.fresh)
	over := linesTokens(fresh) - tokens
	fresh = slices.DeleteFunc(fresh, func(l Line) bool {
		drop := over > 0 && l.Claim == nil
		if drop {
			over -= lineTokens(l)
		}
		return drop
	})
	for over > 0 && len(fresh) > 1 {
		over -= lineTokens(fresh[len(fresh)-1])
		fresh = fresh[:len(fresh)-1]
	}
	if over > 0 {
		text := fresh[0].Text
		fresh[0].Text = model.Clip(text, max(50, model.EstimateTokens(text)*tokens/lineTokens(fresh[0])-lineOverhead))
	}
	t.take(fresh)
}

// fitHistory lets the window grow until it is full and then halves it, so that
// most prompts begin with the whole of the last one.
func (t *turn) fitHistory(tokens int) {
	lines := t.earlier
	used := linesTokens(lines)
	if used > tokens || len(lines) > maxWindowLines {
		for len(lines) > 0 && (used > tokens || len(lines) > 2 && used > tokens/2 || len(lines) > maxWindowLines/2) {
			used -= lineTokens(lines[0])
			lines = lines[1:]
		}
	}
	t.history = lines
}

// present tells the Mind where and when it is, who is speaking and how it feels.
func (t *turn) present() string {
	where := "You are in a private room, and what is said here stays here."
	switch t.place.Audience.Kind() {
	case audience.DM:
		where = "This is a private chat. If they tell you something worth others knowing and not personal, such as their world's lore, you may mention that !share lets you use it in their rooms."
		if len(t.place.Communities) == 0 || t.scene.known[t.place.Audience.Subject()].Exchanges == 0 {
			where = "This is a private chat."
		}
	case audience.Open:
		where = "You are in an open room."
	}
	parts := []string{fmt.Sprintf("It is %s.", t.now.Format(longTime)), where}
	if others := t.company(); t.place.Audience.Kind() != audience.DM && len(others) > 0 {
		parts = append(parts, "Here with you: "+strings.Join(others, ", ")+".")
	}
	told := map[string]bool{}
	for _, l := range t.batch {
		if l.Kind == Speech && !told[l.From.ID] && len(told) < 6 {
			told[l.From.ID] = true
			parts = append(parts, t.scene.known[l.From.ID].Prose(t.names.of(remembered(l.From)), t.now))
		}
	}
	ocean := t.persona.Ocean
	parts = append(parts, t.state.Mood.Prose(ocean, t.now), t.conversation.Flow.Prose(ocean, t.view, t.now))
	if !slices.ContainsFunc(t.batch, func(l Line) bool { return !l.Verdict.Drawn }) {
		parts = append(parts, "Nobody has asked you, so join in only if you have something to add.")
	}
	if t.allowance.near() {
		parts = append(parts, "You have talked a great deal today, so keep it short.")
	}
	return paragraphs(
		strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " "),
		t.persona.Changing(t.partner(), t.view, t.scene.situations...),
		t.opening(),
	)
}

// opening offers the persona's greeting as a model for its very first words in a conversation.
func (t *turn) opening() string {
	if t.conversation.Summary.Through.IsZero() && !slices.ContainsFunc(t.conversation.Lines, func(l Line) bool { return l.From.Mind == t.id }) {
		if greeting := t.persona.Greeting(t.partner()); greeting != "" {
			return "You have not spoken here yet. You tend to open along these lines:\n" + model.Quote(model.Clip(greeting, t.contextTokens/20))
		}
	}
	return ""
}

// company names those who have spoken lately, and the other Minds in the room.
func (t *turn) company() []string {
	var others []string
	for _, p := range t.nearby() {
		others = append(others, t.names.of(remembered(p)))
	}
	return others[:min(len(others), 12)]
}

// compose puts the prompt in order, the steadiest part first.
func (t *turn) compose(o outline) {
	var messages []model.Message
	say := func(text string) { messages = append(messages, model.Message{Role: model.User, Text: text}) }
	if o.summary != "" {
		say("# Earlier in this conversation\n" + o.summary)
	}
	zone, previous := t.now.Location(), Line{}
	for i, l := range t.history {
		text := t.names.render(l, previous, zone)
		if previous = l; i == 0 {
			text = "# The conversation so far\n" + text
		}
		say(text)
	}
	if len(messages) > 0 {
		messages[len(messages)-1].Steady = true
	}

	hits := slices.Concat(t.recalled.Speaker, t.recalled.Semantic, t.recalled.Recent)
	for _, hit := range hits {
		t.read = append(t.read, hit.ID)
	}
	memories := slices.DeleteFunc(slices.Clone(hits), func(h memory.Hit) bool { return isTask(h.Kind) })
	fresh, images := make([]string, len(t.fresh)), []model.Image(nil)
	for i, l := range t.fresh {
		fresh[i], previous = t.names.render(l, previous, zone), l
		images = append(images, t.scene.images[l.ID]...)
	}
	say(paragraphs(
		o.lore,
		section("What you recall", t.names.renderMemories(memories, zone, o.recallTokens)),
		section("Right now", o.present),
		section("Your desk", t.renderDesk(hits)),
		section("New, for you to answer", strings.Join(fresh, "\n\n")),
	))
	messages[len(messages)-1].Images = images[max(0, len(images)-maxImages):]
	t.request = model.Request{System: o.system, Messages: messages, Schema: model.SchemaFor[reply]("reply")}
}

const maxImages = 4

func section(title, body string) string {
	if body == "" {
		return ""
	}
	return "# " + title + "\n" + body
}

func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}
