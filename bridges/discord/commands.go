package discord

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"minds/bridges"
)

const (
	// chooseCommand is the bridge's own. The others are the host's.
	chooseCommand = "mind"
	// interactionLife is a little under the 15 minutes that a token lasts.
	interactionLife = 14 * time.Minute
)

type command struct{ name, description, argument string }

var commands = []command{
	{"memories", "See what is remembered about you", "A Mind or a topic"},
	{"forget", "Erase a memory, a topic, or everything about you", "What to forget"},
	{"share", "Let notes from your DMs be used in this community", "A note, or all"},
	{"optout", "Have nothing of yours stored", "Not needed"},
	{"link", "Join your Discord and Matrix identities", "The code from your other account"},
	{"reset", "Start this DM afresh, keeping long-term memory", "Not needed"},
	{"help", "List the commands", "Not needed"},
	{chooseCommand, "Choose which Mind you are talking with in this DM", "The Mind's name"},
}

// undoCommands can only be typed.
var undoCommands = []string{"unshare", "optin", "unlink"}

// typedCommand reads "!name argument". The name is "" for any other text.
func typedCommand(text string) (name, argument string) {
	word, argument, _ := strings.Cut(strings.Join(strings.Fields(text), " "), " ")
	name, typed := strings.CutPrefix(strings.ToLower(word), "!")
	if !typed || !slices.Contains(undoCommands, name) && !slices.ContainsFunc(commands, func(c command) bool { return c.name == name }) {
		return "", ""
	}
	return name, argument
}

func (c *connection) registerCommands(ctx context.Context) error {
	var list []discordgo.ApplicationCommand
	for _, command := range commands {
		if command.name != chooseCommand || c.self.Solo == "" {
			list = append(list, discordgo.ApplicationCommand{
				Type: discordgo.ChatApplicationCommand, Name: command.name, Description: command.description,
				Options: []*discordgo.ApplicationCommandOption{{Type: discordgo.ApplicationCommandOptionString, Name: "text", Description: command.argument}},
			})
		}
	}
	return c.api.call(ctx, http.MethodPut, fmt.Sprintf("/applications/%s/commands", c.self.Application), list, nil)
}

type interactionEvent struct {
	ID      snowflake                 `json:"id"`
	Type    discordgo.InteractionType `json:"type"`
	Token   string                    `json:"token"`
	Guild   snowflake                 `json:"guild_id"`
	Channel snowflake                 `json:"channel_id"`
	Member  *member                   `json:"member"`
	User    user                      `json:"user"`
	Data    struct {
		Name    string `json:"name"`
		Options []struct {
			Value any `json:"value"`
		} `json:"options"`
	} `json:"data"`
}

func (e interactionEvent) argument() string {
	if len(e.Data.Options) == 0 {
		return ""
	}
	return fmt.Sprint(e.Data.Options[0].Value)
}

// interaction is a slash command that can still be answered. Its token lives
// only here, so after a restart the answer goes to a DM.
type interaction struct {
	token    string
	person   snowflake
	bucket   *discordgo.Bucket
	deferred chan struct{}

	mu sync.Mutex
	// first is the key of the answer that replaces the "thinking" sign.
	first string
	sent  map[string]snowflake
}

// onInteraction defers at once, since Discord allows three seconds and the room's lane may be busy.
func (c *connection) onInteraction(e interactionEvent) {
	if e.Type != discordgo.InteractionApplicationCommand {
		return
	}
	if e.Member != nil {
		e.User = e.Member.User
	}
	in := &interaction{
		token: e.Token, person: e.User.ID, bucket: discordgo.NewRatelimiter().GetBucket(""),
		deferred: make(chan struct{}), sent: map[string]snowflake{},
	}
	c.interactions.Store(e.ID, in)
	time.AfterFunc(interactionLife, func() { c.interactions.Delete(e.ID) })
	go c.deferAnswer(e.ID, in)

	answer := func(ctx context.Context, text string) error {
		_, err := c.answer(ctx, in, "", newOutgoing(text, nil))
		return unlessRefused(err)
	}
	lane := e.Channel
	if at, ok := c.known(e.Guild, e.Channel); ok {
		lane = at.room
	}
	c.lanes.add(lane, func(ctx context.Context) error {
		err := c.runCommand(ctx, e, func(text string) error { return answer(ctx, text) })
		if refused(err) {
			return answer(ctx, "No Mind is listening to you here.")
		}
		return err
	})
}

func (c *connection) deferAnswer(id snowflake, in *interaction) {
	defer close(in.deferred)
	body := map[string]any{
		"type": discordgo.InteractionResponseDeferredChannelMessageWithSource,
		"data": map[string]any{"flags": discordgo.MessageFlagsEphemeral},
	}
	path := fmt.Sprintf("/interactions/%s/%s/callback", id, in.token)
	if err := c.api.callIn(c.lanes.ctx, in.bucket, http.MethodPost, path, body, nil); err != nil {
		slog.Warn("a slash command could not be acknowledged", "cause", err)
	}
}

// runCommand hands a slash command to the host as if it had been typed.
func (c *connection) runCommand(ctx context.Context, e interactionEvent, answer func(string) error) error {
	at, err := c.locate(ctx, e.Channel)
	if err != nil {
		return err
	}
	if !at.seated() || !c.admits(at, e.User.ID, e.Member) {
		return errNoSeat
	}
	v, err := c.enter(ctx, at)
	if err != nil {
		return err
	}
	s := standing{minds: at.view.Minds}
	if at.guild == 0 {
		if s, err = v.standing(ctx); err != nil {
			return err
		}
	}
	switch chosen := v.record.latest().Mind; {
	case len(s.minds) == 0:
		return errNoSeat
	case e.Data.Name == chooseCommand && at.guild != 0:
		return answer("This command is for DMs. Here, call a Mind by name.")
	case e.Data.Name == chooseCommand:
		return v.choose(ctx, s, e.ID, e.argument(), answer)
	case s.offers(chosen):
		s.minds = []string{chosen}
	}
	return v.deliver(ctx, bridges.Delivery{
		Event: e.ID.String(), Handle: e.ID.String(), Sender: personOf(e.User, e.Member), Time: e.ID.time(),
		Text: strings.TrimSpace("!" + e.Data.Name + " " + e.argument()), Whole: true,
	}, timing{}, s.minds)
}

// interactionFor finds the slash command that a notice answers, if it is still alive.
func (c *connection) interactionFor(r bridges.Reply) *interaction {
	stored, _ := c.interactions.Load(parseID(r.Handle))
	in, _ := stored.(*interaction)
	if in == nil || !r.Notice || r.OnlyFor != "" && r.OnlyFor != in.person.hostID() {
		return nil
	}
	return in
}

// answer shows a message to the person who gave the command, and nobody else.
func (c *connection) answer(ctx context.Context, in *interaction, key string, body outgoing) (snowflake, error) {
	<-in.deferred
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.first == "" {
		in.first = key
	}
	method, path := http.MethodPatch, fmt.Sprintf("/webhooks/%s/%s/messages/@original", c.self.Application, in.token)
	if in.first != key {
		method, path = http.MethodPost, strings.TrimSuffix(path, "/messages/@original")
		body.Flags = discordgo.MessageFlagsEphemeral
	}
	var sent message
	err := c.api.callIn(ctx, in.bucket, method, path, body, &sent)
	in.sent[key] = sent.ID
	return sent.ID, err
}

func (in *interaction) find(key string) snowflake {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.sent[key]
}
