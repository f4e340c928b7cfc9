package starter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"minds/config"
	"minds/model/hub"
)

const loadTimeout = 5 * time.Minute

// Serve runs the first of choices that the hub serves and the machine can load,
// on a free loopback port. It installs what is missing in the user's cache.
func Serve(ctx context.Context, progress io.Writer, choices ...Weights) (Found, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return Found{}, err
	}
	root := filepath.Join(cache, "minds", "server")
	program, err := installOllama(ctx, root, progress)
	if err != nil {
		return Found{}, err
	}
	for _, weights := range choices {
		found, err := weights.serve(ctx, root, program, progress)
		switch {
		case err == nil || ctx.Err() != nil:
			return found, err
		case errors.Is(err, hub.ErrNotServed):
			fmt.Fprintf(progress, "The hub does not serve %s.\n", weights.repo)
		default:
			fmt.Fprintf(progress, "Not using %s: %v\n", weights.repo, err)
		}
	}
	return Found{}, errors.New("none could be downloaded and loaded")
}

func (w Weights) serve(ctx context.Context, root, program string, progress io.Writer) (Found, error) {
	store, err := w.store(ctx, root, program, progress)
	if err != nil {
		return Found{}, err
	}
	server, err := start(ctx, program, store, w.context)
	if err != nil {
		return Found{}, err
	}
	settings := config.Model{URL: server.url + "/v1", Model: w.name(), Context: w.context}
	if err := try(ctx, &settings, loadTimeout); err != nil {
		server.stop()
		return Found{}, err
	}
	return Found{Model: settings, Stop: server.stop, Note: fmt.Sprintf(
		"Using %s, a small open model, on this machine. For a much stronger model, set ANTHROPIC_API_KEY or OPENAI_API_KEY, or %s.",
		w.name(), howToChange,
	)}, nil
}
