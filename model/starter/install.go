package starter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// condaProgram is where a conda package puts a program, with forward slashes.
func condaProgram(name string) string {
	if runtime.GOOS == "windows" {
		return path.Join("Library/bin", name+".exe")
	}
	return path.Join("bin", name)
}

// once runs create unless target exists, and waits for another process that is at it.
// create writes to a scratch path, which becomes target only if it succeeds.
func once(ctx context.Context, target string, create func(scratch string) error) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o750); err != nil {
		return err
	}
	lock := flock.New(target + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if _, err := os.Stat(target); err == nil {
		return nil
	}
	scratch := target + ".part"
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := create(scratch); err != nil {
		return err
	}
	return os.Rename(scratch, target)
}

// installOllama returns the path of an Ollama: the user's, or else our own in root.
// conda-forge's llama.cpp would do too, but is built without AVX and runs several times slower.
func installOllama(ctx context.Context, root string, progress io.Writer) (string, error) {
	if program, err := exec.LookPath("ollama"); err == nil {
		return program, nil
	}
	prefix := filepath.Join(root, "ollama")
	err := once(ctx, filepath.Join(root, "installed"), func(marker string) error {
		conda, err := findConda()
		if err != nil {
			return err
		}
		fmt.Fprintf(progress, "Installing Ollama from conda-forge into %s (once).\n", prefix)
		if err := os.RemoveAll(prefix); err != nil {
			return err
		}
		packages := filepath.Join(root, "packages")
		defer func() { _ = os.RemoveAll(packages) }()
		create := exec.CommandContext(ctx, conda, "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "ollama")
		create.Env = append(os.Environ(), "MAMBA_ROOT_PREFIX="+packages)
		if err := run(create); err != nil {
			return err
		}
		return os.WriteFile(marker, nil, 0o600)
	})
	return filepath.Join(prefix, condaProgram("ollama")), err
}

func findConda() (string, error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", errors.New("a local model needs Ollama, or micromamba, mamba or conda to install it with: " +
		"install one of them, or set a provider's key such as OPENAI_API_KEY, and run this again")
}

// run runs a program to its end, and shows its last words if it fails.
func run(cmd *exec.Cmd) error {
	var last tail
	cmd.Stdout, cmd.Stderr = &last, &last
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w: %q", filepath.Base(cmd.Path), err, last)
	}
	return nil
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(output []byte) (int, error) {
	const kept = 400
	*t = append(*t, output...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(output), nil
}
