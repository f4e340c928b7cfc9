package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// The built-in tools, as a Mind's tools setting names them.
const (
	MemoryTool  = "memory"
	HistoryTool = "history"
)

// ToolServer is one MCP server.
type ToolServer struct {
	Command []string          `json:"command,omitempty" jsonschema:"The program and its arguments, for a server on standard input and output."`
	Env     map[string]Secret `json:"env,omitempty" jsonschema:"Variables for the program, which otherwise gets only PATH and HOME."`
	URL     string            `json:"url,omitempty" jsonschema:"The address of a server on streamable HTTP."`
	Headers map[string]Secret `json:"headers,omitempty" jsonschema:"Headers for each request to url."`

	Kinds      map[string]string `json:"kinds,omitempty" jsonschema:"Each tool's kind: free, final, slow or change. One that is not listed is a change."`
	Unattended bool              `json:"unattended,omitempty" jsonschema:"Lets its changes go ahead without the operator's approval."`
	Private    []string          `json:"private,omitempty" jsonschema:"Where it may be used besides open rooms: dm, and ids of closed rooms."`
	Timeout    time.Duration     `json:"timeout,omitempty" positive:"yes" jsonschema:"How long a slow tool or a change may take. The default is 2m."`
}

// Check implements Checked.
func (s *ToolServer) Check() error {
	var problems []error
	if (len(s.Command) == 0) == (s.URL == "") {
		problems = append(problems, Invalid("command", "give either command or url"))
	}
	s.Timeout = cmp.Or(s.Timeout, 2*time.Minute)
	for _, name := range slices.Sorted(maps.Keys(s.Kinds)) {
		kind := s.Kinds[name]
		problems = append(problems, oneOf("kinds."+name, &kind, "free", "final", "slow", "change"))
		s.Kinds[name] = kind
	}
	for i, place := range s.Private {
		if place != "dm" {
			problems = append(problems, networkID(fmt.Sprintf("private.%d", i), place))
		}
	}
	return errors.Join(problems...)
}

func (c *Config) checkTools(path string, names []string) error {
	var problems []error
	for i, name := range names {
		server, _, _ := strings.Cut(name, ".")
		if _, ok := c.Tools[server]; !ok && name != MemoryTool && name != HistoryTool {
			problems = append(problems, Invalid(fmt.Sprintf("%s.tools.%d", path, i), "%q is not memory, history or an entry of tools", name))
		}
	}
	return errors.Join(problems...)
}
