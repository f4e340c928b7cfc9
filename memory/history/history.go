// Package history reads chat exports and documents as plain lines.
package history

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"minds/bridges"
)

// maxEntry bounds one message with its metadata, or one line of a document.
const maxEntry = 4 << 20

var (
	errTooLong = fmt.Errorf("longer than the limit of %d MiB for one message or line", maxEntry>>20)
	errNotText = errors.New("not UTF-8 text: save the file as UTF-8")
	errFormat  = errors.New("not a known format: expected a JSON Lines history, a SillyTavern chat, " +
		"a DiscordChatExporter or Element export in JSON (unzipped), or a document named .md or .txt")
	// errStopped unwinds a reader whose caller wants no more lines.
	errStopped = errors.New("stopped")
)

// Line is one message of a chat, or one passage of a document.
type Line struct {
	// ID is the file's own, or else derived from the content. It is never
	// empty, is unique within Room, and is the same each time the file is read.
	ID string
	// Time is zero if the file gives none, as for lore.
	Time time.Time
	// Room is "discord:<channel id>", "matrix:<room id>", whatever a history
	// file says, or empty if the file names none.
	Room string
	// From has an ID, in the bridges' form, only if the format gives one.
	From bridges.Person
	// Text is never empty from Read. A lore passage starts with its headings.
	Text string
	// ReplyTo is the ID of the line that this one answers, if any.
	ReplyTo  string
	Mentions []bridges.Person
	// Lore marks a passage of a document, which has no sender.
	Lore bool
}

// Read yields the lines of a file in order, and stops after the first error,
// which names the file and the line. The format is recognised from the content
// and from name's extension. A file with nothing to read is an error.
func Read(name string, r io.Reader) iter.Seq2[Line, error] { return read(name, r, false) }

// ReadAll is Read, but also yields messages that have no words, such as a picture alone.
func ReadAll(name string, r io.Reader) iter.Seq2[Line, error] { return read(name, r, true) }

func read(name string, r io.Reader, wordless bool) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		ids, found := newIDs(), false
		err := parse(name, r, func(l Line) error {
			l.Text = strings.TrimSpace(strings.ReplaceAll(l.Text, "\r\n", "\n"))
			if l.Text == "" && !wordless {
				return nil
			}
			if fresh, err := ids.admit(&l); !fresh {
				return err
			}
			if found = true; !yield(l, nil) {
				return errStopped
			}
			return nil
		})
		if err == nil && !found {
			err = errors.New("holds no readable messages or text")
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Line{}, fmt.Errorf("%s: %w", name, err))
		}
	}
}

func parse(name string, r io.Reader, emit func(Line) error) error {
	in := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	head, err := in.Peek(in.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	head = bytes.TrimSpace(head)
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case slices.Contains([]string{".md", ".markdown"}, extension):
		return readLore(in, emit)
	case extension == ".txt" && !regexp.MustCompile(`^(\[\s*)?\{\s*"`).Match(head):
		return readLore(in, emit)
	case len(head) == 0 || head[0] == '{' || head[0] == '[' || extension == ".jsonl":
		return readJSON(in, emit)
	}
	return errFormat
}

func atLine(n int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", n, err)
}
