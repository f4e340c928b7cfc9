// Package starter is the example home that `minds init` writes.
package starter

import (
	"embed"
	"errors"
	"io/fs"
	"path/filepath"

	"minds/persona"
)

//go:embed home
var files embed.FS

// Write adds to home whichever example files it lacks, and returns their paths
// within it. It overwrites nothing.
func Write(home string) (written []string, err error) {
	example, err := fs.Sub(files, "home")
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(example, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(example, name)
		if err != nil {
			return err
		}
		name = filepath.FromSlash(name)
		if err = persona.CreateFile(filepath.Join(home, name), data); err == nil {
			written = append(written, name)
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	})
	return written, err
}
