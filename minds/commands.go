package minds

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"minds/audience"
	"minds/bridges"
	"minds/config"
	"minds/desk"
	"minds/memory"
	"minds/persona"
)

// commandPatience bounds a command, so that a store that is down does not hold up the Mind's other messages for long.
const commandPatience = 2 * time.Minute

// command is something that a person typed for the host, which no model sees.
type command struct {
	*mind
	bridges.Delivery
	// argument is what follows the command's name.
	argument string
	place    audience.Place
	// identities are the sender's id and those linked to it.
	identities []string
	choices    choices
}

// answer is what a command says, and what it changes in the same commit.
type answer struct {
	text string
	// public lets the room see it. Otherwise it is for the sender alone.
	public bool
	// quotes are the records whose text it shows.
	quotes []string
	stage  func(*desk.Tx)
}

type handler struct {
	run func(*command, context.Context) (answer, error)
	// once is set if one Mind answers for all those in the room.
	once     bool
	operator bool
}

var handlers = map[string]handler{
	"help":     {run: (*command).help, once: true},
	"memories": {run: (*command).memories},
	"forget":   {run: (*command).forget},
	"share":    {run: (*command).share},
	"unshare":  {run: (*command).unshare},
	"reset":    {run: (*command).reset},
	"optout":   {run: (*command).optOut},
	"optin":    {run: (*command).optIn},
	"link":     {run: (*command).link, once: true},
	"unlink":   {run: (*command).unlink, once: true},
	"pause":    {run: (*command).pause, operator: true},
	"resume":   {run: (*command).resume, operator: true},
	"mode":     {run: (*command).setMode, once: true, operator: true},
}

func parseCommand(text string) (name, argument string) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "!")
	if words := strings.Fields(rest); ok && len(words) > 0 && strings.HasPrefix(rest, words[0]) {
		name = strings.ToLower(words[0])
		// What follows a mistyped !forget is just what should not be stored.
		if name != "forget" && levenshtein.ComputeDistance(name, "forget") == 1 {
			return "forget", ""
		}
		return name, strings.Join(words[1:], " ")
	}
	return "", ""
}

func isCommand(d bridges.Delivery) bool {
	name, _ := parseCommand(d.Text)
	_, known := handlers[name]
	return known && d.Kind == bridges.Message && d.Sender.Human()
}

// obey carries out a command. What it does before its commit can safely be done twice.
func (m *mind) obey(ctx context.Context, entry desk.Item[bridges.Delivery]) error {
	d := entry.Value
	a, err := answer{}, errFault
	survive(func() { a, err = m.interpret(ctx, d) })
	if err != nil {
		if ctx.Err() != nil {
			return err
		}
		slog.Warn("a command failed", "mind", m.id, "cause", err)
		a = answer{text: "I can't reach my memory just now, so that may not have been done. Please try again later."}
	}
	outcome := receipt{Conversation: ConversationName(d.Room.ID, d.Thread)}
	err = m.commit(ctx, func(tx *desk.Tx) error {
		place := noteRoom(tx, d)
		if a.stage != nil {
			a.stage(tx)
		}
		if a.text != "" {
			out := outgoing{Unkept: true, Reply: bridges.Reply{
				ID: memory.NewID("notice", m.id, d.Room.ID, d.Event), Mind: m.id, Connection: d.Connection, Room: d.Room.ID, Thread: d.Thread,
				Audience: place.Audience, Time: m.host.Now().UTC(), Text: a.text, Answers: d.Event, Handle: d.Handle, Notice: true,
			}}
			if out.RestsOn = a.quotes; !a.public {
				out.Reply.OnlyFor = d.Sender.ID
			}
			post(tx, out)
			outcome.Reply = out.Reply.ID
		}
		tx.Put(receiptPrefix+LineID(d.Room.ID, d.Event), outcome)
		tx.Remove(inboxLog, entry.ID)
		return nil
	})
	m.announce(ctx, topicSettled, "")
	m.wake(topicAgenda)
	return err
}

