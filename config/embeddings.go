package config

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
)

// The sources of embeddings.
const (
	EmbedLocally = "local"
	EmbedOpenAI  = "openai"
	EmbedNothing = "none"
)

// DefaultEmbedder is the model that runs in process unless another is named.
const DefaultEmbedder = "intfloat/e5-small-v2"

// Embeddings says how memories are turned into vectors. The zero value means
// DefaultEmbedder, in process.
type Embeddings struct {
	Provider string `json:"provider,omitempty" jsonschema:"local (the default) runs a small model in process. openai is any compatible endpoint. none recalls by keyword only."`
	Model    string `json:"model,omitempty" jsonschema:"The model's name on Hugging Face or at the endpoint, or a folder such as ./models/mine."`
	URL      string `json:"url,omitempty" jsonschema:"The endpoint's base URL. The default is OpenAI's."`
	Key      Secret `json:"key,omitempty" jsonschema:"The endpoint's API key, if it needs one."`
}

// Check implements Checked.
func (e *Embeddings) Check() error {
	e.Provider = cmp.Or(strings.ToLower(e.Provider), EmbedLocally)
	switch e.Provider {
	case EmbedLocally:
		if e.URL != "" || e.Key != "" {
			return Invalid("provider", "must be openai when there is a url or a key")
		}
	case EmbedOpenAI:
		return e.checkEndpoint()
	case EmbedNothing:
	default:
		return Invalid("provider", "%q is not local, openai or none", e.Provider)
	}
	return nil
}

func (e *Embeddings) checkEndpoint() error {
	e.URL = cmp.Or(e.URL, "https://api.openai.com/v1")
	var missing error
	if e.Model == "" {
		missing = Invalid("model", "is needed for an endpoint, such as text-embedding-3-small")
	}
	return errors.Join(missing, checkServiceURL("url", e.URL, "http://127.0.0.1:11434/v1"))
}

// LocalModel is the in-process model: a name on the hub, or the absolute path
// of a folder. A path that starts with a dot is relative to home.
func (e Embeddings) LocalModel(home string) string {
	if !strings.HasPrefix(e.Model, ".") {
		return cmp.Or(e.Model, DefaultEmbedder)
	}
	folder, _ := filepath.Abs(filepath.Join(home, e.Model))
	return folder
}

// checkServiceURL never quotes the address, which may hold a password.
func checkServiceURL(path, address, example string) error {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Invalid(path, "must be an http or https address, such as %s", example)
	}
	return nil
}
