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

// Mind is how the host runs a Mind, as distinct from who the Mind is.
type Mind struct {
	Model       string   `json:"model,omitempty" jsonschema:"The entry of models that it speaks through."`
	Timezone    string   `json:"timezone,omitempty" jsonschema:"An IANA zone such as Europe/Berlin. The default is the machine's."`
	QuietHours  string   `json:"quiet_hours,omitempty" jsonschema:"When it does not speak unasked. The default is 22:00-08:00."`
	DailyTokens int      `json:"daily_tokens,omitempty" positive:"yes" jsonschema:"Its own daily cap, in place of budget.mind."`
	Thinking    string   `json:"thinking,omitempty" jsonschema:"off (the default), native for the model's own reasoning, or tool for a private think tool."`
	Tools       []string `json:"tools,omitempty" jsonschema:"Its tools: memory, history, an entry of tools, or one tool of an entry as entry.tool."`
	ToolSteps   int      `json:"tool_steps,omitempty" positive:"yes" jsonschema:"The most rounds of tool calls in one turn. The default is 6."`
	Plan        string   `json:"plan,omitempty" jsonschema:"The id of a room. The Mind then plans each day, and acts on the plan there."`
	Sleep       Sleep    `json:"sleep,omitzero" jsonschema:"When and how its memory is maintained."`

	location *time.Location
}

// The ways in which a Mind may think before it speaks.
const (
	ThinkOff    = "off"
	ThinkNative = "native"
	ThinkTool   = "tool"
)

// Check implements Checked.
func (m *Mind) Check() error {
	var problems []error
	if m.Timezone != "" {
		var err error
		if m.location, err = time.LoadLocation(m.Timezone); err != nil {
			problems = append(problems, Invalid("timezone", "%q is not an IANA zone such as Europe/Berlin", m.Timezone))
		}
	}
	if _, _, err := parseHours(m.QuietHours); m.QuietHours != "" && err != nil {
		problems = append(problems, Invalid("quiet_hours", "%q is not a span such as 22:00-08:00", m.QuietHours))
	}
	return errors.Join(append(problems, oneOf("thinking", &m.Thinking, ThinkOff, ThinkNative, ThinkTool))...)
}

// Location is the Mind's time zone.
func (m Mind) Location() *time.Location { return cmp.Or(m.location, time.Local) }

// Quiet reports whether t falls in the Mind's quiet hours.
func (m Mind) Quiet(t time.Time) bool {
	from, until, _ := parseHours(cmp.Or(m.QuietHours, "22:00-08:00"))
	hour, minute, _ := t.In(m.Location()).Clock()
	const day = 24 * 60
	return (hour*60+minute-from+day)%day < (until-from+day)%day
}

// parseHours returns minutes since midnight.
func parseHours(span string) (from, until int, err error) {
	first, second, _ := strings.Cut(strings.ReplaceAll(span, " ", ""), "-")
	a, errA := time.Parse("15:04", first)
	b, errB := time.Parse("15:04", second)
	return a.Hour()*60 + a.Minute(), b.Hour()*60 + b.Minute(), errors.Join(errA, errB)
}

// Mind returns a Mind's settings: its own where it has them, else the defaults.
func (c *Config) Mind(id string) Mind {
	m, d := c.Minds[id], c.Defaults
	m.Model = cmp.Or(m.Model, d.Model)
	m.Timezone, m.location = cmp.Or(m.Timezone, d.Timezone), cmp.Or(m.location, d.location)
	m.QuietHours = cmp.Or(m.QuietHours, d.QuietHours)
	m.DailyTokens = cmp.Or(m.DailyTokens, d.DailyTokens, c.Budget.Mind)
	m.Thinking = cmp.Or(m.Thinking, d.Thinking, ThinkOff)
	m.ToolSteps = cmp.Or(m.ToolSteps, d.ToolSteps, 6)
	m.Plan = cmp.Or(m.Plan, d.Plan)
	m.Sleep = m.Sleep.over(d.Sleep, m.Model)
	if m.Tools == nil {
		m.Tools = d.Tools
	}
	return m
}

