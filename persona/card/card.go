// Package card turns character cards into personas, and personas into cards.
//
// A card is a stranger's file. All that comes of it is text and one picture:
// nothing in it is fetched, run or used as a path.
package card

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"minds/config"
	"minds/persona"
)

// Limits on a card file, and on the JSON or the picture inside it.
const (
	MaxSize     = 128 << 20
	maxPartSize = 32 << 20
)

// sourceName is the card as it came, kept beside persona.yaml so that an export loses nothing.
const sourceName = "card.json"

// Report says what became of a card.
type Report struct {
	Format string   `json:"format"`           // in words, such as "V3 card (PNG)"
	Kept   []string `json:"kept"`             // what reaches the persona
	Unused []string `json:"unused,omitempty"` // fields that reach no prompt
	Notes  []string `json:"notes,omitempty"`  // what was changed or dropped
}

// Card is a file that has been read and can be saved.
type Card struct {
	Report
	Persona *persona.Persona

	file     string
	loreOnly bool
	yaml     string
	source   object
	avatar   []byte
}

// Read recognises a card, a lorebook or a persona.yaml by its content. The name
// of the file is for errors, and names a card that has no name.
func Read(file string, data []byte) (*Card, error) {
	c := &Card{file: file}
	err := c.read(data)
	if err == nil {
		err = c.finish()
	}
	if located := new(config.FileError); err != nil && !errors.As(err, &located) {
		err = &config.FileError{File: file, Message: err.Error()}
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Card) read(data []byte) error {
	switch kind := http.DetectContentType(data); {
	case len(data) > MaxSize:
		return fmt.Errorf("larger than the limit of %d MB", MaxSize>>20)
	case kind == "image/png":
		return c.readPNG(data)
	case kind == "application/zip", kind == "image/jpeg" && bytes.Contains(data, []byte(sourceName)):
		return c.readCHARX(data)
	case strings.HasPrefix(kind, "image/") && !strings.HasPrefix(kind, "image/bmp"):
		return errors.New("this picture holds no card; only PNG and CHARX files do")
	}
	text, err := config.DecodeText(c.file, data)
	if err != nil {
		return err
	}
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
		return errors.New("the file is empty")
	case trimmed[0] == '{':
		return c.readJSON(data, "JSON")
	case trimmed[0] == '[':
		return c.readAttributes(trimmed)
	}
	c.Format, c.yaml = "persona", text
	if c.Persona, err = persona.Parse(c.file, text); err != nil && !strings.HasSuffix(strings.ToLower(c.file), "ml") {
		return fmt.Errorf("%w\n%s is not a card (JSON, PNG, CHARX, W++ or SBF), and so was read as a persona.yaml", err, c.file)
	}
	return err
}

// finish writes the persona as YAML and reads it back, so that what is saved is known to load.
func (c *Card) finish() error {
	if c.yaml == "" {
		c.name()
		c.yaml = "# Imported from a " + c.Format + ". {{char}} stands for this Mind, and {{user}} for whoever it talks with.\n" +
			config.Encode(c.Persona)
		var err error
		if c.Persona, err = persona.Parse("the persona made from "+c.file, c.yaml); err != nil {
			return err
		}
	}
	c.listKept()
	return nil
}

func (c *Card) name() {
	p := c.Persona
	if p.Name == "" {
		p.Name = cmp.Or(p.Nickname, tidyName(strings.TrimSuffix(filepath.Base(c.file), filepath.Ext(c.file))), "Unnamed")
		c.note("it has no name, so it is called %q", p.Name)
	}
}

func (c *Card) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

func (c *Card) listKept() {
	for _, match := range regexp.MustCompile(`(?m)^(\w+):`).FindAllStringSubmatch(c.yaml, -1) {
		kept := match[1]
		if kept == "lorebook" && c.Persona.Lorebook != nil {
			kept = fmt.Sprintf("lorebook (entries: %d)", len(c.Persona.Lorebook.Entries))
		}
		c.Kept = append(c.Kept, kept)
	}
	if c.avatar != nil {
		c.Kept = append(c.Kept, "avatar")
	}
	if dropped := persona.DroppedMacros(c.yaml); len(dropped) > 0 {
		c.note("these macros are left out of prompts: %s", strings.Join(dropped[:min(len(dropped), 20)], ", "))
	}
}

// ID suggests a folder name.
func (c *Card) ID() string { return slug(c.Persona.Name) }

func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
	return cmp.Or(strings.TrimRight(fmt.Sprintf("%.40s", strings.Join(words, "-")), "-"), "unnamed")
}

// Save makes the persona id, and returns the path of the YAML file written. A
// lorebook alone goes into the lore folder of id, if that persona exists.
// Nothing is overwritten: if the place is taken, the error is an fs.ErrExist.
func (c *Card) Save(library *persona.Library, id string) (string, error) {
	if c.loreOnly && !errors.Is(library.Problem(id), persona.ErrUnknown) {
		path := filepath.Join(library.Dir(id), persona.LoreFolder, c.ID()+".yaml")
		err := persona.CreateFile(path, []byte(config.Encode(c.Persona.Lorebook)))
		if errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("%s: %w; remove it to import this lorebook again", path, fs.ErrExist)
		}
		return path, err
	}
	files := map[string][]byte{persona.FileName: []byte(c.yaml)}
	if c.source != nil {
		files[sourceName] = c.source.json()
	}
	if c.avatar != nil {
		files["avatar."+strings.TrimPrefix(http.DetectContentType(c.avatar), "image/")] = c.avatar
	}
	return filepath.Join(library.Dir(id), persona.FileName), library.Create(id, files)
}

func loadSource(library *persona.Library, id string) (object, error) {
	path := filepath.Join(library.Dir(id), sourceName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return object{}, nil
	}
	if err != nil {
		return nil, err
	}
	return parseJSON(path, data)
}

// setAvatar accepts only what browsers and chat networks show as a plain picture.
func (c *Card) setAvatar(data []byte) {
	kind := http.DetectContentType(data)
	switch {
	case len(data) > maxPartSize:
		c.note("its picture is over %d MB, and was left out", maxPartSize>>20)
	case kind == "image/png":
		chunks, _ := splitPNG(data)
		c.avatar = joinPNG(withoutText(chunks))
	case kind == "image/jpeg", kind == "image/gif", kind == "image/webp":
		c.avatar = data
	default:
		c.note("its picture is not a PNG, JPEG, GIF or WebP, and was left out")
	}
}
