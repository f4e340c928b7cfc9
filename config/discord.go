package config

// Discord is one section of minds.yaml.
type Discord struct{}
