package load

import (
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"minds/bench/stage"
	"minds/test/harness"
)

// watch prints a row for each stretch of the run.
type watch struct {
	b    *testing.B
	host *harness.Host
	book *ledger

	began, last     time.Time
	answered        int
	hostCPU, ownCPU time.Duration
}

func (w *watch) usage() stage.Usage { return stage.UsageOf(w.b, w.host.Cmd.Process.Pid) }

// awaitQuiet lets the Minds finish starting, which is taken to be once the host uses under a fifth of a core.
func (w *watch) awaitQuiet() {
	for range 60 {
		before := w.usage().CPU
		if time.Sleep(time.Second); w.usage().CPU-before < 200*time.Millisecond {
			return
		}
	}
}

func (w *watch) begin() {
	stage.Head("Second", "Answered a second", "In flight", "Median ms", "p99 ms", "Waiting", "Unsent", "Unindexed",
		"Resident MB", "Goroutines", "Warnings so far", "Host's cores", "Driver's cores")
	w.began, w.last = time.Now(), time.Now().Add(-time.Second)
	w.hostCPU, w.ownCPU = w.usage().CPU, w.ownUsage()
	w.report()
	w.began = time.Now()
}

// ownUsage is that of the sender, the model, the embedder and any store servers.
func (w *watch) ownUsage() time.Duration { return stage.UsageOf(w.b, os.Getpid()).CPU - w.usage().CPU }

func (w *watch) report() {
	now, usage, own := time.Now(), w.usage(), w.ownUsage()
	inFlight, latencies := w.book.progress()
	fresh, seconds, metrics := latencies[w.answered:], now.Sub(w.last).Seconds(), w.scrape()
	stage.Row(int(now.Sub(w.began).Seconds()), float64(len(fresh))/seconds, inFlight, stage.Quantile(fresh, 0.5), stage.Quantile(fresh, 0.99),
		sum(metrics, `queue="waiting"`), sum(metrics, `queue="unsent"`), sum(metrics, `queue="unindexed"`),
		usage.ResidentMB, sum(metrics, "go_goroutines"), strings.Count(w.host.Output(), "level=WARN"),
		(usage.CPU-w.hostCPU).Seconds()/seconds, (own-w.ownCPU).Seconds()/seconds)
	w.last, w.answered, w.hostCPU, w.ownCPU = now, len(latencies), usage.CPU, own
}

func (w *watch) logWarnings() {
	counts := map[string]int{}
	for _, found := range regexp.MustCompile(`level=WARN msg="([^"]*)"`).FindAllStringSubmatch(w.host.Output(), -1) {
		counts[found[1]]++
	}
	w.b.Log("warnings:", counts)
}

// scrape returns nothing if the host is too busy to answer before the next row is due.
func (w *watch) scrape() string {
	scraped := make(chan string, 1)
	go func() {
		if status, body, err := w.host.Request(http.MethodGet, "/metrics", nil); err == nil && status == http.StatusOK {
			scraped <- string(body)
		}
	}()
	select {
	case metrics := <-scraped:
		return metrics
	case <-time.After(*duration / reports):
		return ""
	}
}

// sum adds up the samples whose name or labels hold some text.
func sum(metrics, text string) string {
	if metrics == "" {
		return "?"
	}
	total := 0
	for line := range strings.Lines(metrics) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); strings.Contains(name, text) {
			count, _ := strconv.ParseFloat(value, 64)
			total += int(count)
		}
	}
	return strconv.Itoa(total)
}
