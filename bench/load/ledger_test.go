package load

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"minds/bench/stage"
	"minds/test/fakemodel"
	"minds/test/harness"
)

// A message carries its number after mark. An answer starts with the number of the newest message that the model saw.
const mark = "parcel#"

func marked(n int) string { return fmt.Sprint(mark, n, " ", stage.Message(n)) }

func leadingNumber(text string) int {
	digits, _, _ := strings.Cut(text, " ")
	n, err := strconv.Atoi(digits)
	if err != nil {
		return -1
	}
	return n
}

// ledger follows every message from its sending to its answer.
type ledger struct {
	total int

	mu        sync.Mutex
	sent      int
	latencies []time.Duration
	// turns counts the model calls for each newest message. Messages that wait together share a turn.
	turns            map[int]int
	others           int
	failed, repeated int
	firstFailure     string
}

func newLedger(total int) *ledger { return &ledger{total: total, turns: map[int]int{}} }

func (l *ledger) model(r fakemodel.Request) fakemodel.Reply {
	defer time.Sleep(*thinking)
	l.mu.Lock()
	defer l.mu.Unlock()
	if !stage.IsTurn(r) {
		l.others++
		return stage.Answer(r)
	}
	newest := leadingNumber(r.Prompt[strings.LastIndex(r.Prompt, mark)+len(mark):])
	l.turns[newest]++
	return fakemodel.Say(fmt.Sprint(newest, " ", stage.Fresh()), stage.Fresh())
}

func (l *ledger) send() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sent++
}

// settle accepts one reply, written with this message or a later one of its room in view.
func (l *ledger) settle(n int, replies []harness.Reply, err error, latency time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil || len(replies) == 0 || !answers(replies[0], n) {
		l.failed++
		l.firstFailure = cmp.Or(l.firstFailure, fmt.Sprintf("message %d got %v, with error %v", n, replies, err))
		return
	}
	l.latencies = append(l.latencies, latency)
	l.repeated += len(replies) - 1
}

func answers(reply harness.Reply, n int) bool {
	seen := leadingNumber(reply.Text)
	return seen >= n && (seen-n)%*roomCount == 0
}

// open counts the messages that have not come back.
func (l *ledger) open() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total - len(l.latencies) - l.failed
}

// progress gives the messages in flight, and the latency of each answer so far.
func (l *ledger) progress() (inFlight int, latencies []time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sent - len(l.latencies) - l.failed, l.latencies
}

func (l *ledger) conclude(b *testing.B) {
	late := l.open()
	l.mu.Lock()
	defer l.mu.Unlock()
	calls := 0
	for _, count := range l.turns {
		calls += count
	}
	redone := calls - len(l.turns)
	stage.Head("Sent", "Answered", "Lost", "Still waiting", "Answered twice", "Turn calls", "Of those, repeated", "Other calls", "Median ms", "p99 ms")
	stage.Row(l.sent, len(l.latencies), l.failed, late, l.repeated, calls, redone, l.others, stage.Quantile(l.latencies, 0.5), stage.Quantile(l.latencies, 0.99))
	if l.failed+late+l.repeated > 0 {
		b.Errorf("not every message was answered once in time. %s", l.firstFailure)
	}
}
