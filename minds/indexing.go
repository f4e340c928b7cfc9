package minds

import (
	"runtime"
	"time"

	"golang.org/x/time/rate"

	"minds/internal/nap"
	"minds/memory"
)

const (
	// These let the lines of a lively exchange gather, to be indexed and embedded together.
	indexDelay = 2 * time.Second
	embedDelay = 200 * time.Millisecond
	// These bound how many Minds index unasked, at once and in a second. On a busy host the
	// others wait, and then do the work of several turns in one write and one call to the embedder.
	indexingAtOnce  = 8
	indexingPerCore = 25
)

func newIndexPace() *rate.Limiter {
	perSecond := indexingPerCore * runtime.GOMAXPROCS(0)
	return rate.NewLimiter(rate.Limit(perSecond), perSecond)
}

// indexNow is for changes that must not wait for a vector or for other Minds.
func (m *mind) indexNow() { m.jobs.kick("flush", func(<-chan struct{}) { m.flush() }) }

func (m *mind) flush() {
	m.indexing.note(m.open, m.host.Indexer.Flush(m.finishing, m.id), "memories are waiting to be indexed", "mind", m.id)
}

// indexSoon has what is on the log indexed, and every record embedded. Nothing
// waits for it, since whoever reads memory first flushes what they need.
func (m *mind) indexSoon() {
	m.jobs.kick("index", func(kicked <-chan struct{}) {
		for more := nap.For(m.open, embedDelay) && m.host.indexPace.Wait(m.open) == nil; more; {
			more = m.indexPage(kicked)
		}
	})
}

func (m *mind) indexPage(kicked <-chan struct{}) (more bool) {
	// An embedder that hangs keeps the gate full, and keywords need not wait for it.
	if m.embedding.String() != "" {
		m.flush()
	}
	leave, ok := m.host.indexing.enter(m.open)
	if !ok {
		return false
	}
	defer leave()
	absorb(kicked)
	count, err := m.host.Indexer.Embed(m.open, m.id)
	m.unembedded.Store(err != nil)
	// Embed leaves the log as it is if it has no vectors to give.
	if err != nil || count == 0 || m.indexing.String() != "" {
		m.flush()
	}
	m.embedding.note(m.open, err, "new memories are recalled by keyword only", "mind", m.id)
	return err == nil && count == memory.EmbedPage
}
