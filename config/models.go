package config

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"unicode"
)

// The protocols that a chat model may speak.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
)

var providerURLs = map[string]string{OpenAI: "https://api.openai.com/v1", Anthropic: "https://api.anthropic.com"}

// Model is one chat model at one provider.
type Model struct {
	Provider       string      `json:"provider,omitempty" jsonschema:"openai for any compatible server (the default), or anthropic."`
	URL            string      `json:"url,omitempty" jsonschema:"The API's base address. The default is the provider's own."`
	Model          string      `json:"model" jsonschema:"The model's name at the provider."`
	Key            Secret      `json:"key,omitempty" jsonschema:"The API key, if the server needs one."`
	Context        int         `json:"context,omitempty" positive:"yes" jsonschema:"The context size in tokens, which prompts are fitted to. The default is 4096 for Ollama, 8192 for other local servers and 32768 otherwise."`
	Vision         bool        `json:"vision,omitempty" jsonschema:"Whether the model can see images."`
	Fallback       string      `json:"fallback,omitempty" jsonschema:"Another entry of models, used while this one is down."`
	TimeoutSeconds int         `json:"timeout_seconds,omitempty" positive:"yes" jsonschema:"How long one request may take. The default is 600 for a local server and 120 otherwise."`
	Prices         ModelPrices `json:"prices,omitzero" jsonschema:"What a million tokens cost, in any one currency."`
}

// ModelPrices is what a million tokens cost.
type ModelPrices struct {
	Input  float64 `json:"input,omitempty" jsonschema:"The price of a million prompt tokens."`
	Cached float64 `json:"cached,omitempty" jsonschema:"The price of a million prompt tokens read from the cache. The default is the input price."`
	Output float64 `json:"output,omitempty" jsonschema:"The price of a million tokens written, reasoning included."`
}

// Check implements Checked.
func (m *Model) Check() error {
	m.Provider = cmp.Or(strings.ToLower(strings.TrimSpace(m.Provider)), OpenAI)
	if providerURLs[m.Provider] == "" {
		return Invalid("provider", "%q is not a provider: use anthropic, or openai with a url for any compatible server", m.Provider)
	}
	m.Model, m.Key = strings.TrimSpace(m.Model), Secret(strings.TrimSpace(string(m.Key)))
	errs := []error{m.checkURL()}
	context, timeout := 32768, 120
	if m.Local() {
		context, timeout = 8192, 600
	}
	if m.Ollama() {
		context = 4096
	}
	m.Context, m.TimeoutSeconds = cmp.Or(m.Context, context), cmp.Or(m.TimeoutSeconds, timeout)
	m.Prices.Cached = cmp.Or(m.Prices.Cached, m.Prices.Input)
	if m.Model == "" {
		errs = append(errs, Invalid("model", "give the model's name at the provider"))
	}
	if strings.ContainsFunc(string(m.Key), unicode.IsControl) {
		errs = append(errs, Invalid("key", "must be one line"))
	}
	if m.Context < 1024 {
		errs = append(errs, Invalid("context", "%d is too small: give at least 1024 tokens", m.Context))
	}
	if m.TimeoutSeconds < 1 || m.TimeoutSeconds > 86400 {
		errs = append(errs, Invalid("timeout_seconds", "%d is not between 1 and 86400", m.TimeoutSeconds))
	}
	if !(min(m.Prices.Input, m.Prices.Cached, m.Prices.Output) >= 0) {
		errs = append(errs, Invalid("prices", "must be numbers of zero or more"))
	}
	return errors.Join(errs...)
}

// checkURL also accepts the address of the endpoint itself, as providers' examples show it.
func (m *Model) checkURL() error {
	m.URL = strings.TrimRight(cmp.Or(strings.TrimSpace(m.URL), providerURLs[m.Provider]), "/")
	m.URL = strings.TrimSuffix(strings.TrimSuffix(m.URL, "/chat/completions"), "/messages")
	address := m.Address()
	if (address.Scheme != "http" && address.Scheme != "https") || address.Hostname() == "" || address.RawQuery != "" {
		return Invalid("url", "must be an http or https address with no query, such as http://127.0.0.1:11434/v1")
	}
	if address.Path == "" && (m.Ollama() || address.Host == "api.openai.com") {
		m.URL += "/v1"
	}
	return nil
}

// Address is the parsed URL, and is empty if that is invalid.
func (m Model) Address() *url.URL {
	address, err := url.Parse(m.URL)
	if err != nil {
		return &url.URL{}
	}
	return address
}

// Ollama reports whether the server is on Ollama's port.
func (m Model) Ollama() bool { return m.Address().Port() == "11434" }

// Local reports whether the server is on this machine or a private network.
func (m Model) Local() bool {
	host := m.Address().Hostname()
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()
	}
	return m.Ollama() || !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}
