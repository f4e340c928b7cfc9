package config

// Weaviate is one section of minds.yaml.
type Weaviate struct{}
