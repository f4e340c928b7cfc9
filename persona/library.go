package persona

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"minds/config"
	"minds/model"
)

// Names within a home.
const (
	Folder     = "personas"
	FileName   = "persona.yaml"
	LoreFolder = "lore"
)

// ErrUnknown means that no persona has the id asked for.
var ErrUnknown = errors.New("no such Mind")

// Library reads a home's personas and doctrine when asked, and again when their
// files change. It is safe for concurrent use.
type Library struct {
	home     string
	keptIn   string
	personas sync.Map // id to *watched[*Persona]
	doctrine watched[string]
}

// NewLibrary reads nothing yet.
func NewLibrary(home string) *Library { return &Library{home: home} }

// ValidID reports whether id can name a folder directly inside personas.
func ValidID(id string) bool {
	return filepath.IsLocal(id) && id[0] != '.' && !strings.ContainsAny(id, `/\`) && id == model.Inline(id)
}

// Dir is the folder of the persona with a valid id.
func (l *Library) Dir(id string) string { return filepath.Join(l.home, Folder, id) }

func (l *Library) exists(id string) bool {
	if !ValidID(id) {
		return false
	}
	_, err := os.Stat(filepath.Join(l.Dir(id), FileName))
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// IDs lists, in order, the folders that hold a persona.yaml.
func (l *Library) IDs() ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(l.home, Folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []string
	for _, entry := range entries {
		if l.exists(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

// Get returns the persona as its files now stand, or the last good version if
// they have since been broken. It fails only when there has never been one.
// The pointer stays the same until the files change.
func (l *Library) Get(id string) (*Persona, error) {
	p, err := l.load(id)
	if p != nil {
		return p, nil
	}
	return nil, err
}

// Problem is what is wrong with the persona's files now, or nil.
func (l *Library) Problem(id string) error {
	_, err := l.load(id)
	return err
}

func (l *Library) load(id string) (*Persona, error) {
	cached, ok := l.personas.Load(id)
	if !ok {
		if !l.exists(id) {
			return nil, l.unknown(id)
		}
		cached, _ = l.personas.LoadOrStore(id, &watched[*Persona]{})
	}
	files, err := filesIn(filepath.Join(l.Dir(id), LoreFolder), ".yaml", ".yml")
	files = append([]string{filepath.Join(l.Dir(id), FileName)}, files...)
	w := cached.(*watched[*Persona])
	p, problem := w.get(files, func(files, texts []string) (*Persona, error) { return l.parseAndKeep(id, files, texts) })
	// An editor may take the file away for a moment, but not its folder.
	if errors.Is(problem, fs.ErrNotExist) {
		if _, err := os.Stat(l.Dir(id)); errors.Is(err, fs.ErrNotExist) {
			l.personas.Delete(id)
			return nil, l.unknown(id)
		}
	}
	if p == nil {
		p = w.orElse(l.kept(id))
	}
	return p, errors.Join(problem, err)
}

func (l *Library) unknown(id string) error {
	ids, _ := l.IDs()
	if len(ids) == 0 || len(ids) > 20 {
		return fmt.Errorf("%w: %q is not in %s", ErrUnknown, id, filepath.Join(l.home, Folder))
	}
	return fmt.Errorf("%w: %q (this home has %s)", ErrUnknown, id, series(ids))
}

func parseWithLore(files, texts []string) (*Persona, error) {
	p, err := Parse(files[0], texts[0])
	var shelf []*Lorebook
	for i := 1; i < len(files); i++ {
		book := &Lorebook{}
		shelf, err = append(shelf, book), errors.Join(err, config.Decode(files[i], texts[i], book))
	}
	if err != nil {
		return nil, err
	}
	p.shelf = shelf
	return p, nil
}

// Doctrine is the text of doctrine/*.md in the order of their names, or empty.
// With an error it still returns the last good text.
func (l *Library) Doctrine() (string, error) {
	files, err := filesIn(filepath.Join(l.home, "doctrine"), ".md")
	text, problem := l.doctrine.get(files, func(_, texts []string) (string, error) {
		for i := range texts {
			texts[i] = model.Plain(texts[i])
		}
		return join("\n\n", texts...), nil
	})
	return text, errors.Join(problem, err)
}

// Avatar is the path of the persona's picture, or empty if it has none.
func (l *Library) Avatar(id string) string {
	if !ValidID(id) {
		return ""
	}
	pictures, _ := filesIn(l.Dir(id), ".png", ".jpg", ".jpeg", ".webp", ".gif")
	for _, path := range pictures {
		if strings.EqualFold(filepath.Base(path), "avatar"+filepath.Ext(path)) {
			return path
		}
	}
	return ""
}

// filesIn leaves out hidden files, which is what editors' working copies are.
func filesIn(dir string, extensions ...string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}
