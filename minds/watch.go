package minds

import (
	"context"
	"slices"
	"strings"
	"sync"

	"minds/bridges"
	"minds/desk"
)

// Preview is the speech so far of a reply that is still being written. The
// committed reply replaces it, and may differ.
type Preview struct {
	// ID is the one that the reply will have.
	ID   string `json:"id"`
	Mind string `json:"mind"`
	Name string `json:"name"`
	Text string `json:"text"`
	// Waiting, if set in place of Text, says why the turn is held up.
	Waiting string `json:"waiting,omitempty"`
}

// Event is one thing that a watcher of a local room sees. One field is set.
type Event struct {
	Preview *Preview `json:"preview,omitempty"`
	Said    *Said    `json:"said,omitempty"`
}

// Watch calls ready once it is listening, and then see with what the Minds are
// writing and have said in a room, until ctx ends. A slow watcher misses events.
// Previews come only from turns that run in this process.
func (h *Host) Watch(ctx context.Context, room bridges.Room, ready func(), see func(Event)) {
	events := make(chan Event, 256)
	offer := func(e Event) {
		select {
		case events <- e:
		default:
		}
	}
	defer h.watchers.add(watcher{
		minds: room.Minds, conversation: room.ID,
		preview: func(p Preview) { offer(Event{Preview: &p}) },
		signal: func(s desk.Signal) {
			if id, conversation, _ := strings.Cut(s.Data, " "); s.Topic == topicSaid && conversation == room.ID {
				mind, _ := desk.MindOf(s.Space)
				offer(Event{Said: &Said{ID: id, Mind: mind}})
			}
		},
	}).leave()
	for _, id := range room.Minds {
		h.roles.want(desk.MindSpace(id))
	}
	for ready(); ; {
		select {
		case <-ctx.Done():
			return
		case e := <-events:
			if e.Said == nil {
				see(e)
			} else if said, found, _ := h.said(ctx, e.Said.Mind, room.ID, e.Said.ID); found {
				see(Event{Said: &said})
			}
		}
	}
}

// Transcript returns the recent speech of a local room, as its first Mind heard it.
func (h *Host) Transcript(ctx context.Context, room bridges.Room) ([]Said, error) {
	lines := []Said{}
	if len(room.Minds) == 0 {
		return lines, nil
	}
	c, err := LoadConversation(ctx, h.Space(room.Minds[0]), room.ID)
	for _, l := range c.Lines {
		if l.Kind == Speech {
			lines = append(lines, Said{ID: l.ID, Mind: l.From.Mind, Name: l.From.Name, Text: l.Text, Time: l.Time})
		}
	}
	return lines, err
}

// watchers are those in this process who wait on some Minds.
type watchers struct {
	mu      sync.RWMutex
	bySpace map[string][]*watcher
}

// watcher's functions must not block.
type watcher struct {
	minds        []string
	conversation string
	signal       func(desk.Signal)
	preview      func(Preview)
	leave        func()
}

func (ws *watchers) add(w watcher) *watcher {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.bySpace == nil {
		ws.bySpace = map[string][]*watcher{}
	}
	for _, mind := range w.minds {
		ws.bySpace[desk.MindSpace(mind)] = append(ws.bySpace[desk.MindSpace(mind)], &w)
	}
	w.leave = func() {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		for _, mind := range w.minds {
			space := desk.MindSpace(mind)
			ws.bySpace[space] = slices.DeleteFunc(ws.bySpace[space], func(other *watcher) bool { return other == &w })
		}
	}
	return &w
}

func (ws *watchers) signal(s desk.Signal) {
	ws.mu.RLock()
	defer ws.mu.RUnlock()
	for _, w := range ws.bySpace[s.Space] {
		w.signal(s)
	}
}

// previewers returns those who want a Mind's previews in a conversation.
func (ws *watchers) previewers(mind, conversation string) []func(Preview) {
	ws.mu.RLock()
	defer ws.mu.RUnlock()
	var found []func(Preview)
	for _, w := range ws.bySpace[desk.MindSpace(mind)] {
		if w.preview != nil && w.conversation == conversation {
			found = append(found, w.preview)
		}
	}
	return found
}
