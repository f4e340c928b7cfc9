package stage

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"minds/persona/starter"
	"minds/test/harness"
	"minds/test/rig"
	"minds/test/servers"
)

// Home has count copies of the example Mind, Luna, on a model that follows Answer.
// Its budgets are lifted, since an instant model spends a day's tokens in minutes.
func Home(t testing.TB, count int, settings string) *harness.Home {
	t.Helper()
	examples := t.TempDir()
	_, err := starter.Write(examples)
	rig.Must(t, err)
	luna, err := os.ReadFile(filepath.Join(examples, "personas", ID(0), "persona.yaml"))
	rig.Must(t, err)
	home := harness.NewHome(t)
	for n := range count {
		home.Write(filepath.Join("personas", ID(n), "persona.yaml"), string(luna))
	}
	home.Model.SetScript(Answer)
	home.Configure("budget: {host: 2000000000, mind: 2000000000, person: 2000000000}\n" + settings)
	return home
}

// ID is that of a Home's nth Mind.
func ID(n int) string {
	if n == 0 {
		return "luna"
	}
	return fmt.Sprint("luna", n)
}

// InstantEmbeddings starts an Embedder, and returns the setting that names it.
func InstantEmbeddings(t testing.TB) string {
	return fmt.Sprintf("embeddings: {provider: openai, url: %q, model: instant}\n", Embedder(t))
}

// DefaultEmbeddings is the setting for the model that runs in process.
const DefaultEmbeddings = "embeddings: {provider: local}\n"

// ScaledOut starts Redis and Weaviate, and returns the settings that name them.
func ScaledOut(t testing.TB) string {
	weaviate := servers.Weaviate(t)
	return fmt.Sprintf("redis: {url: %q}\nweaviate: {url: %q, key: %q}\n", servers.Redis(t).URL, weaviate.URL, weaviate.Key)
}
