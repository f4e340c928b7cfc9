package persona

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// CreateFile writes a new file that only its owner can read, and the folders
// above it. If the file is already there, the error is an fs.ErrExist.
func CreateFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// Create makes a new persona's folder from file names and their contents. The
// folder appears whole or not at all. If the id is taken, the error is an fs.ErrExist.
func (l *Library) Create(id string, files map[string][]byte) error {
	if !ValidID(id) {
		return fmt.Errorf("%q cannot be a persona's id; use a plain folder name such as luna", id)
	}
	if _, err := os.Lstat(l.Dir(id)); err == nil {
		return fmt.Errorf("%s: %w; choose another id, or remove that folder", l.Dir(id), fs.ErrExist)
	}
	if err := os.MkdirAll(filepath.Dir(l.Dir(id)), 0o750); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(l.Dir(id)), ".new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	for name, data := range files {
		if err := CreateFile(filepath.Join(draft, name), data); err != nil {
			return err
		}
	}
	return os.Rename(draft, l.Dir(id))
}
