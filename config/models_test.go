package config

import (
	"errors"
	"testing"
)

func TestModelDefaults(t *testing.T) {
	for _, c := range []struct {
		given   Model
		url     string
		context int
	}{
		{Model{}, "https://api.openai.com/v1", 32768},
		{Model{Provider: "Anthropic"}, "https://api.anthropic.com", 32768},
		{Model{URL: "http://localhost:11434/"}, "http://localhost:11434/v1", 4096},
		{Model{URL: "http://[::1]:8080/v1/chat/completions"}, "http://[::1]:8080/v1", 8192},
		{Model{URL: "http://llama:8080/v1", Context: 2048}, "http://llama:8080/v1", 2048},
	} {
		m := c.given
		m.Model = "m"
		if err := m.Check(); err != nil || m.URL != c.url || m.Context != c.context {
			t.Errorf("%+v became %+v, %v", c.given, m, err)
		}
	}
}

func TestModelErrorsNameTheField(t *testing.T) {
	for field, m := range map[string]Model{
		"model":           {},
		"provider":        {Model: "m", Provider: "ollama"},
		"url":             {Model: "m", URL: "localhost:11434"},
		"key":             {Model: "m", Key: "two\nlines"},
		"context":         {Model: "m", Context: 8},
		"timeout_seconds": {Model: "m", TimeoutSeconds: -1},
		"prices":          {Model: "m", Prices: ModelPrices{Output: -1}},
	} {
		if blamed, ok := errors.AsType[*FieldError](m.Check()); !ok || blamed.Path != field {
			t.Errorf("%s: got %v", field, blamed)
		}
	}
}