func (m *mind) interpret(ctx context.Context, d bridges.Delivery) (answer, error) {
	name, argument := parseCommand(d.Text)
	h := handlers[name]
	if d.ContextOnly || h.once && !m.speaksForRoom(d) {
		return answer{}, nil
	}
	// Past a person's pace, commands are passed over, except the one that only makes us keep less.
	if !d.Whole && !d.Late && name != "optout" && m.commandPace.delay([]Line{{From: d.Sender}}, m.host.Now()) > 0 {
		return answer{}, nil
	}
	if h.operator && !slices.Contains(m.host.Config().Operators, d.Sender.ID) {
		if !m.speaksForRoom(d) {
			return answer{}, nil
		}
		return answer{text: "Only an operator can do that."}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, commandPatience)
	defer cancel()
	choices, err := m.host.loadChoices(ctx, []string{d.Sender.ID}, []string{d.Room.ID})
	if err != nil {
		return answer{}, err
	}
	return h.run(&command{
		mind: m, Delivery: d, argument: argument, place: d.Room.Place, choices: choices,
		identities: append([]string{d.Sender.ID}, choices.people[d.Sender.ID].Aliases...),
	}, ctx)
}

func (m *mind) speaksForRoom(d bridges.Delivery) bool {
	return len(d.Room.Minds) == 0 || d.Room.Minds[0] == m.id
}

// inDM reports whether the command was typed in the sender's own DM.
func (c *command) inDM() bool { return c.place.Audience == audience.Direct(c.Sender.ID) }

// onlyInDM is the answer to a command that belongs in a DM.
func (c *command) onlyInDM() (answer, error) {
	return c.ifFirst("That one works in a private chat with a Mind."), nil
}

func (c *command) help(context.Context) (answer, error) {
	text := "`!memories` shows what I hold about you.\n" +
		"`!forget <id, topic or everything>` deletes it for good, once you confirm.\n" +
		"`!share <id or all>`, in a DM, lets me use those notes in your community's rooms. `!unshare` takes that back.\n" +
		"`!optout` stops anything of yours being stored. `!optin` undoes that.\n" +
		"`!reset`, in a DM, starts our conversation afresh and keeps my long-term memory.\n" +
		"`!link`, in a DM, joins your identities on two networks. `!unlink` parts them."
	if slices.Contains(c.host.Config().Operators, c.Sender.ID) {
		text += "\n`!pause [Mind]` and `!resume [Mind]` stop and start a Mind everywhere.\n" +
			"`!mode <" + strings.Join(config.RoomModes, ", ") + " or default>` sets how readily Minds speak in this room."
	}
	return answer{text: text, public: true}, nil
}

func (c *command) reset(context.Context) (answer, error) {
	if !c.inDM() {
		return c.onlyInDM()
	}
	return answer{text: "We're starting afresh. I still have my long-term memories; `!forget` deletes those.", stage: func(tx *desk.Tx) {
		conversation, now := getConversation(tx, ConversationName(c.Room.ID, c.Thread)), c.host.Now().UTC()
		for _, l := range slices.Clone(conversation.Lines) {
			if l.Kind != Cue {
				conversation.remove(tx, l.ID)
			}
		}
		conversation.Summary, conversation.Flow = Summary{Through: now, Reset: now}, persona.Flow{}
		conversation.save(tx)
	}}, nil
}

func (c *command) pause(context.Context) (answer, error) {
	return c.setPaused(true, "I'm paused. I'll listen but not answer until `!resume`.")
}

func (c *command) resume(context.Context) (answer, error) { return c.setPaused(false, "I'm back.") }

func (c *command) setPaused(paused bool, text string) (answer, error) {
	if c.argument != "" {
		id, err := c.host.Resolve(c.argument)
		if (errors.Is(err, ErrNotFound) || len(c.Room.Minds) > 0 && !slices.Contains(c.Room.Minds, id)) && c.speaksForRoom(c.Delivery) {
			return answer{text: "No Mind of that name is here.", public: true}, nil
		}
		if id != c.id {
			return answer{}, nil
		}
	}
	return answer{text: text, public: true, stage: func(tx *desk.Tx) {
		ChangeState(tx, func(s *State) { s.Paused = paused })
	}}, nil
}

func (c *command) setMode(ctx context.Context) (answer, error) {
	mode := strings.ToLower(c.argument)
	if mode != "default" && !slices.Contains(config.RoomModes, mode) {
		return answer{text: "Choose one of " + strings.Join(config.RoomModes, ", ") + " or default.", public: true}, nil
	}
	err := c.host.common().Save(ctx, modePrefix+c.Room.ID, strings.TrimPrefix(mode, "default"))
	return answer{text: "This room's mode is now " + mode + ".", public: true}, err
}
