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

// A message carries its number after mark. An answer starts with the number of the last message that it was asked to answer.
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
	// turns counts the model calls for each last message, and lastWith gives the last of each message's turn. Messages that wait together share one.
	turns, lastWith  map[int]int
	others           int
	failed, repeated int
	firstFailure     string
}

func newLedger(total int) *ledger {
	return &ledger{total: total, turns: map[int]int{}, lastWith: map[int]int{}}
}

func (l *ledger) model(r fakemodel.Request) fakemodel.Reply {
	defer time.Sleep(*thinking)
	l.mu.Lock()
	defer l.mu.Unlock()
	if !stage.IsTurn(r) {
		l.others++
		return stage.Answer(r)
	}
	_, fresh, _ := strings.Cut(r.Prompt, "# New, for you to answer")
	messages := strings.Split(fresh, mark)[1:]
	last := leadingNumber(messages[len(messages)-1])
	l.turns[last]++
	for _, message := range messages {
		l.lastWith[leadingNumber(message)] = last
	}
	return fakemodel.Say(fmt.Sprint(last, " ", stage.Fresh()), stage.Fresh())
}

func (l *ledger) send() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sent++
}

// settle accepts one reply, from a turn that was asked to answer this message.
func (l *ledger) settle(n int, replies []harness.Reply, err error, latency time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if last, asked := l.lastWith[n]; err != nil || len(replies) == 0 || !asked || leadingNumber(replies[0].Text) != last {
		l.failed++
		l.firstFailure = cmp.Or(l.firstFailure, fmt.Sprintf("message %d got %v, with error %v", n, replies, err))
		return
	}
	l.latencies = append(l.latencies, latency)
	l.repeated += len(replies) - 1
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
