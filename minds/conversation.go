package minds

import (
	"slices"
	"time"

	"minds/audience"
	"minds/bridges"
	"minds/desk"
	"minds/memory"
	"minds/minds/floor"
	"minds/model"
	"minds/persona"
)

const (
	conversationPrefix = "conversation/"
	// duePrefix marks each conversation with lines waiting, for whoever takes the Mind over.
	duePrefix = "due/"
	// keptLineTokens bounds a line once it is answered. Memory holds all of it.
	keptLineTokens = 1200
)

// ConversationName names the talk in one room, or one thread of it.
func ConversationName(room, thread string) string {
	if thread == "" {
		return room
	}
	return room + " " + thread
}

// Conversation is one Mind's copy of the recent talk in a room or thread.
type Conversation struct {
	Connection string       `json:"connection"`
	Room       string       `json:"room"`
	Thread     string       `json:"thread,omitempty"`
	Lines      []Line       `json:"lines"`
	Summary    Summary      `json:"summary,omitzero"`
	Flow       persona.Flow `json:"flow,omitzero"`
	// Unasked counts the turns that the Mind has taken on cues alone since a person last spoke.
	Unasked int `json:"unasked,omitempty"`
	// Unkept lists the answers that other Minds may give to people who have opted out.
	Unkept []unkeptAnswer `json:"unkept,omitempty"`
	// Cued is when the last cue came.
	Cued time.Time `json:"cued,omitzero"`

	// source keeps what this is a copy of in the cache.
	source *decodedConversation
}

// LineKind tells speech from the other things that a transcript shows.
type LineKind string

// The kinds of line. Only Speech is kept in memory.
const (
	Speech   LineKind = ""
	Reaction LineKind = "reaction"
	// Cue is the host's word to the Mind, such as that a follow-up is due. It is dropped once acted on.
	Cue LineKind = "cue"
)

// Line is one event of a conversation.
type Line struct {
	ID       string            `json:"id"`
	Kind     LineKind          `json:"kind,omitempty"`
	From     bridges.Person    `json:"from,omitzero"`
	Time     time.Time         `json:"time"`
	Text     string            `json:"text"`
	Audience audience.Audience `json:"audience"`
	Mentions []bridges.Person  `json:"mentions,omitempty"`
	// ReplyTo has a line's id as its Event.
	ReplyTo *bridges.Quote `json:"reply_to,omitempty"`
	Verdict floor.Verdict  `json:"verdict,omitzero"`
	// Past is set once the line has left the prompt's window.
	Past bool `json:"past,omitempty"`
	// Claim is set while the line waits for this Mind's answer.
	Claim *Claim `json:"claim,omitempty"`
}

// Claim is a line's call on a Mind to answer it.
type Claim struct {
	Event  string `json:"event,omitempty"`
	Handle string `json:"handle,omitempty"`
	// Why is the floor's reason, or for a cue the host's words to the Mind.
	Why string `json:"why"`
	// After lists the Minds that answer first.
	After  []string  `json:"after,omitempty"`
	Heard  time.Time `json:"heard"`
	Whole  bool      `json:"whole,omitempty"`
	Images bool      `json:"images,omitempty"`
	// Unkept is set for someone who has opted out: the line goes once answered.
	Unkept bool `json:"unkept,omitempty"`
	// RestsOn holds the records that a cue's text came from.
	RestsOn []string `json:"rests_on,omitempty"`
}

// Name is the conversation's ConversationName.
func (c *Conversation) Name() string { return ConversationName(c.Room, c.Thread) }

// save keeps every waiting line, and as many others as the floor and the prompt read.
func (c *Conversation) save(tx *desk.Tx) {
	if c.Room == "" {
		return
	}
	if excess := len(c.Lines) - floor.Window; excess > 0 {
		c.Lines = slices.DeleteFunc(c.Lines, func(l Line) bool {
			excess--
			return excess >= 0 && l.Claim == nil
		})
	}
	c.Lines = slices.DeleteFunc(c.Lines, func(l Line) bool { return l.Past && l.Claim == nil && l.Audience.Kind() == audience.DM })
	for i, l := range c.Lines {
		if l.Claim == nil {
			c.Lines[i].Text = model.Clip(l.Text, keptLineTokens)
		}
	}
	putConversation(tx, c)
	if c.firstWaiting() >= 0 {
		tx.Put(duePrefix+c.Name(), true)
	} else {
		tx.Delete(duePrefix + c.Name())
	}
}

func (c *Conversation) firstWaiting() int {
	return slices.IndexFunc(c.Lines, func(l Line) bool { return l.Claim != nil })
}

func (c *Conversation) index(id string) int {
	return slices.IndexFunc(c.Lines, func(l Line) bool { return l.ID == id })
}

// release ends a line's claim, and records the outcome for whoever waits on it.
func (c *Conversation) release(tx *desk.Tx, id string, outcome receipt) {
	i := c.index(id)
	if i < 0 || c.Lines[i].Claim == nil {
		return
	}
	line := c.Lines[i]
	c.Lines[i].Claim = nil
	if line.Claim.Images {
		tx.Delete(imagesPrefix + id)
	}
	if line.Kind == Speech {
		outcome.Conversation = c.Name()
		tx.Put(receiptPrefix+id, outcome)
	}
	if line.Kind == Cue || line.Claim.Unkept {
		c.Lines = slices.Delete(c.Lines, i, i+1)
	}
}

// remove takes a line out of the conversation, answered or not.
func (c *Conversation) remove(tx *desk.Tx, id string) {
	c.release(tx, id, receipt{})
	c.Lines = slices.DeleteFunc(c.Lines, func(l Line) bool { return l.ID == id })
}

// record is the memory of a line that is about to be added.
func (c *Conversation) record(l Line) memory.Record {
	r := memory.Record{
		ID: l.ID, Kind: memory.Line, Status: memory.Durable, Audience: l.Audience, Conversation: c.Name(),
		Time: l.Time, From: remembered(l.From), Text: l.Text, Salience: memory.GuessSalience(l.Text),
	}
	for _, before := range slices.Backward(c.Lines) {
		if before.Kind == Speech && (before.Claim == nil || !before.Claim.Unkept) {
			if before.Audience == l.Audience {
				r.Previous = before.ID
			}
			break
		}
	}
	return r
}

// spoken is the conversation as the floor reads it.
func (c *Conversation) spoken() []floor.Line {
	lines := make([]floor.Line, 0, len(c.Lines))
	for _, l := range c.Lines {
		if l.Kind == Speech {
			lines = append(lines, floor.Line{Message: l.message(), Verdict: l.Verdict})
		}
	}
	return lines
}

func (l Line) message() floor.Message {
	return floor.Message{ID: l.ID, Sender: l.From, Time: l.Time, Text: l.Text, Mentions: l.Mentions, ReplyTo: l.ReplyTo}
}

func remembered(p bridges.Person) memory.Person { return memory.Person{ID: p.ID, Name: p.Name} }
