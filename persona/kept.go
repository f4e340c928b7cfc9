package persona

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
)

// KeepIn has the last good version of each persona outlast the process, as a
// copy in dir, and has mistakes logged. It is called before any other method.
func (l *Library) KeepIn(dir string) { l.keptIn = dir }

func (l *Library) keptPath(id string) string { return filepath.Join(l.keptIn, id+".json") }

// parseAndKeep is called once for each version of a persona's files.
func (l *Library) parseAndKeep(id string, files, texts []string) (*Persona, error) {
	p, problem := parseWithLore(files, texts)
	switch {
	case l.keptIn == "":
	case problem != nil:
		slog.Warn("a persona has a mistake, so its last good version serves, if there is one", "mind", id, "cause", problem)
	default:
		if err := l.keep(id, texts); err != nil {
			slog.Warn("no copy of a persona could be kept", "mind", id, "cause", err)
		}
	}
	return p, problem
}

func (l *Library) keep(id string, texts []string) error {
	data, _ := json.Marshal(texts) // strings always encode
	if old, _ := os.ReadFile(l.keptPath(id)); bytes.Equal(old, data) {
		return nil
	}
	if err := os.MkdirAll(l.keptIn, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(l.keptIn, ".new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), l.keptPath(id))
}

// kept returns nil unless there is a copy that can be read.
func (l *Library) kept(id string) *Persona {
	if l.keptIn == "" {
		return nil
	}
	var texts []string
	if data, _ := os.ReadFile(l.keptPath(id)); json.Unmarshal(data, &texts) != nil || len(texts) == 0 {
		return nil
	}
	p, _ := parseWithLore(make([]string, len(texts)), texts)
	return p
}
