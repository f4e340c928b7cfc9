package main

import (
	"encoding/json"
	"os"

	"minds/config"
	"minds/persona"
)

type schemaCmd struct {
	File string `arg:"" optional:"" default:"minds" enum:"minds,persona" help:"Which file to describe: minds (the default) or persona."`
}

func (c schemaCmd) Run() error {
	schema := config.Schema[config.Config](config.FileName)
	if c.File == "persona" {
		schema = config.Schema[persona.Persona](persona.FileName)
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(schema)
}
