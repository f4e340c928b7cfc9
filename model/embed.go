package model

import "context"

// Purpose tells an embedder which side of a search a text is on.
type Purpose int

// The two sides of a search.
const (
	Passage Purpose = iota
	Query
)

// Embedder turns text into vectors. It is safe for concurrent use.
type Embedder interface {
	// Name identifies the vector space. Vectors of different names are never compared.
	Name() string
	// Embed returns one unit vector per text. Long texts are truncated.
	Embed(ctx context.Context, purpose Purpose, texts []string) ([][]float32, error)
}
