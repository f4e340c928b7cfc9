package sqlite

import (
	"sync"
	"time"

	"minds/desk"
)

const (
	// These bound each of the cache's two generations.
	generationBytes = 32 << 20
	generationAge   = time.Minute
	// docOverhead is about what a cached document takes besides its key and value.
	docOverhead = 160
)

// cache answers for the documents that were read lately, absent ones included,
// and for the lengths of logs. What it holds is always what the file holds: a
// commit withdraws whatever it will change, and publishes once that is durable.
type cache struct {
	mu sync.Mutex
	// A document that is used moves to young. When that is full or has aged, old is dropped.
	young, old map[address]desk.Doc
	youngBytes int
	youngSince time.Time
	spaces     map[string]*spaceState
}

type address struct{ space, key string }

type spaceState struct {
	// begun counts the space's commits, and writing those that are under way.
	begun, writing int
	// logs is nil unless it is known.
	logs map[string]int
}

// moment tells whether a space has been left alone since it was looked at.
type moment struct {
	space *spaceState
	begun int
	quiet bool
}

func (m moment) lasts() bool { return m.quiet && m.space.begun == m.begun }

func (c *cache) state(space string) *spaceState {
	if c.spaces == nil {
		c.spaces, c.young = map[string]*spaceState{}, map[address]desk.Doc{}
	}
	if c.spaces[space] == nil {
		c.spaces[space] = &spaceState{}
	}
	return c.spaces[space]
}

func (c *cache) now(space string) moment {
	state := c.state(space)
	return moment{state, state.begun, state.writing == 0}
}

// docs returns one Doc per key, and the places of those that it does not know.
func (c *cache) docs(space string, keys ...string) (docs []desk.Doc, unknown []int, at moment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	docs, at = make([]desk.Doc, len(keys)), c.now(space)
	for i, key := range keys {
		var known bool
		if docs[i], known = c.young[address{space, key}]; known {
			continue
		}
		if docs[i], known = c.old[address{space, key}]; known {
			c.keep(space, docs[i])
		} else {
			unknown = append(unknown, i)
		}
	}
	return docs, unknown, at
}

// learnDocs keeps documents that were read from the file after a moment, and
// reports true, unless a commit may have come between.
func (c *cache) learnDocs(space string, since moment, docs []desk.Doc) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !since.lasts() {
		return false
	}
	for _, doc := range docs {
		c.keep(space, doc)
	}
	return true
}

func (c *cache) keep(space string, doc desk.Doc) {
	c.drop(space, doc.Key)
	if size(doc) > generationBytes/32 {
		return
	}
	if c.youngBytes += size(doc); c.youngBytes > generationBytes || time.Since(c.youngSince) > generationAge {
		c.old, c.young, c.youngBytes, c.youngSince = c.young, map[address]desk.Doc{}, size(doc), time.Now()
	}
	c.young[address{space, doc.Key}] = doc
}

func (c *cache) drop(space, key string) {
	if doc, known := c.young[address{space, key}]; known {
		c.youngBytes -= size(doc)
		delete(c.young, address{space, key})
	}
	delete(c.old, address{space, key})
}

func size(doc desk.Doc) int { return docOverhead + len(doc.Key) + len(doc.Value) }

// logs returns the lengths of a space's logs, which must not be changed, or nil if it does not know them.
func (c *cache) logs(space string) (map[string]int, moment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state(space).logs, c.now(space)
}

func (c *cache) learnLogs(since moment, logs map[string]int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if since.lasts() {
		since.space.logs = logs
	}
}

// withdraw comes before a commit is written, and publish must follow it.
func (c *cache) withdraw(space string, commit desk.Commit) {
	c.mu.Lock()
	defer c.mu.Unlock()
	state := c.state(space)
	state.begun, state.writing = state.begun+1, state.writing+1
	if len(commit.Append)+len(commit.Remove) > 0 {
		state.logs = nil
	}
	for key := range commit.Put {
		c.drop(space, key)
	}
}

// publish ends a batch of commits, given their spaces and the documents that they left in the file.
func (c *cache) publish(spaces []string, written map[address]desk.Doc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, space := range spaces {
		c.state(space).writing--
	}
	for at, doc := range written {
		c.keep(at.space, doc)
	}
}
