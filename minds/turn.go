package minds

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"time"

	"minds/audience"
	"minds/desk"
	"minds/internal/nap"
	"minds/memory"
	"minds/model"
)

const (
	// indexPatience is how long a turn waits for the last turn's notes to be indexed,
	// and recallPatience how long it then waits for memory to answer.
	indexPatience  = 2 * time.Second
	recallPatience = 5 * time.Second
	// smallestContext is where refitting a prompt that the model calls too long gives up.
	smallestContext = 1000
)

// errStale means that a line of the batch was deleted while the model was answering it.
var errStale = errors.New("the batch changed during the turn")

// turn is one Mind's answer to one batch of one conversation.
type turn struct {
	*errand
	conversation *Conversation
	// fresh runs from the first waiting line on, and batch is those of its lines that wait.
	fresh, batch []Line
	// earlier is the lines before fresh that the turn may see, and history those of them that the prompt shows.
	earlier, history []Line
	state            State
	allowance        allowance
	// withheld is set if the room has widened since the batch, so that no answer could be sent.
	withheld bool
	// bare leaves the conversation and memory out of the prompt, as the model has rejected something in them.
	bare bool
	// moreWaiting is cleared by a commit that leaves no line waiting.
	moreWaiting bool
	// prepared gives up the turn's place among those that are being prepared.
	prepared func()

	scene    scene
	names    *names
	recalled memory.Recollection
	request  model.Request
	reply    reply
	timings  Timings
}

// run takes the turn, from recall to the commit. Sending and indexing follow from what is committed.
func (t *turn) run(ctx context.Context) error {
	if t.withheld || t.allowance.spent != "" || t.allowance.near() && t.onlyBots() {
		return t.decline(ctx)
	}
	defer t.showTyping(ctx)()
	if err := t.setScene(ctx); err != nil {
		return err
	}
	for {
		outline := t.fit(ctx)
		t.recall(ctx, outline.recallTokens)
		t.compose(outline)
		t.prepared()
		err := t.ask(ctx)
		if err == nil {
			return t.conclude(ctx)
		}
		if !t.retreat(err) {
			return err
		}
	}
}

// retreat makes the prompt smaller after a failure that less of it may avoid,
// and reports whether it could. So a line is set aside only if it fails alone.
func (t *turn) retreat(err error) bool {
	switch {
	case errors.Is(err, model.ErrTooLong) && t.contextTokens/2 >= smallestContext:
		t.contextTokens /= 2
	case hopeless(err) && len(t.batch) > 1:
		t.take(t.batch[:1])
	case errors.Is(err, model.ErrRejected) && !t.bare && len(t.everythingRead()) > len(t.sources)+1:
		t.take(t.batch)
		t.bare, t.earlier = true, nil
	default:
		return false
	}
	return true
}

// openTurn takes the waiting lines of one conversation, or returns nil if there are none to take.
func (m *mind) openTurn(ctx context.Context, name string) (*turn, error) {
	t := &turn{errand: m.newErrand("turn"), moreWaiting: true}
	err := m.space.Update(ctx, func(tx *desk.Tx) error {
		tx.Fetch(conversationPrefix+name, stateKey)
		t.epoch = memory.CurrentEpoch(tx)
		t.conversation, t.state = getConversation(tx, name), getState(tx)
		t.room = get[KnownRoom](tx, roomPrefix+t.conversation.Room)
		return nil
	})
	first := t.conversation.firstWaiting()
	if err != nil || first < 0 || !m.host.joins(t.conversation.Connection) {
		return nil, err
	}
	t.thread, t.place = t.conversation.Thread, t.room.Place
	if said := t.conversation.Lines[first].Audience; said != t.place.Audience {
		t.place, t.withheld = audience.Place{Audience: said}, !audience.MaySend(said, t.place.Audience)
	}
	if t.view, err = m.host.View(ctx, t.place); err != nil {
		return nil, err
	}
	t.earlier = slices.DeleteFunc(slices.Clone(t.conversation.Lines[:first]), func(l Line) bool { return l.Past || !t.view.Sees(l.Audience) })
	var fresh []Line
	for _, l := range t.conversation.Lines[first:] {
		if l.Claim != nil && (l.Audience != t.place.Audience || l.Claim.Unkept != t.conversation.Lines[first].Claim.Unkept) {
			break
		}
		if t.view.Sees(l.Audience) {
			fresh = append(fresh, l)
		}
	}
	t.take(fresh)
	t.allowance, err = m.host.allowance(ctx, m.id, t.people)
	return t, err
}