// Room is how Minds behave in one room.
type Room struct {
	Mode       string    `json:"mode,omitempty" jsonschema:"addressed, conversational (the default), lively or listen."`
	Initiative bool      `json:"initiative,omitempty" jsonschema:"Whether a Mind may open a conversation after a quiet spell."`
	Tools      *[]string `json:"tools,omitempty" jsonschema:"If set, only these of a Mind's tools work here."`
	ToolSteps  int       `json:"tool_steps,omitempty" positive:"yes" jsonschema:"If set, lowers a Mind's tool_steps here."`
}

// RoomModes are the values of Room.Mode.
var RoomModes = []string{"addressed", "conversational", "lively", "listen"}

// Check implements Checked.
func (r *Room) Check() error { return oneOf("mode", &r.Mode, RoomModes...) }

// Budget caps the tokens used in a day. A cached token counts as a tenth.
type Budget struct {
	Host   int `json:"host,omitempty" positive:"yes" jsonschema:"For all Minds together. The default is 50 million."`
	Mind   int `json:"mind,omitempty" positive:"yes" jsonschema:"For each Mind. The default is 10 million."`
	Person int `json:"person,omitempty" positive:"yes" jsonschema:"For answering one person. The default is 2 million."`
}

// Check implements Checked.
func (b *Budget) Check() error {
	b.Host, b.Mind, b.Person = cmp.Or(b.Host, 50_000_000), cmp.Or(b.Mind, 10_000_000), cmp.Or(b.Person, 2_000_000)
	return nil
}

// checkReferences looks at the settings that name other settings, people and rooms.
func (c *Config) checkReferences() error {
	problems := []error{c.checkMind("defaults", c.Defaults)}
	for _, id := range slices.Sorted(maps.Keys(c.Minds)) {
		problems = append(problems, c.checkMind("minds."+id, c.Minds[id]))
	}
	for _, id := range slices.Sorted(maps.Keys(c.Rooms)) {
		problems = append(problems, networkID("rooms."+id, id))
		if tools := c.Rooms[id].Tools; tools != nil {
			problems = append(problems, c.checkTools("rooms."+id, *tools))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Circles)) {
		for i, id := range c.Circles[name] {
			if id != "local" {
				problems = append(problems, networkID(fmt.Sprintf("circles.%s.%d", name, i), id))
			}
		}
	}
	for i, id := range c.Operators {
		problems = append(problems, networkID(fmt.Sprintf("operators.%d", i), id))
	}
	for _, id := range slices.Sorted(maps.Keys(c.Trust)) {
		if problems = append(problems, networkID("trust."+id, id)); c.Trust[id] < 0 || c.Trust[id] > 1 {
			problems = append(problems, Invalid("trust."+id, "%v is not between 0 and 1", c.Trust[id]))
		}
	}
	return errors.Join(problems...)
}

func (c *Config) checkMind(path string, m Mind) error {
	problems := []error{c.checkTools(path, m.Tools), c.checkModel(path+".model", m.Model), c.checkModel(path+".sleep.model", m.Sleep.Model)}
	if m.Plan != "" {
		problems = append(problems, networkID(path+".plan", m.Plan))
	}
	return errors.Join(problems...)
}

func (c *Config) checkModel(path, name string) error {
	if _, ok := c.Models[name]; name != "" && !ok {
		return Invalid(path, "models has no entry named %q", name)
	}
	return nil
}

func networkID(path, id string) error {
	if network, rest, _ := strings.Cut(id, ":"); rest == "" || !slices.Contains([]string{"matrix", "discord", "local", "local-dm"}, network) {
		return Invalid(path, "%q must start with its network: matrix:, discord: or local:", id)
	}
	return nil
}

// oneOf also lowers the value's case. An empty value is accepted.
func oneOf(path string, value *string, allowed ...string) error {
	if *value = strings.ToLower(*value); *value != "" && !slices.Contains(allowed, *value) {
		return Invalid(path, "%q is not one of %s", *value, strings.Join(allowed, ", "))
	}
	return nil
}
