package servers

import (
	"os/exec"
	"runtime"
	"testing"
	"time"
)

func TestAChildOutlivesItsCallersThread(t *testing.T) {
	started := make(chan *Process)
	// Go spares the main thread, so one caller would not be enough.
	for range 3 {
		go func() {
			runtime.LockOSThread() // never unlocked, so the thread ends with this goroutine
			started <- Start(t, exec.Command("sleep", "60"))
		}()
		select {
		case <-(<-started).Done():
			t.Fatal("the child was killed")
		case <-time.After(100 * time.Millisecond):
		}
	}
}