// take makes some lines the new ones that the turn answers.
func (t *turn) take(fresh []Line) {
	t.fresh = fresh
	t.batch = slices.DeleteFunc(slices.Clone(fresh), func(l Line) bool { return l.Claim == nil })
	t.work, t.parts, t.people, t.sources = t.batch[0].ID, nil, nil, nil
	for _, l := range t.batch {
		t.parts = append(t.parts, l.ID)
		if l.Kind == Cue {
			t.sources = append(t.sources, l.Claim.RestsOn...)
			continue
		}
		if t.sources = append(t.sources, l.ID); !slices.Contains(t.people, l.From.ID) && l.From.Mind == "" {
			t.people = append(t.people, l.From.ID)
		}
	}
	t.unkept = t.batch[0].Claim.Unkept
}

// shown lists the ids of the lines in the prompt.
func (t *turn) shown() []string {
	ids := make([]string, 0, len(t.history)+len(t.fresh))
	for _, lines := range [][]Line{t.history, t.fresh} {
		for i := range lines {
			ids = append(ids, lines[i].ID)
		}
	}
	return ids
}

func (t *turn) onlyCues() bool {
	return !slices.ContainsFunc(t.batch, func(l Line) bool { return l.Kind != Cue })
}

func (t *turn) onlyBots() bool {
	return !slices.ContainsFunc(t.batch, func(l Line) bool { return l.Kind == Cue || l.From.Human() })
}

// recall fills the three slots. If memory cannot be reached, the Mind answers without it.
func (t *turn) recall(ctx context.Context, tokens int) {
	if t.recalled = (memory.Recollection{}); t.bare {
		return
	}
	defer measure(&t.timings.Recall)()
	cue := memory.Cue{View: t.view, Now: t.now, Batch: utterances(t.batch), Before: utterances(t.history[max(0, len(t.history)-4):])}
	cue.Shown, cue.Aliases, cue.Addressee = t.shown(), t.scene.aliases, t.persona.Names()
	var err error
	if t.recalled, err = t.recollect(ctx, cue, tokens); err != nil && ctx.Err() == nil {
		slog.Warn("answering without memory", "mind", t.id, "cause", err)
	}
}

func (m *mind) recollect(ctx context.Context, cue memory.Cue, tokens int) (memory.Recollection, error) {
	ctx, cancel := context.WithTimeout(ctx, indexPatience+recallPatience)
	defer cancel()
	var behind bool
	if cue.Waiting, behind = m.host.Indexer.Waiting(ctx, m.id, cue.View, cue.Shown); behind {
		// The indexing goes on by itself if it is slow.
		indexed := make(chan struct{})
		m.jobs.kick("flush "+rand.Text(), func(<-chan struct{}) {
			defer close(indexed)
			m.flush()
			m.indexSoon()
		})
		nap.Or(ctx, indexPatience, indexed)
	}
	return m.host.Memory.Recall(ctx, m.id, cue, tokens)
}

func utterances(lines []Line) []memory.Utterance {
	var all []memory.Utterance
	for _, l := range lines {
		if l.Kind != Reaction {
			all = append(all, memory.Utterance{From: remembered(l.From), Text: l.Text})
		}
	}
	return all
}

// ask makes the turn's model call, and more only if the Mind uses tools.
func (t *turn) ask(ctx context.Context) error {
	defer measure(&t.timings.Model)()
	previewers := t.host.watchers.previewers(t.id, t.conversation.Name())
	show := func(p Preview) {
		p.ID, p.Mind, p.Name = t.newReply("reply").ID, t.id, t.persona.Name
		for _, previewer := range previewers {
			previewer(p)
		}
	}
	if len(previewers) > 0 {
		t.request.Stream = func(soFar string) { show(Preview{Text: t.ownWords(model.Partial(soFar, "say"))}) }
	}
	var err error
	if t.reply, err = reason[reply](ctx, t.errand, t.request); errors.Is(err, model.ErrUnavailable) {
		show(Preview{Waiting: err.Error()})
	}
	return err
}

const typingInterval = 5 * time.Second

// showTyping keeps a typing sign up until the function that it returns is called. A quick answer shows none.
func (t *turn) showTyping(ctx context.Context) (stop func()) {
	typing, stop := context.WithCancel(ctx)
	topic, name := typingPrefix+t.conversation.Connection, t.conversation.Name()
	if t.onlyCues() {
		return stop
	}
	go func() {
		if !nap.For(typing, 150*time.Millisecond) {
			return
		}
		for live := true; live; live = nap.For(typing, typingInterval) {
			t.announce(typing, topic, "+"+name)
		}
		t.announce(ctx, topic, "-"+name)
	}()
	return stop
}

func measure(total *time.Duration) (stop func()) {
	began := time.Now()
	return func() { *total += time.Since(began) }
}
