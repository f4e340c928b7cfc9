package servers

import (
	"strings"
	"testing"

	"minds/config"
	"minds/model/starter"
)

// LLM starts a real, very small chat model as `make run` would, and returns its
// settings. The first call installs the server and the model in the user's cache.
func LLM(t testing.TB) config.Model {
	t.Helper()
	var progress strings.Builder
	found, err := starter.Serve(t.Context(), &progress, starter.Smallest)
	if err != nil {
		t.Fatalf("start a model: %v\n%s", err, &progress)
	}
	t.Cleanup(found.Stop)
	return found.Model
}
