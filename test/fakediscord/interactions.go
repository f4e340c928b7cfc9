package fakediscord

import (
	"net/http"
	"regexp"
	"slices"
	"time"
)

const ephemeral = 64

// Interaction is one use of a slash command.
type Interaction struct {
	ID    ID
	Token string

	bot                     *User
	channel                 *Channel
	acknowledged, ephemeral bool
	answers                 []Answer
}

// Answer is a message in answer to a slash command.
type Answer struct {
	Content   string
	Ephemeral bool
	id        ID
}

var commandName = regexp.MustCompile(`^[-_a-z0-9]{1,32}$`)

type commandSpec struct {
	Name, Description string
	Options           []commandSpec
}

func (c commandSpec) invalid() bool {
	return !commandName.MatchString(c.Name) || c.Description == "" || len(c.Description) > 100 || slices.ContainsFunc(c.Options, commandSpec.invalid)
}

func putCommands(r request) any {
	var specs []commandSpec
	if r.id("app") != r.bot.ID {
		return missingAccess
	}
	if !r.decode(&specs) || slices.ContainsFunc(specs, commandSpec.invalid) {
		return invalidBody
	}
	r.bot.Commands = nil
	for _, spec := range specs {
		r.bot.Commands = append(r.bot.Commands, spec.Name)
	}
	return []object{}
}

// Command uses one of a bot's slash commands. It returns nil if the bot has registered no such command.
func (s *Server) Command(c *Channel, u, bot *User, name, text string) *Interaction {
	defer s.lock()()
	if !slices.Contains(bot.Commands, name) {
		return nil
	}
	in := &Interaction{ID: s.newID(), Token: newToken(), bot: bot, channel: c}
	s.interactions[in.Token] = in
	data := object{"id": bot.ID, "name": name, "type": 1}
	if text != "" {
		data["options"] = []object{{"name": "text", "type": 3, "value": text}}
	}
	event := c.located(object{"id": in.ID, "application_id": bot.ID, "type": 2, "token": in.Token, "version": 1, "data": data})
	if c.guild != nil {
		event["member"] = s.member(c.guild, u)
	} else {
		event["user"] = u.wire()
	}
	s.toUser(bot, "INTERACTION_CREATE", event)
	return in
}

// Answers lists what a command has been answered with.
func (s *Server) Answers(in *Interaction) []Answer {
	defer s.lock()()
	return slices.Clone(in.answers)
}

// acknowledge takes only a deferral, which fixes whether the first answer is ephemeral.
func (s *Server) acknowledge(r request) any {
	var body struct {
		Type int
		Data draft
	}
	switch in := s.interactions[r.PathValue("token")]; {
	case in == nil || in.ID != r.id("id") || time.Since(in.ID.time()) > 3*time.Second:
		return unknownInteraction
	case in.acknowledged:
		return acknowledged
	case !r.decode(&body) || body.Type != 5:
		return invalidBody
	default:
		in.acknowledged, in.ephemeral = true, body.Data.Flags&ephemeral != 0
		return nil
	}
}

func (s *Server) answerInteraction(r request) any {
	in := s.interactions[r.PathValue("token")]
	switch {
	case in == nil || !in.acknowledged || in.bot.ID != r.id("webhook"):
		return unknownWebhook
	case time.Since(in.ID.time()) > 15*time.Minute:
		return badWebhookToken
	}
	d, f := readDraft(r, "users")
	if f != nil {
		return f
	}
	answer := Answer{Content: d.Content, Ephemeral: d.Flags&ephemeral != 0, id: s.newID()}
	switch {
	case len(in.answers) == 0:
		answer.Ephemeral = in.ephemeral
		in.answers = []Answer{answer}
	case r.Method == http.MethodPatch:
		in.answers[0].Content, answer.id = d.Content, in.answers[0].id
	default:
		in.answers = append(in.answers, answer)
	}
	return s.message(&Message{ID: answer.id, Author: in.bot.ID, Content: d.Content, channel: in.channel, kind: 20}, in.bot, true)
}
