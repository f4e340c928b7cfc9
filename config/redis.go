package config

// Redis is one section of minds.yaml.
type Redis struct{}
