// Package rig gives the memory benchmarks the store and the embedder that their flags name.
package rig

import (
	"context"
	"flag"
	"fmt"
	"os"

	"minds/config"
	"minds/memory"
	"minds/memory/embedded"
	"minds/memory/weaviate"
	"minds/model"
	"minds/model/local"
	"minds/model/openai"
	"minds/test/servers"
)

var (
	storeName    = flag.String("store", "embedded", "embedded, or weaviate, which is started for the run")
	embedderName = flag.String("embedder", config.DefaultEmbedder, "a model's name or folder, or none")
	embedderURL  = flag.String("embedder-url", "", "an OpenAI-compatible endpoint to embed with, whose key is in OPENAI_API_KEY")
	cacheDir     = flag.String("cache", "", "a folder in which to keep vectors between runs")
)

// Place is somewhere empty to keep records.
type Place struct {
	// Open may be called again after the store is closed, and finds the same records.
	Open   func() (memory.Store, error)
	Remove func()
}

// NewPlace prepares the kind of store that -store names.
func NewPlace() (Place, error) {
	switch *storeName {
	case "embedded":
		dir, err := os.MkdirTemp("", "minds-bench")
		return Place{func() (memory.Store, error) { return embedded.Open(dir) }, func() { _ = os.RemoveAll(dir) }}, err
	case "weaviate":
		server, err := servers.LaunchWeaviate()
		if err != nil {
			return Place{}, err
		}
		settings := server.Config()
		return Place{func() (memory.Store, error) { return weaviate.Open(settings) }, server.Close}, nil
	}
	return Place{}, fmt.Errorf("-store is embedded or weaviate, not %q", *storeName)
}

// Embedder returns the one that -embedder names, behind a cache, or nil for none.
func Embedder(ctx context.Context) (*Cache, error) {
	var embedder model.Embedder
	switch {
	case *embedderName == config.EmbedNothing:
		return nil, nil
	case *embedderURL != "":
		embedder = openai.NewEmbedder(*embedderURL, *embedderName, config.Secret(os.Getenv("OPENAI_API_KEY")))
	default:
		inProcess := local.NewEmbedder(*embedderName)
		if err := inProcess.Prepare(ctx, os.Stderr); err != nil {
			return nil, err
		}
		embedder = inProcess
	}
	return NewCache(embedder, *cacheDir)
}
