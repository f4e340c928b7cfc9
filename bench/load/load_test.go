// Package load soaks the built program with messages at a steady rate.
//
//	go test -tags goolm ./bench/load -bench . -benchtime 1x -for 10m
package load

import (
	"flag"
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"minds/bench/stage"
	"minds/test/harness"
)

var (
	mindCount = flag.Int("minds", 1000, "how many Minds")
	roomCount = flag.Int("rooms", 2000, "how many DMs, each with a person of its own")
	rate      = flag.Float64("rate", 200, "messages a second")
	duration  = flag.Duration("for", time.Minute, "how long to send for")
	thinking  = flag.Duration("model", time.Second, "how long the model takes")
	drain     = flag.Duration("drain", time.Minute, "how long to wait for the last answers")
	scaledOut = flag.Bool("scaled-out", false, "use Redis and Weaviate, in place of the embedded stores")
	inProcess = flag.Bool("in-process", false, "use the default embedder, in place of an instant endpoint")
)

// reports is how many rows the table has while messages are being sent.
const reports = 10

func BenchmarkLoad(b *testing.B) {
	http.DefaultTransport.(*http.Transport).MaxIdleConns = 0
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = *roomCount
	home := stage.Home(b, *mindCount, settings(b))
	book := newLedger(int(duration.Seconds() * *rate))
	home.Model.SetScript(book.model)
	host := home.Serve()
	w := &watch{b: b, host: host, book: book}
	w.awaitQuiet()
	w.begin()

	go send(b, host, book)
	for i := range reports {
		time.Sleep(time.Until(w.began.Add(*duration * time.Duration(i+1) / reports)))
		w.report()
		home.Model.Reset()
	}
	for deadline := time.Now().Add(*drain); book.open() > 0 && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	w.report()
	w.logWarnings()
	book.conclude(b)
}

func settings(b *testing.B) string {
	all := stage.InstantEmbeddings(b)
	if *inProcess {
		all = stage.DefaultEmbeddings
	}
	if *scaledOut {
		all += stage.ScaledOut(b)
	}
	return all
}

// send keeps to its schedule however slow the answers are, and times each message from when it was due.
func send(b *testing.B, host *harness.Host, book *ledger) {
	began := time.Now()
	for n := 0; n < book.total && b.Context().Err() == nil; n++ {
		due, room := began.Add(time.Duration(float64(n) / *rate * float64(time.Second))), n%*roomCount
		time.Sleep(time.Until(due))
		book.send()
		go func() {
			replies, err := host.TryPost(harness.Message{
				ID: strconv.Itoa(n), From: fmt.Sprint("person", room), DM: stage.ID(room % *mindCount), Text: marked(n),
			})
			book.settle(n, replies, err, time.Since(due))
		}()
	}
}
