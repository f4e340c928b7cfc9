package servers

import (
	"io"
	"path/filepath"
	"testing"

	"minds/config"
	"minds/model/starter"
)

// LLM starts a real, very small chat model on llama.cpp, and returns its
// settings, which include a key. The first call downloads and converts it.
func LLM(t testing.TB) config.Model {
	t.Helper()
	found, err := starter.Serve(t.Context(), filepath.Dir(Tool(t, "conda/bin/llama-server")), starter.Smallest, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(found.Stop)
	return found.Model
}
