// Package hub downloads files of Hugging Face repositories into the user's
// cache, once. HF_ENDPOINT names a mirror.
package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"
)

// ErrNotServed means the hub refused the file or does not have it. Asking
// again will not help, but asking for another model may.
var ErrNotServed = errors.New("the hub does not serve it")

var repoName = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)

// Dir is the folder that holds a repository's downloads. It may not exist yet.
// A file appears there under its own name only once it is whole.
func Dir(repo string) (string, error) {
	if !repoName.MatchString(repo) {
		return "", fmt.Errorf("%q is not a model name of the form owner/model", repo)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find the cache folder: %w", err)
	}
	return filepath.Join(cache, "minds", "models", repo), nil
}

// Fetch returns the path of a repository's file, and downloads it unless it is
// cached. A download that was cut off is continued, and one that another
// process is making is waited for. Progress, unless nil, gets a bar if it is a
// terminal and otherwise one line.
func Fetch(ctx context.Context, repo, file string, progress io.Writer) (string, error) {
	dir, err := Dir(repo)
	if err != nil {
		return "", err
	}
	if !filepath.IsLocal(file) {
		return "", fmt.Errorf("%q is not a path inside a repository", file)
	}
	d := download{repo: repo, file: file, path: filepath.Join(dir, file), progress: progress}
	if err := d.once(ctx); err != nil {
		return "", fmt.Errorf("download %s of %s: %w", file, repo, err)
	}
	return d.path, nil
}

func (d download) once(ctx context.Context) error {
	if d.finished() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o750); err != nil {
		return err
	}
	lock := flock.New(d.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if d.finished() {
		return nil
	}
	return d.run(ctx)
}

func (d download) finished() bool {
	_, err := os.Stat(d.path)
	return err == nil
}
