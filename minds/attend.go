package minds

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"minds/desk"
	"minds/internal/nap"
	"minds/memory"
	"minds/model"
)

const (
	// A burst has settled after a silence, which is longer if the last line looks unfinished.
	settleAfterSentence = 1200 * time.Millisecond
	settleAfterFragment = 2 * time.Second
	settleAtMost        = 8 * time.Second

	// A Mind waits this long for another that was addressed before it, and then for its words to arrive.
	waitForPeer      = 90 * time.Second
	waitForPeersPost = 10 * time.Second
	peerPoll         = 100 * time.Millisecond

	// preparingAtOnce bounds the turns that are on their way to the model. Past it, messages wait on the desk
	// and share turns, where a crowd would slow every recall until it was given up.
	preparingAtOnce = 128

	// One person gets this many turns at once from a Mind, and then one every turnRefill.
	turnBurst  = 10
	turnRefill = 6 * time.Second
)

var errFault = errors.New("it failed through a fault in minds itself")

// hopeless reports whether trying the same work again would fail the same way.
func hopeless(err error) bool {
	return errors.Is(err, model.ErrRejected) || errors.Is(err, model.ErrMalformed) || errors.Is(err, model.ErrTooLong) ||
		errors.Is(err, errFault) || errors.Is(err, desk.ErrUnstorable)
}

// attend answers a conversation's waiting lines, one turn at a time.
func (m *mind) attend(conversation string) {
	m.jobs.kick(conversationPrefix+conversation, func(kicked <-chan struct{}) {
		retry := 250 * time.Millisecond
		for {
			wait, more, err := m.attendOnce(conversation)
			switch {
			case errors.Is(err, memory.ErrForgotten) || errors.Is(err, errStale):
			case err != nil:
				m.answering.note(m.open, err, "messages are waiting for an answer", "mind", m.id)
				wait, retry = max(retry, model.RetryIn(err))+rand.N(retry/2), min(2*retry, 2*time.Second)
			case !more:
				return
			}
			if !nap.Or(m.open, wait, kicked) {
				return
			}
		}
	})
}

// attendOnce takes a turn, or says how long to wait for one. More is false once no line is waiting.
func (m *mind) attendOnce(name string) (wait time.Duration, more bool, err error) {
	ctx := m.finishing
	prepared, ok := m.host.preparing.enter(m.open)
	if !ok {
		return 0, false, nil
	}
	defer prepared()
	t, err := m.openTurn(ctx, name)
	if err != nil || t == nil {
		return 0, false, err
	}
	t.prepared = prepared
	if wait, err = t.delay(ctx); err != nil || wait > 0 {
		return wait, true, err
	}
	if t.allowance.spent == "" {
		release := m.host.ledger.admit(m.host.Config(), m.id, t.people)
		if release == nil {
			return peerPoll + rand.N(peerPoll), true, nil
		}
		defer release()
	}
	if survive(func() { err = t.run(ctx) }) {
		err = errFault
	}
	switch {
	case hopeless(err):
		slog.Warn("a message was set aside", "mind", m.id, "room", t.conversation.Room, "cause", err)
		return 0, true, t.setAside(ctx, err)
	case errors.Is(err, model.ErrUnavailable):
		return 0, true, errors.Join(err, t.chargeAlone(ctx), t.signOutage(ctx))
	case err != nil:
		return 0, true, errors.Join(err, t.chargeAlone(ctx))
	}
	m.host.outages.end(t.conversation.Room)
	m.answering.note(ctx, nil, "messages are waiting for an answer", "mind", m.id)
	return 0, t.moreWaiting, nil
}

// delay is how much longer the turn should be held back.
func (t *turn) delay(ctx context.Context) (time.Duration, error) {
	first, last := t.batch[0].Claim, t.batch[len(t.batch)-1]
	if left := t.state.AsleepUntil.Sub(t.now); left > 0 {
		return min(left, time.Second), nil
	}
	if t.allowance.spent != "" && t.onlyCues() {
		return time.Minute, nil
	}
	if waiting, err := t.peerStillToSpeak(ctx); err != nil || waiting {
		return peerPoll, err
	}
	// A line from the future means that the clock was set back.
	if last.Claim.Whole || last.Claim.Heard.After(t.now) {
		return 0, nil
	}
	settle := settleAfterFragment
	if strings.ContainsAny(lastRune(last.Text), ".?!。？！") {
		settle = settleAfterSentence
	}
	wait := min(last.Claim.Heard.Add(settle).Sub(t.now), first.Heard.Add(settleAtMost).Sub(t.now))
	if wait = max(wait, first.Heard.Add(t.allowance.slowdown()).Sub(t.now)); wait > 0 {
		return wait, nil
	}
	return t.pace.delay(t.batch, t.now), nil
}

func lastRune(text string) string {
	runes := []rune(text[max(0, len(text)-4):])
	return string(runes[max(0, len(runes)-1):])
}

// peerStillToSpeak reports whether a Mind that was addressed first has yet to
// answer. Only the oldest waiting line counts, so no two Minds wait for each other.
func (t *turn) peerStillToSpeak(ctx context.Context) (bool, error) {
	line := t.batch[0]
	waited := t.now.Sub(line.Claim.Heard)
	if waited < 0 || waited > waitForPeer {
		return false, nil
	}
	for _, peer := range line.Claim.After {
		if slices.ContainsFunc(t.fresh, func(l Line) bool { return l.From.Mind == peer && l.ID != line.ID }) {
			continue
		}
		var theirs receipt
		known, err := t.host.Space(peer).Load(ctx, receiptPrefix+line.ID, &theirs)
		if err != nil || theirs.Open || !known && waited < waitForPeersPost {
			return true, err
		}
		if theirs.Reply != "" && t.now.Sub(theirs.Posted) < waitForPeersPost {
			return true, nil
		}
	}
	return false, nil
}

// pace slows a person who sends without pause, whose lines then gather into fewer turns.
type pace struct {
	mu     sync.Mutex
	people map[string]*rate.Limiter
}

// delay is 0 if any sender of the batch has a turn in hand, which is then spent.
func (p *pace) delay(batch []Line, now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.people == nil {
		p.people = map[string]*rate.Limiter{}
	}
	for id, limiter := range p.people {
		if limiter.TokensAt(now) >= turnBurst {
			delete(p.people, id)
		}
	}
	for _, l := range batch {
		if p.people[l.From.ID] == nil {
			p.people[l.From.ID] = rate.NewLimiter(rate.Every(turnRefill), turnBurst)
		}
		if p.people[l.From.ID].AllowN(now, 1) {
			return 0
		}
	}
	return time.Second
}

// outages holds the rooms that have been shown a sign that the model is down.
type outages struct{ rooms sync.Map }

func (o *outages) begin(room string) bool {
	_, shown := o.rooms.LoadOrStore(room, true)
	return !shown
}

func (o *outages) end(room string) { o.rooms.Delete(room) }

// signOutage gives a room one quiet sign, however many Minds and messages wait there.
func (t *turn) signOutage(ctx context.Context) error {
	if t.onlyCues() || !t.host.outages.begin(t.conversation.Room) {
		return nil
	}
	return t.commit(ctx, func(tx *desk.Tx) error {
		t.postReaction(tx, "⏳")
		return nil
	})
}
