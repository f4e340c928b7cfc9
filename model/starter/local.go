package starter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"minds/model/hub"
	"minds/model/starter/gguf"
)

// Weights is an open instruct model on the hub.
type Weights struct {
	repo string
	// file is a GGUF file. Without one, the repository's safetensors are converted.
	file    string
	context int
}

// Smallest is the last resort: it follows a schema, but makes poor company.
var Smallest = Weights{repo: "HuggingFaceTB/SmolLM2-360M-Instruct", context: 4096}

// preferred is best first. All are under the Apache 2.0 licence. The first
// keeps a persona, knows many languages and calls tools, in 2.5 GB.
var preferred = []Weights{
	{repo: "unsloth/Qwen3-4B-Instruct-2507-GGUF", file: "Qwen3-4B-Instruct-2507-Q4_K_M.gguf", context: 8192},
	{repo: "HuggingFaceTB/SmolLM2-1.7B-Instruct", context: 4096},
	Smallest,
}

func local(ctx context.Context, progress io.Writer) (Found, error) {
	programs, err := installLlama(ctx, progress)
	if err != nil {
		return Found{}, err
	}
	return serveBest(ctx, programs, preferred, progress)
}

func serveBest(ctx context.Context, programs string, choices []Weights, progress io.Writer) (found Found, err error) {
	for _, weights := range choices {
		found, err = Serve(ctx, programs, weights, progress)
		if err == nil || ctx.Err() != nil {
			break
		}
		if errors.Is(err, hub.ErrNotServed) {
			fmt.Fprintf(progress, "The hub does not serve %s.\n", weights.repo)
		} else {
			fmt.Fprintf(progress, "Not using %s: %v\n", weights.repo, err)
		}
	}
	return found, err
}

// fetch returns the path of the model as a GGUF file.
func (w Weights) fetch(ctx context.Context, programs string, progress io.Writer) (string, error) {
	if w.file != "" {
		return hub.Fetch(ctx, w.repo, w.file, progress)
	}
	dir, err := hub.Dir(w.repo)
	if err != nil {
		return "", err
	}
	target := filepath.Join(dir, "model-q4_0.gguf")
	return target, once(ctx, target, func(scratch string) error {
		for _, file := range gguf.Sources {
			if _, err := hub.Fetch(ctx, w.repo, file, progress); err != nil {
				return err
			}
		}
		fmt.Fprintf(progress, "Converting %s (once).\n", w.name())
		full := scratch + ".full"
		defer func() { _ = os.Remove(full) }()
		if err := gguf.Convert(dir, full); err != nil {
			return fmt.Errorf("convert %s: %w", dir, err)
		}
		if err := run(ctx, filepath.Join(programs, "llama-quantize"), full, scratch, "Q4_0"); err != nil {
			return err
		}
		return nil
	})
}

func (w Weights) name() string { return path.Base(w.repo) }
