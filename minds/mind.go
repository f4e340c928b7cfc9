package minds

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"minds/bridges"
	"minds/config"
	"minds/desk"
	"minds/internal/nap"
	"minds/memory"
)

const (
	// topicSettled says that some of a Mind's events have been answered or let pass.
	topicSettled = "settled"
	// topicAgenda says that something other than the Mind's own work has changed its desk.
	topicAgenda  = "agenda"
	tendInterval = time.Minute
)

// mind is a Mind that this process runs. All that matters about it is on the
// desk: it only starts the work that the desk shows to be waiting.
type mind struct {
	*tenure
	host *Host
	id   string

	// writing makes this process's commits take turns, where they would conflict and retry.
	writing sync.Mutex
	// sorter keeps deliveries in order.
	sorter, reviewer sync.Mutex
	// reviewAt is when the agenda next needs looking at, in Unix seconds on the Minds' clock.
	reviewAt atomic.Int64
	// tendedAt is when maintenance was last called, by the same clock.
	tendedAt          atomic.Int64
	tidiedIn          atomic.Int64
	unembedded        atomic.Bool
	pace, commandPace pace
	runs              registry[*background]

	sorting, indexing, embedding, answering, reviewing, running trouble
}

func (h *Host) runMind(t *tenure, id string) {
	m := &mind{tenure: t, host: h, id: id}
	m.unembedded.Store(!h.Passing)
	h.minds.put(id, m)
	defer h.minds.remove(id)
	m.wake(inboxLog)
	m.wake(topicAgenda)
	m.indexNow()
	<-t.open.Done()
	m.jobs.close()
	m.flush()
}

func (m *mind) settings() config.Mind { return m.host.Config().Mind(m.id) }

// now is the time in the Mind's own zone.
func (m *mind) now() time.Time { return m.host.Now().In(m.settings().Location()) }

func (m *mind) person() bridges.Person {
	p := bridges.Person{ID: bridges.MindID(m.id), Name: m.id, Mind: m.id}
	if persona, err := m.host.Personas.Get(m.id); err == nil {
		p.Name = persona.Name
	}
	return p
}

func (m *mind) commit(ctx context.Context, change func(*desk.Tx) error) error {
	m.writing.Lock()
	defer m.writing.Unlock()
	return m.space.Update(ctx, change)
}

// announce may be lost, since whoever listens also looks for itself now and then.
func (m *mind) announce(ctx context.Context, topic, data string) {
	_ = m.host.Desk.Signal(ctx, desk.Signal{Space: m.space.Name, Topic: topic, Data: data})
}

// wake starts the work that a signal's topic calls for.
func (m *mind) wake(topic string) {
	switch topic {
	case inboxLog:
		m.jobs.kick(topic, func(<-chan struct{}) {
			m.sorting.note(m.open, m.sortInbox(m.finishing), "messages are waiting to be read", "mind", m.id)
		})
	case memory.ChangeLog:
		m.jobs.kick(topic, func(kicked <-chan struct{}) {
			nap.For(m.open, indexDelay)
			absorb(kicked)
			m.indexSoon()
		})
	case topicAgenda:
		m.jobs.kick(topic, func(<-chan struct{}) {
			m.reviewing.note(m.open, m.review(m.open), "the desk cannot be reviewed", "mind", m.id)
		})
	}
}

// sweep starts whatever is waiting or due.
func (m *mind) sweep() {
	logs, _ := m.host.Desk.Logs(m.open, m.space.Name)
	for log := range logs {
		m.wake(log)
	}
	if m.unembedded.Load() {
		m.indexSoon()
	}
	now := m.host.Now().Unix()
	// A review that seems far off means that the clock has been set back.
	if at := m.reviewAt.Load(); now >= at || at-now > int64(reviewInterval.Seconds()) {
		m.wake(topicAgenda)
	}
	if since := now - m.tendedAt.Load(); m.host.Sleep != nil && !m.host.Passing && (since < 0 || since >= int64(tendInterval.Seconds())) {
		m.tendedAt.Store(now)
		m.jobs.kick("sleep", func(<-chan struct{}) { m.host.Sleep.Tend(m.open, m.space) })
	}
}

// attendAll takes up every conversation that has lines waiting.
func (m *mind) attendAll(ctx context.Context) error {
	due, err := m.host.Desk.List(ctx, m.space.Name, desk.Range{Prefix: duePrefix})
	for _, doc := range due {
		m.attend(strings.TrimPrefix(doc.Key, duePrefix))
	}
	return err
}
