package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"minds/config"
)

const (
	// asideFile takes settings that would point the host away from what was just restored.
	asideFile = "minds.restored.yaml"

	maxFileSize = 64 << 20
	// maxDepth also ends a loop of links.
	maxDepth = 16
)

var homeFiles = []string{config.FileName, "personas", "doctrine"}

func isHomeFile(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	_, err := filepath.Localize(name)
	return err == nil && slices.Contains(homeFiles, top)
}

func readHomeFiles(dir string, add func(item) error) error {
	if dir == "" {
		return nil
	}
	for _, name := range homeFiles {
		if err := readTree(os.DirFS(dir), name, add); err != nil {
			return err
		}
	}
	return nil
}

// readTree follows links, as the host does, and leaves out hidden files such as .git.
func readTree(home fs.FS, name string, add func(item) error) error {
	info, err := fs.Stat(home, name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || strings.HasPrefix(path.Base(name), "."):
		return nil
	case err != nil:
		return err
	case info.Size() > maxFileSize || strings.Count(name, "/") > maxDepth:
		return fmt.Errorf("%q is too much for a backup, which takes files of up to %d MiB and %d folders deep", name, maxFileSize>>20, maxDepth)
	case info.Mode().IsRegular():
		content, err := fs.ReadFile(home, name)
		if err != nil {
			return err
		}
		return add(item{File: name, Value: content})
	case !info.IsDir():
		return nil
	}
	entries, err := fs.ReadDir(home, name)
	for _, entry := range entries {
		if err := readTree(home, path.Join(name, entry.Name()), add); err != nil {
			return err
		}
	}
	return err
}

// addHomeFile writes a file unless the home has it, and returns the name that it wrote.
func addHomeFile(dir, name string, content []byte) (written string, err error) {
	if _, err := os.Lstat(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if name == config.FileName && config.MayNameStores(content) {
		return addHomeFile(dir, asideFile, content)
	}
	target := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return "", err
	}
	// A file cut short by a kill would pass for the operator's own on the next run.
	partial := filepath.Join(filepath.Dir(target), ".restoring")
	if err := os.WriteFile(partial, content, 0o600); err != nil {
		return "", err
	}
	return name, os.Rename(partial, target)
}
