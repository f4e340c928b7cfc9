// Package starter finds a chat model for someone who has configured none.
package starter

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"minds/config"
	"minds/model/providers"
)

const (
	checkTimeout = 30 * time.Second
	howToChange  = "name it under `models:` in minds.yaml (see docs/models.md)"
)

// Found is a model that is ready to answer.
type Found struct {
	// Model has been checked.
	Model config.Model
	// Note tells the user what was chosen, and how to use a stronger model.
	Note string
	// Stop ends the server, if one was started. It may be called more than once.
	Stop func()
}

// Find takes the first of: a provider's key in the environment that works, a
// running Ollama that has a chat model, and a small open model on a server of
// our own. The last is installed in the user's cache, once. ctx bounds the
// search, and not the server's life. Downloads and skipped choices are reported to progress.
func Find(ctx context.Context, progress io.Writer) (Found, error) {
	if found, ok := fromEnvironment(ctx, progress); ok {
		return found, nil
	}
	if found, ok := fromOllama(ctx, progress); ok {
		return found, nil
	}
	found, err := Serve(ctx, progress, preferred...)
	if err != nil {
		return Found{}, fmt.Errorf("set up a local model: %w; to use another, %s", err, howToChange)
	}
	return found, nil
}

// hosted lists the providers in order of preference. A key goes with its
// address variable, if that is set, as it does for the provider's own tools.
var hosted = []struct {
	keyVariable, urlVariable string
	model                    config.Model
}{
	{"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", config.Model{Provider: config.Anthropic, Model: "claude-sonnet-5-5", Vision: true}},
	{"OPENAI_API_KEY", "OPENAI_BASE_URL", config.Model{Model: "gpt-5.4-mini", Vision: true}},
	{"GEMINI_API_KEY", "", config.Model{URL: "https://generativelanguage.googleapis.com/v1beta/openai", Model: "gemini-flash-latest", Vision: true}},
	{"OPENROUTER_API_KEY", "", config.Model{URL: "https://openrouter.ai/api/v1", Model: "openai/gpt-5.4-mini", Vision: true}},
	{"DEEPSEEK_API_KEY", "", config.Model{URL: "https://api.deepseek.com", Model: "deepseek-flash"}},
}

func fromEnvironment(ctx context.Context, progress io.Writer) (Found, bool) {
	for _, provider := range hosted {
		settings := provider.model
		settings.Key = config.Secret(os.Getenv(provider.keyVariable))
		settings.URL = cmp.Or(os.Getenv(provider.urlVariable), settings.URL)
		if settings.Key == "" {
			continue
		}
		if err := try(ctx, &settings, checkTimeout); err != nil {
			fmt.Fprintf(progress, "Not using %s: %v\n", provider.keyVariable, err)
			continue
		}
		return Found{Model: settings, Stop: func() {}, Note: fmt.Sprintf(
			"Using %s at %s, billed to your %s. To use another model, %s.",
			settings.Model, settings.Address().Host, provider.keyVariable, howToChange,
		)}, true
	}
	return Found{}, false
}

func try(ctx context.Context, settings *config.Model, patience time.Duration) error {
	if err := settings.Check(); err != nil {
		return err
	}
	clients, err := providers.Open(map[string]config.Model{"default": *settings})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return clients["default"].Check(ctx)
}
