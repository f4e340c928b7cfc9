package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"minds/model/hub"
)

const (
	// A download that fails after this long has kept someone waiting, so it is
	// noted for other commands. A quicker failure costs nothing to repeat.
	slowFailure = 2 * time.Second
	noteLife    = 15 * time.Minute
	noteFile    = "failed"
)

var errNotDownloaded = errors.New("it has not been downloaded yet")

// source is where a model's files come from: the hub, or a folder.
type source struct {
	name string
}

// files puts the settings first and the weights last, so that a model which
// cannot run is refused before the long download.
func (s source) files() []string {
	return []string{configFile, tokenizerFile, vocabularyFile, modulesFile, poolingFile, weightsFile}
}

// locate returns the model's folder, and an error unless every file is in it.
func (s source) locate() (dir string, err error) {
	if filepath.IsAbs(s.name) {
		return s.name, s.findFiles(s.name)
	}
	if dir, err = hub.Dir(s.name); err != nil {
		return "", fmt.Errorf("%w (a folder's path starts with ./ or /)", err)
	}
	if s.findFiles(dir) != nil {
		return dir, errNotDownloaded
	}
	return dir, nil
}

func (s source) findFiles(dir string) error {
	for _, file := range s.files() {
		if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
			return err
		}
	}
	return nil
}

func (s source) download(ctx context.Context, progress io.Writer) error {
	dir, err := s.locate()
	if !errors.Is(err, errNotDownloaded) {
		return err
	}
	note := filepath.Join(dir, noteFile)
	if info, err := os.Stat(note); err == nil && time.Since(info.ModTime()).Abs() < noteLife {
		cause, _ := os.ReadFile(note)
		return fmt.Errorf("%s (to try again before %s, delete %s)", cause, info.ModTime().Add(noteLife).Format("15:04"), note)
	}
	started := time.Now()
	err = s.fetchFiles(ctx, dir, progress)
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) && time.Since(started) > slowFailure {
		_ = os.WriteFile(note, []byte(err.Error()), 0o600)
	}
	return err
}

func (s source) fetchFiles(ctx context.Context, dir string, progress io.Writer) error {
	for _, file := range s.files() {
		_, err := hub.Fetch(ctx, s.name, file, progress)
		if file == vocabularyFile && errors.Is(err, hub.ErrNotServed) {
			return fmt.Errorf("only models with a WordPiece vocabulary run in process: %w", err)
		}
		if err == nil && file == configFile {
			_, err = readConfig(dir)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
