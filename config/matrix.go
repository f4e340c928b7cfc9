package config

// Matrix is one section of minds.yaml.
type Matrix struct{}
