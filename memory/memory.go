package memory

import (
	"minds/model"
)

// Memory is the way to every Mind's records. It applies each rule once, above
// whichever Store holds them.
type Memory struct {
	Store Store
	// Embedder is nil when recall is by keyword only.
	Embedder model.Embedder
}
