package config

// Model is one chat model at one provider.
type Model struct {
	Provider string `json:"provider,omitempty" jsonschema:"openai for any compatible server (the default), or anthropic."`
	URL      string `json:"url,omitempty" jsonschema:"The API's base address. The default is the provider's own."`
	Model    string `json:"model" jsonschema:"The model's name at the provider."`
	Key      Secret `json:"key,omitempty" jsonschema:"The API key, if the server needs one."`
	Context  int    `json:"context,omitempty" jsonschema:"The context size in tokens, which prompts are fitted to."`
	Vision   bool   `json:"vision,omitempty" jsonschema:"Whether the model can see images."`
	Fallback string `json:"fallback,omitempty" jsonschema:"Another entry of models, used while this one is down."`
}
