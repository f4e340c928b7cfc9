// Package config reads minds.yaml: typed, defaulted and validated, with the
// file and line in each error.
package config

import (
	"errors"
	"fmt"
)

// Config is minds.yaml.
type Config struct {
	Models     map[string]Model `json:"models,omitempty" jsonschema:"Chat models by name. Minds use the one named default unless told otherwise."`
	Embeddings Embeddings       `json:"embeddings,omitzero" jsonschema:"How memories are turned into vectors. In process by default."`
	Console    Console          `json:"console,omitzero" jsonschema:"The web console and HTTP API."`
	Redis      *Redis           `json:"redis,omitempty" jsonschema:"Keeps the desk in Redis instead of SQLite."`
	Weaviate   *Weaviate        `json:"weaviate,omitempty" jsonschema:"Keeps memories in Weaviate instead of SQLite."`
	Matrix     []Matrix         `json:"matrix,omitempty" jsonschema:"Matrix connections, one for each homeserver."`
	Discord    []Discord        `json:"discord,omitempty" jsonschema:"Discord connections."`

	Defaults  Mind                `json:"defaults,omitzero" jsonschema:"Settings for every Mind."`
	Minds     map[string]Mind     `json:"minds,omitempty" jsonschema:"Settings for single Minds, by the name of their persona folder."`
	Rooms     map[string]Room     `json:"rooms,omitempty" jsonschema:"Settings for single rooms, by id."`
	Circles   map[string][]string `json:"circles,omitempty" jsonschema:"Named sets of rooms and communities that share memory."`
	Operators []string            `json:"operators,omitempty" jsonschema:"Ids of the people who may pause Minds and change rooms from chat."`
	Trust     map[string]float64  `json:"trust,omitempty" jsonschema:"How far to trust particular people, by id, from 0 to 1, in place of what they have earned."`
	Budget    Budget              `json:"budget,omitzero" jsonschema:"Daily caps on tokens."`

	Tools map[string]ToolServer `json:"tools,omitempty" jsonschema:"MCP servers by name. A Mind has only those that its own tools setting lists."`

	// Unset lists the optional settings that Load left empty for want of a variable.
	Unset []Unset `json:"-"`
}

// Console is where the web console and HTTP API listen.
type Console struct {
	Listen string `json:"listen,omitempty" jsonschema:"Address and port. The default is 127.0.0.1:8737."`
	Token  Secret `json:"token,omitempty" jsonschema:"The bearer token. One is generated if this is empty."`
}

// Secret is a key, token or password, which prints as a mask.
type Secret string

func (Secret) String() string { return "[secret]" }

// Check implements Checked.
func (c *Config) Check() error { return errors.Join(c.checkConnectionNames(), c.checkReferences()) }

// checkConnectionNames keeps two connections from sharing their stored cursors and keys.
func (c *Config) checkConnectionNames() error {
	var problems []error
	taken := map[string]bool{"local": true}
	claim := func(section string, i int, name string) {
		if taken[name] {
			problems = append(problems, Invalid(fmt.Sprintf("%s.%d", section, i), "another connection is named %q: give this one a name of its own", name))
		}
		taken[name] = true
	}
	for i, m := range c.Matrix {
		claim("matrix", i, m.Name)
	}
	for i, d := range c.Discord {
		claim("discord", i, d.Name)
		if len(c.Discord) > 1 && len(d.Minds) == 0 {
			problems = append(problems, Invalid(fmt.Sprintf("discord.%d", i), "with several bots, each must list its minds"))
		}
	}
	return errors.Join(problems...)
}
