package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"minds/config"
	"minds/persona"
	"minds/persona/card"
)

// Draft is the text of a persona.yaml.
type Draft struct {
	Text    string `json:"text"`
	Version string `json:"version,omitempty" jsonschema:"That of the file which the text was edited from. A save needs it."`
}

// Voice is a persona as the model reads it, or else what is wrong with its text.
type Voice struct {
	Voice   string `json:"voice,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// ImportedCard says what became of a card.
type ImportedCard struct {
	card.Report
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Removed says where a removed Mind's folder now is.
type Removed struct {
	Folder string `json:"folder"`
}

func (s *Server) routePersona(api *router) {
	upload := answer(s.importCard)
	upload.takes = "application/octet-stream"
	api.add(pagesToo, "POST "+apiPath+"minds?file&id", "Add a Mind from a character card or a persona.yaml", upload)
	api.add(pagesToo, "POST "+apiPath+"voice", "Validate a persona's text, and render it", taking[Draft](answer(voice)))
	api.add(pagesToo, "GET "+mindPath+"persona", "A Mind's persona.yaml", forPersona(s, s.readPersona))
	api.add(pagesToo, "POST "+mindPath+"persona", "Save persona.yaml, unless the file has changed since it was read", taking[Draft](forPersona(s, s.savePersona)))
	api.add(pagesToo, "POST "+mindPath+"remove", "Stop a Mind and set its folder aside. Its memories stay", forPersona(s, s.removePersona))
}

// forPersona is forMind for routes that must also reach a persona that has never been valid.
func forPersona[T any](s *Server, handle func(r *http.Request, mind string) (T, error)) endpoint {
	return answer(func(r *http.Request) (result T, err error) {
		mind, err := s.Host.Resolve(r.PathValue("mind"))
		if mind == "" {
			return result, err
		}
		return handle(r, mind)
	})
}

func (s *Server) personaFile(mind string) string {
	return filepath.Join(s.Host.Personas.Dir(mind), persona.FileName)
}

func versionOf(file []byte) string { return fmt.Sprintf("%.12x", sha256.Sum256(file)) }

// readDraft allows for the escapes that JSON adds to a file of the largest size.
func readDraft(r *http.Request) (Draft, error) {
	draft, err := body[Draft](r, 2*config.MaxFileSize)
	if err != nil {
		return draft, err
	}
	if draft.Text, err = config.DecodeText(persona.FileName, []byte(draft.Text)); err != nil {
		return draft, invalid("%v", err)
	}
	return draft, nil
}

func (s *Server) readPersona(_ *http.Request, mind string) (Draft, error) {
	file, err := config.ReadFile(s.personaFile(mind), config.MaxFileSize)
	if err != nil {
		return Draft{}, err
	}
	text, err := config.DecodeText(persona.FileName, file)
	return Draft{text, versionOf(file)}, err
}

func voice(r *http.Request) (Voice, error) {
	draft, err := readDraft(r)
	if err != nil {
		return Voice{}, err
	}
	p, problem := persona.Parse(persona.FileName, draft.Text)
	if problem != nil {
		return Voice{Problem: problem.Error()}, nil
	}
	lore, err := p.Lore(r.Context(), nil, "", nil, math.MaxInt32)
	parts := slices.DeleteFunc([]string{p.Steady("", 0), lore, p.Changing("", nil)}, func(part string) bool { return part == "" })
	return Voice{Voice: strings.Join(parts, "\n\n")}, err
}

// savePersona writes the text as it was typed, so comments stay, with the line endings that the file had.
func (s *Server) savePersona(r *http.Request, mind string) (Draft, error) {
	draft, err := readDraft(r)
	if err != nil {
		return draft, err
	}
	if _, err := persona.Parse(persona.FileName, draft.Text); err != nil {
		return draft, invalid("%v", err)
	}
	s.saving.Lock()
	defer s.saving.Unlock()
	old, err := config.ReadFile(s.personaFile(mind), config.MaxFileSize)
	if err != nil {
		return draft, err
	}
	if versionOf(old) != draft.Version {
		return draft, fmt.Errorf("%w: %s has changed since it was opened, so it was not overwritten", errConflict, persona.FileName)
	}
	file := []byte(draft.Text)
	if bytes.Contains(old, []byte("\r\n")) {
		file = bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n"))
	}
	if len(file) > config.MaxFileSize {
		return draft, fmt.Errorf("the text is %w: the limit is %d bytes", errTooLarge, config.MaxFileSize)
	}
	if err := replaceFile(s.personaFile(mind), file); err != nil {
		return draft, err
	}
	return Draft{draft.Text, versionOf(file)}, s.journal(r, Entry{Mind: mind, Action: "saved the persona"})
}

// replaceFile changes a file's content in one step, and keeps its permissions and any link to it.
func replaceFile(path string, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".saving-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(content)
	if err = errors.Join(err, file.Chmod(old.Mode()), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func (s *Server) importCard(r *http.Request) (ImportedCard, error) {
	data, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, card.MaxSize))
	if err != nil {
		return ImportedCard{}, unreadable(err)
	}
	read, err := card.Read(cmp.Or(r.URL.Query().Get("file"), "card"), data)
	if err != nil {
		return ImportedCard{}, invalid("%v", err)
	}
	id := cmp.Or(r.URL.Query().Get("id"), read.ID())
	if !persona.ValidID(id) {
		return ImportedCard{}, invalid("%q cannot be an id: use a plain folder name such as luna", id)
	}
	if _, err := read.Save(s.Host.Personas, id); err != nil {
		return ImportedCard{}, err
	}
	return ImportedCard{read.Report, id, read.Persona.Name}, s.journal(r, Entry{Mind: id, Action: "added a Mind", Detail: read.Format})
}

func (s *Server) removePersona(r *http.Request, mind string) (Removed, error) {
	folder := s.Host.Personas.Dir(mind)
	aside := filepath.Join(filepath.Dir(folder), ".removed-"+mind+s.Host.Now().UTC().Format("-20060102-150405"))
	if err := os.Rename(folder, aside); err != nil {
		return Removed{}, err
	}
	return Removed{aside}, s.journal(r, Entry{Mind: mind, Action: "removed a Mind", Detail: filepath.Base(aside)})
}
