// Package fanout hands a desk's signals to the listeners in this process.
package fanout

import (
	"context"
	"sync"

	"minds/desk"
)

// backlog is how far a listener may fall behind before it misses signals.
const backlog = 4096

// Hub is a set of listeners. The zero Hub is ready to use.
type Hub struct {
	mu sync.Mutex
	// listeners maps each channel to the function that stops watching its context.
	listeners map[chan desk.Signal]func() bool
	closed    bool
}

// Listen returns a channel that is closed when ctx ends or the hub closes.
func (h *Hub) Listen(ctx context.Context) <-chan desk.Signal {
	h.mu.Lock()
	defer h.mu.Unlock()
	listener := make(chan desk.Signal, backlog)
	if h.closed {
		close(listener)
		return listener
	}
	if h.listeners == nil {
		h.listeners = map[chan desk.Signal]func() bool{}
	}
	h.listeners[listener] = context.AfterFunc(ctx, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.drop(listener)
	})
	return listener
}

// Send never blocks: a listener whose backlog is full misses the signal.
func (h *Hub) Send(signal desk.Signal) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for listener := range h.listeners {
		select {
		case listener <- signal:
		default:
		}
	}
}

// Close ends every listener.
func (h *Hub) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	for listener := range h.listeners {
		h.drop(listener)
	}
}

func (h *Hub) drop(listener chan desk.Signal) {
	if unwatch, listening := h.listeners[listener]; listening {
		unwatch()
		delete(h.listeners, listener)
		close(listener)
	}
}
