package starter

import (
	"archive/tar"
	"compress/bzip2"
	"context"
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

const micromambaURL = "https://conda.anaconda.org/conda-forge/%s/micromamba-2.9.0-0.tar.bz2"

var condaPlatforms = map[string]string{
	"linux/amd64": "linux-64", "linux/arm64": "linux-aarch64",
	"darwin/amd64": "osx-64", "darwin/arm64": "osx-arm64",
	"windows/amd64": "win-64", "windows/arm64": "win-64",
}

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

// installOllama returns the path of our own Ollama in root. conda-forge's
// llama.cpp would do too, but is built without AVX and runs several times slower.
func installOllama(ctx context.Context, root string, progress io.Writer) (string, error) {
	prefix := filepath.Join(root, "ollama")
	err := once(ctx, filepath.Join(root, "installed"), func(marker string) error {
		fmt.Fprintf(progress, "Installing Ollama from conda-forge into %s (once).\n", prefix)
		micromamba, err := findMicromamba(ctx, root)
		if err != nil {
			return fmt.Errorf("download micromamba: %w", err)
		}
		if err := os.RemoveAll(prefix); err != nil {
			return err
		}
		packages := filepath.Join(root, "packages")
		defer func() { _ = os.RemoveAll(packages) }()
		if err := run(exec.CommandContext(ctx, micromamba, "create", "--yes", "--quiet", "--root-prefix", packages,
			"--prefix", prefix, "--override-channels", "--channel", "conda-forge", "ollama")); err != nil {
			return err
		}
		return os.WriteFile(marker, nil, 0o600)
	})
	return filepath.Join(prefix, condaProgram("ollama")), err
}

func findMicromamba(ctx context.Context, root string) (string, error) {
	if program, err := exec.LookPath("micromamba"); err == nil {
		return program, nil
	}
	platform, ok := condaPlatforms[runtime.GOOS+"/"+runtime.GOARCH]
	if !ok {
		return "", fmt.Errorf("conda-forge has no builds for %s on %s", runtime.GOOS, runtime.GOARCH)
	}
	member := condaProgram("micromamba")
	program := filepath.Join(root, path.Base(member))
	return program, once(ctx, program, func(scratch string) error {
		return get(ctx, fmt.Sprintf(micromambaURL, platform), func(body io.Reader) error {
			return extract(tar.NewReader(bzip2.NewReader(body)), member, scratch)
		})
	})
}

func extract(archive *tar.Reader, member, target string) error {
	for {
		header, err := archive.Next()
		if err != nil {
			return fmt.Errorf("look for %s: %w", member, err)
		}
		if header.Name != member {
			continue
		}
		program, err := io.ReadAll(archive)
		if err != nil {
			return err
		}
		return os.WriteFile(target, program, 0o700)
	}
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
