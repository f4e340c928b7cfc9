package starter

import (
	"context"
	_ "embed" // for the Modelfile
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"

	"minds/model/hub"
)

// Weights is an open instruct model on the hub.
type Weights struct {
	repo string
	// files is one GGUF file, or a checkpoint that Ollama converts and quantises.
	files        []string
	quantisation string
	context      int
	// modelfile holds Ollama's instructions after FROM.
	modelfile string
}

//go:embed qwen.modelfile
var qwenModelfile string

// Ollama's OpenAI endpoint samples at temperature 1, at which the smallest models ramble.
const smolModelfile = "PARAMETER min_p 0.2\nPARAMETER repeat_penalty 1.1\n"

var checkpoint = []string{"config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"}

// Smallest is the last resort: it follows a schema, but makes poor company. It needs
// only one thread, and Ollama's threads stall each other badly on a busy machine.
var Smallest = Weights{"HuggingFaceTB/SmolLM2-360M-Instruct", checkpoint, "q8_0", 4096, smolModelfile + "PARAMETER num_thread 1\n"}

// preferred is best first. All are under the Apache 2.0 licence. The first
// keeps a persona, knows many languages and calls tools, in 2.5 GB.
var preferred = []Weights{
	{"unsloth/Qwen3-4B-Instruct-2507-GGUF", []string{"Qwen3-4B-Instruct-2507-Q4_K_M.gguf"}, "", 8192, qwenModelfile},
	{"HuggingFaceTB/SmolLM2-1.7B-Instruct", checkpoint, "q4_K_M", 4096, smolModelfile},
	Smallest,
}

func (w Weights) name() string { return path.Base(w.repo) }

// store returns an Ollama folder in root that holds this model alone, and fills it the first time.
func (w Weights) store(ctx context.Context, root, program string, progress io.Writer) (string, error) {
	store := filepath.Join(root, w.name())
	return store, once(ctx, store, func(scratch string) error {
		var source string
		for _, file := range w.files {
			var err error
			if source, err = hub.Fetch(ctx, w.repo, file, progress); err != nil {
				return err
			}
		}
		downloads := filepath.Dir(source)
		if w.quantisation != "" {
			source = downloads
		}
		fmt.Fprintf(progress, "Preparing %s (once, which can take a few minutes).\n", w.name())
		if err := w.create(ctx, program, source, scratch); err != nil {
			return err
		}
		return errors.Join(os.RemoveAll(downloads), ageBlobs(scratch))
	})
}

func (w Weights) create(ctx context.Context, program, source, store string) error {
	server, err := start(ctx, program, store, w.context)
	if err != nil {
		return err
	}
	defer server.stop()
	modelfile := filepath.Join(store, "Modelfile")
	if err := os.WriteFile(modelfile, []byte(`FROM "`+source+"\"\n"+w.modelfile), 0o600); err != nil {
		return err
	}
	return run(server.command(ctx, "create", w.name(), "--file", modelfile, "--quantize", w.quantisation))
}

// ageBlobs frees the gigabytes that a conversion leaves behind: when it starts,
// Ollama deletes the blobs that no model uses, unless they are recent.
func ageBlobs(store string) error {
	dir, old := filepath.Join(store, ".ollama", "models", "blobs"), time.Now().AddDate(0, 0, -1)
	blobs, err := os.ReadDir(dir)
	for _, blob := range blobs {
		err = errors.Join(err, os.Chtimes(filepath.Join(dir, blob.Name()), old, old))
	}
	return err
}
