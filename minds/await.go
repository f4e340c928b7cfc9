package minds

import (
	"context"
	"slices"
	"strings"
	"time"

	"minds/bridges"
	"minds/desk"
	"minds/internal/nap"
	"minds/model"
)

const (
	// topicSaid carries a reply's id, a space and its conversation.
	topicSaid    = "said"
	typingPrefix = "typing/"
)

// Said is something that a Mind has committed to a local conversation.
type Said struct {
	ID   string    `json:"id"`
	Mind string    `json:"mind"`
	Name string    `json:"name"`
	Text string    `json:"text"`
	Time time.Time `json:"time"`
	// Notice marks the host's words, such as the answer to a command.
	Notice bool `json:"notice,omitempty"`
	// Reaction marks Text as an emoji given in place of an answer.
	Reaction bool `json:"reaction,omitempty"`
	unkept   bool
}

// Problem says why a Mind did not answer a message that was for it.
type Problem struct {
	Mind  string `json:"mind"`
	Cause string `json:"cause"`
}

// Outcome is what came of a message.
type Outcome struct {
	Replies   []Said    `json:"replies"`
	Reactions []Said    `json:"reactions,omitempty"`
	Problems  []Problem `json:"problems,omitempty"`
}

// Post delivers a local message and waits until every Mind in the room has
// answered it or let it pass, and has done the same with those answers.
func (h *Host) Post(ctx context.Context, d bridges.Delivery) (Outcome, error) {
	outcome := Outcome{Replies: []Said{}}
	changed := make(chan struct{}, 1)
	defer h.watchers.add(watcher{minds: d.Room.Minds, signal: func(s desk.Signal) {
		if s.Topic == topicSettled {
			nudge(changed)
		}
	}}).leave()
	if err := h.deliver(ctx, d, true, d.Room.Minds); err != nil {
		return outcome, err
	}
	for events := []Said{{ID: d.Event}}; len(events) > 0; events = events[1:] {
		for _, id := range d.Room.Minds {
			if id == events[0].Mind {
				continue
			}
			r, err := h.settled(ctx, id, LineID(d.Room.ID, events[0].ID), changed)
			if err != nil {
				return outcome, err
			}
			if r.Problem != "" {
				outcome.Problems = append(outcome.Problems, Problem{Mind: id, Cause: r.Problem})
			}
			said, found, err := h.said(ctx, id, r.Conversation, r.Reply)
			switch {
			case err != nil:
				return outcome, err
			case !found || slices.ContainsFunc(outcome.Replies, func(s Said) bool { return s.ID == said.ID }):
			case said.Reaction:
				outcome.Reactions = append(outcome.Reactions, said)
			default:
				if outcome.Replies = append(outcome.Replies, said); !r.Posted.IsZero() {
					events = append(events, said)
				}
			}
		}
	}
	h.dropUnkept(ctx, outcome.Replies)
	slices.SortStableFunc(outcome.Replies, func(a, b Said) int { return a.Time.Compare(b.Time) })
	return outcome, nil
}

// dropUnkept deletes replies to someone who has opted out, now that they have been read. If that fails, they expire.
func (h *Host) dropUnkept(ctx context.Context, replies []Said) {
	for _, said := range replies {
		if said.unkept {
			_ = h.Space(said.Mind).Update(ctx, func(tx *desk.Tx) error {
				tx.Delete(saidPrefix + said.ID)
				return nil
			})
		}
	}
}

// settled waits for a Mind to be done with a line. It outlasts an outage of the
// desk, and gives up only on a Mind's post that never arrives.
func (h *Host) settled(ctx context.Context, mind, line string, changed <-chan struct{}) (receipt, error) {
	for began := time.Now(); ; {
		var r receipt
		known, err := h.Space(mind).Load(ctx, receiptPrefix+line, &r)
		if err == nil && !r.Open && (known || time.Since(began) > 2*leaseTerm) {
			return r, nil
		}
		if _, err := h.Personas.Get(mind); err != nil {
			return receipt{Problem: err.Error()}, nil
		}
		if !nap.Or(ctx, sweepInterval, changed) {
			return r, ctx.Err()
		}
	}
}

// said reads a committed reply from wherever it now is. One that was forgotten is not found.
func (h *Host) said(ctx context.Context, mind, conversation, id string) (Said, bool, error) {
	if id == "" {
		return Said{}, false, nil
	}
	said := Said{ID: id, Mind: mind, Name: mind}
	if p, err := h.Personas.Get(mind); err == nil {
		said.Name = p.Name
	}
	var out outgoing
	if found, err := h.Space(mind).Load(ctx, saidPrefix+id, &out); found || err != nil {
		r := out.Reply
		said.Text, said.Time, said.Notice, said.Reaction = r.Text+r.Reaction, r.Time, r.Notice, r.Reaction != ""
		said.unkept = out.Unkept && !said.Notice && !said.Reaction
		return said, found, err
	}
	c, err := LoadConversation(ctx, h.Space(mind), conversation)
	i := c.index(id)
	if i >= 0 {
		said.Text, said.Time = c.Lines[i].Text, c.Lines[i].Time
	}
	if err != nil || i >= 0 && !strings.HasSuffix(said.Text, model.ClipMark) {
		return said, i >= 0, err
	}
	if err := h.Indexer.Flush(ctx, mind); err != nil {
		return said, false, err
	}
	records, err := h.Memory.Store.Get(ctx, mind, []string{id})
	if len(records) == 0 {
		return said, false, err
	}
	said.Text, said.Time = records[0].Text, records[0].Time
	return said, true, nil
}
