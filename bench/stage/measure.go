package stage

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"minds/test/rig"
)

// Usage is what some processes have taken of the machine.
type Usage struct {
	ResidentMB float64
	CPU        time.Duration
}

// UsageOf adds up a process and all its living descendants. It needs Linux.
func UsageOf(t testing.TB, pid int) Usage {
	t.Helper()
	processes, err := procfs.AllProcs()
	rig.Must(t, err)
	children := map[int][]procfs.ProcStat{}
	var family []procfs.ProcStat
	for _, p := range processes {
		// A process may have ended since it was listed.
		if stat, err := p.Stat(); err == nil && stat.PID == pid {
			family = append(family, stat)
		} else if err == nil {
			children[stat.PPID] = append(children[stat.PPID], stat)
		}
	}
	var u Usage
	for ; len(family) > 0; family = append(family[1:], children[family[0].PID]...) {
		u.ResidentMB += float64(family[0].ResidentMemory()) / 1e6
		u.CPU += time.Duration(family[0].CPUTime() * float64(time.Second))
	}
	return u
}

// Sample times do, up to most times. After three, it stops once patience has run out.
func Sample(most int, patience time.Duration, do func(n int)) []time.Duration {
	var times []time.Duration
	for began := time.Now(); len(times) < most && (len(times) < 3 || time.Since(began) < patience); {
		start := time.Now()
		do(len(times))
		times = append(times, time.Since(start))
	}
	return times
}

// Quantile is the time, in milliseconds, that a share of times do not exceed. It is 0 if there are none.
func Quantile(times []time.Duration, share float64) float64 {
	if len(times) == 0 {
		return 0
	}
	return Milliseconds(slices.Sorted(slices.Values(times))[int(share*float64(len(times)-1))])
}

// Milliseconds keeps the fraction.
func Milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// Figure writes a number to about three digits.
func Figure(x float64) string {
	decimals := 0
	for limit := 100.0; x < limit && decimals < 2; limit /= 10 {
		decimals++
	}
	return fmt.Sprintf("%.*f", decimals, x)
}

// Head starts a Markdown table on standard output.
func Head(columns ...any) {
	fmt.Println()
	Row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

// Row adds to the table.
func Row(cells ...any) {
	for _, cell := range cells {
		if x, ok := cell.(float64); ok {
			cell = Figure(x)
		}
		fmt.Printf("| %v ", cell)
	}
	fmt.Println("|")
}
