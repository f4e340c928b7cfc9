package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"minds/backup"
	"minds/bridges"
	"minds/bridges/discord"
	"minds/bridges/local"
	"minds/bridges/matrix"
	"minds/config"
	"minds/desk"
	"minds/desk/redis"
	"minds/desk/sqlite"
	"minds/maintenance"
	"minds/memory"
	"minds/memory/embedded"
	"minds/memory/weaviate"
	"minds/minds"
	"minds/minds/tools"
	"minds/model"
	inprocess "minds/model/local"
	"minds/model/openai"
	"minds/model/providers"
	"minds/persona"
)

func (h home) data(name string) string { return filepath.Join(string(h), "data", name) }

// stores are the two seams, each embedded or scaled out.
type stores struct {
	desk   desk.Store
	memory memory.Store
}

// scaledOut reports whether nothing is kept in the home's own files, so that any number of processes can serve.
func scaledOut(settings *config.Config) bool {
	return settings.Redis != nil && settings.Weaviate != nil
}

func (h home) openStores(ctx context.Context, settings *config.Config) (s stores, err error) {
	if settings.Redis != nil {
		s.desk, err = redis.Open(ctx, *settings.Redis)
	} else {
		s.desk, err = sqlite.Open(h.data("desk.db"))
	}
	if err != nil {
		return s, fmt.Errorf("open the desk: %w", err)
	}
	if settings.Weaviate != nil {
		s.memory, err = weaviate.Open(*settings.Weaviate)
	} else {
		s.memory, err = embedded.Open(h.data("memory"))
	}
	if err != nil {
		return s, errors.Join(fmt.Errorf("open the memory store: %w", err), s.desk.Close())
	}
	return s, nil
}

func (s stores) Close() error { return errors.Join(s.memory.Close(), s.desk.Close()) }

// newEmbedder returns nil when recall is to be by keyword only.
func (h home) newEmbedder(settings config.Embeddings) model.Embedder {
	switch settings.Provider {
	case config.EmbedNothing:
		return nil
	case config.EmbedOpenAI:
		return openai.NewEmbedder(settings.URL, settings.Model, settings.Key)
	}
	return inprocess.NewEmbedder(settings.LocalModel(string(h)))
}

// prepare downloads an in-process embedder's model unless it is there.
func prepare(ctx context.Context, embedder model.Embedder) error {
	if e, ok := embedder.(*inprocess.Embedder); ok {
		return e.Prepare(ctx, os.Stderr)
	}
	return nil
}

// networks returns a bridge for each configured connection, by name.
func networks(settings *config.Config) map[string]bridges.Bridge {
	all := map[string]bridges.Bridge{}
	for _, c := range settings.Matrix {
		all[c.Name] = matrix.New(c)
	}
	for _, c := range settings.Discord {
		all[c.Name] = discord.New(c)
	}
	return all
}

// assembly is a host with everything that it was made of.
type assembly struct {
	host   *minds.Host
	home   home
	stores stores
	// starting keeps a restore from beginning before the host has taken leases of its own.
	starting desk.Lease
}

// assemble makes a host. A passing one lives for one command, and joins no network.
func (h home) assemble(ctx context.Context, settings *config.Config, passing bool) (*assembly, error) {
	models, err := providers.Open(settings.Models)
	if err != nil {
		return nil, err
	}
	s, err := h.openStores(ctx, settings)
	if err != nil {
		return nil, err
	}
	// If another process that is starting holds the lease, that serves as well.
	starting, _ := s.desk.Acquire(ctx, desk.HostSpace, "starting", rand.Text(), 5*time.Second)
	err = backup.CheckWhole(ctx, s.desk)
	if err == nil && settings.Redis != nil && settings.Weaviate == nil {
		err = h.claimDesk(ctx, s.desk)
	}
	if err != nil {
		return nil, errors.Join(err, s.desk.Release(ctx, desk.HostSpace, starting), s.Close())
	}
	connections := networks(settings)
	connections[local.Connection] = &local.Bridge{}
	live := &liveConfig{home: h, current: settings}
	live.changed()
	personas := persona.NewLibrary(string(h))
	if !passing {
		personas.KeepIn(h.data("personas"))
	}
	host := minds.New(minds.Options{
		Config:   live.get,
		Personas: personas,
		Desk:     s.desk,
		Memory:   &memory.Memory{Store: s.memory, Embedder: h.newEmbedder(settings.Embeddings)},
		Models:   models,
		Bridges:  connections,
		Tools:    tools.NewBox(settings.Tools, string(h)),
		Shared:   settings.Redis != nil,
		Passing:  passing,
	})
	host.Sleep = maintenance.New(host)
	return &assembly{host: host, home: h, stores: s, starting: starting}, nil
}

// Close is called once the host has stopped running.
func (a *assembly) Close() error {
	_ = a.stores.desk.Release(context.Background(), desk.HostSpace, a.starting)
	a.host.Tools.Close()
	if embedder, ok := a.host.Memory.Embedder.(io.Closer); ok {
		_ = embedder.Close()
	}
	return a.stores.Close()
}

// liveConfig follows edits to the parts of minds.yaml that need no restart.
type liveConfig struct {
	home home

	mu      sync.Mutex
	current *config.Config
	looked  time.Time
	file    os.FileInfo
}

func (l *liveConfig) get() *config.Config {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.looked) < time.Second || !l.changed() {
		return l.current
	}
	edited, err := config.Load(string(l.home))
	if err != nil {
		slog.Warn("minds.yaml has a mistake, so the last good settings stay in force", "cause", err)
		return l.current
	}
	next := *l.current
	next.Defaults, next.Minds, next.Rooms, next.Circles = edited.Defaults, edited.Minds, edited.Rooms, edited.Circles
	next.Operators, next.Trust, next.Budget = edited.Operators, edited.Trust, edited.Budget
	next.Tools = edited.Tools
	l.current = &next
	slog.Info("read minds.yaml again; models, stores, connections, tool servers and the console change at the next start")
	return l.current
}

func (l *liveConfig) changed() bool {
	file, err := os.Stat(filepath.Join(string(l.home), config.FileName))
	if l.looked = time.Now(); err != nil {
		return false
	}
	was := l.file
	l.file = file
	return was == nil || !was.ModTime().Equal(file.ModTime()) || was.Size() != file.Size()
}
