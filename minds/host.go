// Package minds is the host: it takes deliveries, decides who speaks, runs each
// Mind's turns and sends what they commit.
package minds

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"minds/bridges"
	"minds/config"
	"minds/desk"
	"minds/internal/nap"
	"minds/memory"
	"minds/minds/tools"
	"minds/model"
	"minds/persona"
)

var (
	// ErrInvalid marks a request that is wrong in itself.
	ErrInvalid = errors.New("invalid request")
	// ErrNotFound marks a request for a Mind or an item that does not exist.
	ErrNotFound = errors.New("not found")
)

// sweepInterval is how often the desk is looked over for work that no signal announced.
const sweepInterval = 3 * time.Second

// Options are the parts that a Host is made of.
type Options struct {
	// Config returns the settings as they now stand.
	Config   func() *config.Config
	Personas *persona.Library
	Desk     desk.Store
	Memory   *memory.Memory
	Models   map[string]*model.Client
	Bridges  map[string]bridges.Bridge
	Tools    *tools.Box
	// Shared says that other processes may use the same desk.
	Shared bool
	// Passing marks a host that lives for one command. It runs only the Minds
	// that it is given messages for, and yields to any serving process.
	Passing bool
	// Now is the clock that Minds live by. The default is time.Now.
	Now func() time.Time
}

// Sleep is maintenance, as far as the host needs to know it. Spaces are fenced
// by the Mind's lease, and contexts end when this process gives the Mind up.
type Sleep interface {
	// Tend is called about once a minute for each Mind, to run a pass if one is due.
	Tend(ctx context.Context, space desk.Space)
	// Summarise is called after a turn that moved lines out of a conversation's window.
	// It calls prepared before it waits for the model.
	Summarise(ctx context.Context, space desk.Space, conversation string, prepared func())
}

// Host runs this process's share of the Minds and connections.
type Host struct {
	Options
	Indexer *memory.Indexer
	// Sleep, if set before Run, maintains the Minds.
	Sleep Sleep

	id          string
	ids         atomic.Pointer[[]string]
	roles       roles
	minds       registry[*mind]
	connections registry[*connection]
	cast        registry[castMember]
	watchers    watchers
	ledger      ledger
	outages     outages

	preparing, indexing, summarising gate
	indexPace                        *rate.Limiter
}

// New makes a host, which does nothing until Run.
func New(o Options) *Host {
	if o.Now == nil {
		o.Now = time.Now
	}
	h := &Host{Options: o, id: rand.Text(), indexPace: newIndexPace()}
	h.preparing, h.indexing, h.summarising = make(gate, preparingAtOnce), make(gate, indexingAtOnce), make(gate, summarisingAtOnce)
	h.Indexer = &memory.Indexer{Memory: o.Memory, Desk: o.Desk, Erase: erase}
	h.roles = roles{host: h, changed: make(chan struct{}, 1), running: map[string]context.CancelFunc{}, asked: map[string]bool{}}
	return h
}

// Run works until ctx ends, and then finishes the turns and sends in flight.
func (h *Host) Run(ctx context.Context) {
	listening, stop := context.WithCancel(context.WithoutCancel(ctx))
	signals := h.Desk.Signals(listening)
	var group sync.WaitGroup
	group.Go(func() {
		for {
			select {
			case s := <-signals:
				h.route(s)
			case <-listening.Done():
				return
			}
		}
	})
	group.Go(func() {
		for nap.For(ctx, sweepInterval) {
			for _, m := range h.minds.all() {
				m.sweep()
			}
			for _, c := range h.connections.all() {
				c.dispatchAll()
			}
		}
	})
	h.roles.run(ctx)
	stop()
	group.Wait()
}

// route hands a signal to whatever it concerns in this process. It never blocks.
func (h *Host) route(s desk.Signal) {
	id, ok := desk.MindOf(s.Space)
	if !ok {
		return
	}
	h.watchers.signal(s)
	if name, ok := strings.CutPrefix(s.Topic, outboxPrefix); ok {
		if c := h.connections.get(name); c != nil {
			c.dispatch(id)
		}
	} else if name, ok := strings.CutPrefix(s.Topic, typingPrefix); ok {
		if c := h.connections.get(name); c != nil {
			c.showTyping(id, s.Data)
		}
	} else if m := h.minds.get(id); m != nil {
		m.wake(s.Topic)
	}
}

// drain waits for the Minds to stop.
func (h *Host) drain() {
	for len(h.minds.all()) > 0 {
		time.Sleep(time.Millisecond)
	}
}

// Space is a Mind's desk, unfenced: for reading, and for changes that any process may make.
func (h *Host) Space(mind string) desk.Space {
	return desk.Space{Store: h.Desk, Name: desk.MindSpace(mind)}
}

func (h *Host) common() desk.Space { return desk.Space{Store: h.Desk, Name: desk.HostSpace} }

// Model returns the chat model of that name, or the default for "", with its context size in tokens.
func (h *Host) Model(name string) (model.Chat, int, error) {
	name = cmp.Or(name, "default")
	chat := h.Models[name]
	if chat == nil {
		return nil, 0, fmt.Errorf("%w: minds.yaml has no model named %s (`minds try` sets one up)", model.ErrUnavailable, name)
	}
	return chat, chat.Context(), nil
}

// IDs lists the Minds. While the personas folder cannot be read, it lists those last seen.
func (h *Host) IDs() []string {
	ids, err := h.Personas.IDs()
	if err == nil {
		h.ids.Store(&ids)
	} else if last := h.ids.Load(); last != nil {
		return *last
	}
	return ids
}

// Usable lists the Minds whose persona can be read, or once could.
func (h *Host) Usable() []string {
	return slices.DeleteFunc(slices.Clone(h.IDs()), func(id string) bool {
		_, err := h.Personas.Get(id)
		return err != nil
	})
}

// Resolve finds a Mind by its id, in any letter case, or by its persona's name.
func (h *Host) Resolve(name string) (string, error) {
	if _, err := h.Personas.Get(name); !errors.Is(err, persona.ErrUnknown) {
		return name, err
	}
	ids := h.IDs()
	for _, id := range ids {
		p, err := h.Personas.Get(id)
		if strings.EqualFold(id, name) || err == nil && strings.EqualFold(p.Name, name) {
			return id, err
		}
	}
	return "", fmt.Errorf("%w: no Mind is called %q (there are: %s)", ErrNotFound, name, strings.Join(ids[:min(len(ids), 20)], ", "))
}

// registry is a map that is safe for concurrent use.
type registry[T any] struct {
	mu    sync.RWMutex
	items map[string]T
}

func (r *registry[T]) get(key string) T {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.items[key]
}

func (r *registry[T]) put(key string, item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.items == nil {
		r.items = map[string]T{}
	}
	r.items[key] = item
}

func (r *registry[T]) remove(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.items, key)
}

func (r *registry[T]) all() []T {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Collect(maps.Values(r.items))
}
