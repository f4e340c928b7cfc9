package rig

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"minds/memory"
	"minds/model"
)

// Cache is an embedder that computes each vector once.
type Cache struct {
	model.Embedder
	path    string
	mu      sync.Mutex
	vectors map[string][]float32
}

// NewCache reads what an earlier run saved in dir. With no dir, nothing is saved.
func NewCache(embedder model.Embedder, dir string) (*Cache, error) {
	c := &Cache{Embedder: embedder, vectors: map[string][]float32{}}
	if dir == "" {
		return c, nil
	}
	c.path = filepath.Join(dir, memory.NewID(embedder.Name())+".gob")
	file, err := os.Open(c.path)
	if errors.Is(err, os.ErrNotExist) {
		return c, os.MkdirAll(dir, 0o700)
	} else if err != nil {
		return nil, err
	}
	return c, errors.Join(gob.NewDecoder(file).Decode(&c.vectors), file.Close())
}

// Embed implements model.Embedder.
func (c *Cache) Embed(ctx context.Context, purpose model.Purpose, texts []string) ([][]float32, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := func(text string) string { return fmt.Sprint(purpose, " ", text) }
	missing := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return c.vectors[key(text)] != nil })
	for batch := range slices.Chunk(missing, 64) {
		// Recall's patience is not what is being measured, so its deadline is dropped.
		vectors, err := c.Embedder.Embed(context.WithoutCancel(ctx), purpose, batch)
		if err != nil {
			return nil, err
		}
		for i, text := range batch {
			c.vectors[key(text)] = vectors[i]
		}
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = c.vectors[key(text)]
	}
	return vectors, nil
}

// Save writes the vectors for the next run.
func (c *Cache) Save() error {
	if c.path == "" {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	file, err := os.Create(c.path)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(c.vectors), file.Close())
}
