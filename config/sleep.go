package config

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Sleep is when and how a Mind's memory is maintained.
type Sleep struct {
	Schedule string        `json:"schedule,omitempty" jsonschema:"A cron line in the Mind's time zone, or off. The default is 0 4 * * *, nightly at 04:00."`
	Depth    string        `json:"depth,omitempty" jsonschema:"light (the default) still answers during a pass, and deep holds messages until it ends."`
	Model    string        `json:"model,omitempty" jsonschema:"The entry of models for passes and summaries. The default is the one that the Mind speaks through."`
	Tokens   int           `json:"tokens,omitempty" positive:"yes" jsonschema:"The most that one pass may use. The default is 200000."`
	Cooldown time.Duration `json:"cooldown,omitempty" positive:"yes" jsonschema:"The least time from one pass to a scheduled one. The default is 30m."`
}

// The depths of sleep.
const (
	SleepLight = "light"
	SleepDeep  = "deep"
)

const (
	unscheduled    = "off"
	minSleepTokens = 5000
)

// Check implements Checked.
func (s *Sleep) Check() error {
	problems := []error{oneOf("depth", &s.Depth, SleepLight, SleepDeep)}
	s.Schedule = strings.ToLower(strings.TrimSpace(s.Schedule))
	if s.Schedule != "" && s.Schedule != unscheduled {
		if _, err := s.next(time.Now().UTC()); err != nil {
			problems = append(problems, Invalid("schedule", "%q is not off or a cron line such as \"0 4 * * *\": %v", s.Schedule, err))
		}
	}
	if s.Tokens != 0 && s.Tokens < minSleepTokens {
		problems = append(problems, Invalid("tokens", "%d is too few for one call; give at least %d", s.Tokens, minSleepTokens))
	}
	return errors.Join(problems...)
}

// Next is the first scheduled time after t, on t's own clock, unless there is no schedule.
func (s Sleep) Next(t time.Time) (next time.Time, scheduled bool) {
	next, err := s.next(t)
	return next, err == nil
}

func (s Sleep) next(t time.Time) (time.Time, error) {
	if strings.Contains(s.Schedule, "=") {
		return time.Time{}, errors.New("the zone comes from the timezone setting")
	}
	schedule, err := cron.ParseStandard(s.Schedule)
	if err != nil {
		return time.Time{}, err
	}
	if next := schedule.Next(t); !next.IsZero() {
		return next, nil
	}
	return time.Time{}, errors.New("that date never comes")
}

// over fills what s leaves out from the defaults.
func (s Sleep) over(d Sleep, model string) Sleep {
	return Sleep{
		Schedule: cmp.Or(s.Schedule, d.Schedule, "0 4 * * *"),
		Depth:    cmp.Or(s.Depth, d.Depth, SleepLight),
		Model:    cmp.Or(s.Model, d.Model, model),
		Tokens:   cmp.Or(s.Tokens, d.Tokens, 200_000),
		Cooldown: cmp.Or(s.Cooldown, d.Cooldown, 30*time.Minute),
	}
}
