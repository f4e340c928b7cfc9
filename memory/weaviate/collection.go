package weaviate

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/weaviate/weaviate-go-client/v5/weaviate/misc"
	"github.com/weaviate/weaviate-go-client/v5/weaviate/schema"
	"github.com/weaviate/weaviate/entities/models"

	"minds/memory"
)

const (
	format = 1
	// The collection's description carries the format.
	description = "minds memory, format %d"
	// Earlier servers cannot add a named vector to a collection.
	oldestMinorVersion = 31
	// A new collection and a hybrid query must each name a vector, with or without an embedder.
	emptyVector = "empty"
)

// collection is the server's definition, with every field that it has, so that
// sending it back changes nothing by accident.
type collection map[string]any

func (c collection) vectors() map[string]any {
	vectors, _ := c["vectorConfig"].(map[string]any)
	return vectors
}

func (c collection) has(vector string) bool { return c.vectors()[vector] != nil }

func vectorConfig(index string) models.VectorConfig {
	return models.VectorConfig{Vectorizer: map[string]any{"none": struct{}{}}, VectorIndexType: index}
}

func (s *Store) definition() *models.Class {
	property := func(name, dataType, tokenization string, filterable, searchable bool) *models.Property {
		return &models.Property{
			Name: name, DataType: []string{dataType}, Tokenization: tokenization,
			IndexFilterable: &filterable, IndexSearchable: &searchable, IndexRangeFilters: new(dataType == "date"),
		}
	}
	return &models.Class{
		Class:              s.class,
		Description:        fmt.Sprintf(description, format),
		MultiTenancyConfig: &models.MultiTenancyConfig{Enabled: true, AutoTenantCreation: true, AutoTenantActivation: true},
		InvertedIndexConfig: &models.InvertedIndexConfig{
			Bm25:      &models.BM25Config{K1: memory.BM25K1, B: memory.BM25B},
			Stopwords: &models.StopwordConfig{Preset: "none"},
		},
		VectorConfig: map[string]models.VectorConfig{emptyVector: vectorConfig("flat")},
		Properties: []*models.Property{
			property(recordProperty, "text", "field", false, false),
			property(termsProperty, "text", "whitespace", false, true),
			property(tagsProperty, "text[]", "field", true, false),
			property(timeProperty, "date", "", true, false),
			property(orderProperty, "text", "field", true, false),
		},
	}
}

// Check reports what would keep the store from working, and changes nothing.
func (s *Store) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return s.call(ctx, func() error {
		meta, err := misc.New(s.server, nil).MetaGetter().Do(ctx)
		if err != nil {
			return err
		}
		var major, minor int
		if _, err := fmt.Sscanf(meta.Version, "%d.%d", &major, &minor); err != nil || major == 1 && minor < oldestMinorVersion {
			return fmt.Errorf("its version is %q, and 1.%d or later is needed", meta.Version, oldestMinorVersion)
		}
		if _, err := s.readCollection(ctx); !hasStatus(err, http.StatusNotFound) {
			return err
		}
		return nil
	})
}

func (s *Store) readCollection(ctx context.Context) (collection, error) {
	var c collection
	if err := s.request(ctx, http.MethodGet, "/schema/"+s.class, nil, &c); err != nil {
		return nil, err
	}
	var found int
	if _, err := fmt.Sscanf(fmt.Sprint(c["description"]), description, &found); err != nil {
		return nil, fmt.Errorf("the collection %s was made by something else: name another in weaviate.collection", s.class)
	}
	if found > format {
		return nil, fmt.Errorf("the collection %s has format %d, which is newer than this program's %d: upgrade minds", s.class, found, format)
	}
	s.collection.Store(&c)
	return c, nil
}

// current reads the collection afresh, and creates it if need be.
func (s *Store) current(ctx context.Context) (collection, error) {
	c, err := s.readCollection(ctx)
	if !hasStatus(err, http.StatusNotFound) {
		return c, err
	}
	// Another caller may create it first, so only its absence afterwards is a failure.
	creating := schema.New(s.server).ClassCreator().WithClass(s.definition()).Do(ctx)
	if c, err = s.readCollection(ctx); err != nil && creating != nil {
		return nil, creating
	}
	return c, err
}

// known returns the collection as last read, unless that lacks one of the vectors.
func (s *Store) known(ctx context.Context, vectors ...string) (collection, error) {
	if c := s.collection.Load(); c != nil && !slices.ContainsFunc(vectors, func(v string) bool { return !c.has(v) }) {
		return *c, nil
	}
	return s.current(ctx)
}

// addVector gives the collection an index for one embedder's vectors.
func (s *Store) addVector(ctx context.Context, name string) (collection, error) {
	s.altering.Lock()
	defer s.altering.Unlock()
	var altering error
	// The server refuses the change if another process has just made one.
	for range 3 {
		c, err := s.readCollection(ctx)
		if err != nil || c.has(name) {
			return c, err
		}
		vectors := map[string]any{name: vectorConfig("hnsw")}
		maps.Copy(vectors, c.vectors())
		c = maps.Clone(c)
		c["vectorConfig"] = vectors
		if altering = s.request(ctx, http.MethodPut, "/schema/"+s.class, c, nil); altering == nil {
			return c, nil
		}
	}
	return nil, fmt.Errorf("add an index for the embedder's vectors: %w", explain(altering))
}
