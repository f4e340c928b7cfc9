package config

// Mind is how the host runs a Mind, as distinct from who the Mind is.
type Mind struct {
	Model    string `json:"model,omitempty" jsonschema:"The entry of models that it speaks through."`
	Timezone string `json:"timezone,omitempty" jsonschema:"An IANA zone such as Europe/Berlin. The default is the machine's."`
}

// Room is how Minds behave in one room.
type Room struct {
	Mode string `json:"mode,omitempty" jsonschema:"addressed, conversational (the default), lively or listen."`
}
