package config

// Embeddings is one section of minds.yaml.
type Embeddings struct{}
