package sidebyside

import (
	"flag"
	"fmt"
	"strings"
	"sync"
	"time"

	"minds/test/fakemodel"
)

var showRequests = flag.Bool("requests", false, "print every request to the model")

// meter counts a system's requests to the model. Embeddings are left out.
type meter struct {
	mu           sync.Mutex
	calls, bytes int
	replies      []string
}

func (m *meter) watch(script fakemodel.Script) fakemodel.Script {
	return func(r fakemodel.Request) fakemodel.Reply {
		if *showRequests {
			fmt.Printf("%s\n", r.Body)
		}
		reply := script(r)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.calls, m.bytes, m.replies = m.calls+1, m.bytes+len(r.Body), append(m.replies, reply.Text)
		return reply
	}
}

// take returns the counts since it was last called, after a pause for calls that follow an answer.
func (m *meter) take() (calls, bytes int) {
	time.Sleep(time.Second)
	m.mu.Lock()
	defer m.mu.Unlock()
	calls, bytes, m.calls, m.bytes = m.calls, m.bytes, 0, 0
	return calls, bytes
}

// wrote reports whether the model has written some text since the last time that this was asked.
func (m *meter) wrote(text string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	written := strings.Join(m.replies, "\n")
	m.replies = nil
	return text != "" && strings.Contains(written, text)
}
