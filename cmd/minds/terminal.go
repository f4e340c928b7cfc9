package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"minds/console"
	"minds/minds"
)

const (
	linesOnEntry = 6
	ctrlC        = 3
	faint        = "2"
)

// screen is a chat in a terminal. Below the lines that stay, it shows either
// the line being typed or a preview of the reply being written.
type screen struct {
	editor *term.Terminal

	mu sync.Mutex
	// waiting is set from when a line is entered until it has been answered.
	waiting     bool
	previewRows int
	shown       map[string]bool
}

func (c *chat) interactive(ctx context.Context, before console.Transcript) error {
	// Whatever holds a reply up is shown in its preview.
	logAtLeast(slog.LevelError)
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), cooked) }()
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	s := &screen{shown: map[string]bool{}}
	s.editor = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys(ctx, leave), os.Stdout}, speaker(c.where.From, "1")+" ")
	s.editor.SetBracketedPasteMode(true)
	defer s.editor.SetBracketedPasteMode(false)

	s.print(paint(faint, c.welcome(before)))
	for _, said := range before.Lines[max(0, len(before.Lines)-linesOnEntry):] {
		s.print(paint(faint, harmless(said.Name+": "+said.Text)))
	}
	go c.follow(ctx, s)
	for {
		text, err := s.read()
		if err != nil {
			fmt.Print("\r\n")
			return nil
		}
		if text != "" {
			c.exchange(ctx, s, text)
		}
	}
}

func (c *chat) welcome(before console.Transcript) string {
	var names []string
	for _, m := range c.status.Minds {
		if slices.Contains(before.Minds, m.ID) {
			names = append(names, harmless(m.Name))
		}
	}
	where := "A private chat with " + strings.Join(names, ", ") + "."
	if c.where.Room != "" {
		where = "You are in " + harmless(c.where.Room) + " with " + strings.Join(names, ", ") + ". Call one by name, or greet everyone."
	}
	return where + " !help lists commands, and Ctrl-D leaves."
}

// keys passes on what is typed, and notices Ctrl-C even while a reply is awaited.
func keys(ctx context.Context, interrupt func()) io.Reader {
	r, w := io.Pipe()
	typed := make(chan []byte, 1024)
	context.AfterFunc(ctx, func() { _ = w.Close() })
	go func() {
		defer interrupt()
		for {
			buffer := make([]byte, 1024)
			n, err := os.Stdin.Read(buffer)
			if err != nil || bytes.IndexByte(buffer[:n], ctrlC) >= 0 {
				return
			}
			typed <- buffer[:n]
		}
	}()
	go func() {
		for chunk := range typed {
			_, _ = w.Write(chunk)
		}
	}()
	return r
}

// read takes pasted lines as one message.
func (s *screen) read() (string, error) {
	var text []string
	for {
		_ = s.editor.SetSize(size())
		line, err := s.editor.ReadLine()
		if text = append(text, line); !errors.Is(err, term.ErrPasteIndicator) {
			return strings.TrimSpace(strings.Join(text, "\n")), err
		}
	}
}

func (c *chat) exchange(ctx context.Context, s *screen, text string) {
	s.setWaiting(true)
	s.preview(minds.Preview{})
	outcome, err := c.say(ctx, text)
	s.setWaiting(false)
	for _, said := range slices.Concat(outcome.Reactions, outcome.Replies) {
		s.show(said)
	}
	for _, p := range outcome.Problems {
		s.print(paint(faint, harmless(p.Mind+" did not answer: "+p.Cause)))
	}
	if err != nil && ctx.Err() == nil {
		s.print(paint("31", harmless(err.Error())))
	} else if err == nil && len(outcome.Replies)+len(outcome.Reactions)+len(outcome.Problems) == 0 {
		s.print(paint(faint, "(no answer)"))
	}
}

// follow shows previews, and what the Minds say unasked, until ctx ends.
func (c *chat) follow(ctx context.Context, s *screen) {
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		response, err := c.client.send(ctx, http.MethodGet, "events?"+c.query(), nil)
		if err != nil {
			continue
		}
		stream := bufio.NewScanner(response.Body)
		for stream.Buffer(nil, 1<<20); stream.Scan(); {
			var event minds.Event
			_ = json.Unmarshal(bytes.TrimPrefix(stream.Bytes(), []byte("data: ")), &event)
			if event.Said != nil {
				s.show(*event.Said)
			} else if event.Preview != nil {
				s.preview(*event.Preview)
			}
		}
		_ = response.Body.Close()
	}
}

func (s *screen) setWaiting(waiting bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = waiting
	s.erasePreview()
}

func (s *screen) show(said minds.Said) {
	s.mu.Lock()
	seen := s.shown[said.ID]
	s.shown[said.ID] = true
	s.mu.Unlock()
	if !seen {
		s.print(mindsName(said.Name) + " " + harmless(said.Text))
	}
}

func (s *screen) print(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erasePreview()
	fmt.Fprintln(s.editor, wrap(text))
}

// preview shows as much of the end of a reply as can be erased again.
func (s *screen) preview(p minds.Preview) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.waiting || s.shown[p.ID] {
		return
	}
	text := paint(faint, "…")
	if p.Waiting != "" {
		text = paint(faint, harmless(p.Name+" will answer when this is mended: "+p.Waiting))
	} else if p.Name != "" {
		text = mindsName(p.Name) + " " + harmless(p.Text) + text
	}
	_, height := size()
	rows := strings.Split(wrap(text), "\n")
	rows = rows[max(0, len(rows)-height+2):]
	s.erasePreview()
	fmt.Print(strings.Join(rows, "\r\n"), "\r\n")
	s.previewRows = len(rows)
}

func (s *screen) erasePreview() {
	if s.previewRows > 0 {
		fmt.Print(ansi.CursorUp(s.previewRows), "\r", ansi.EraseScreenBelow)
		s.previewRows = 0
	}
}

func size() (width, height int) {
	if width, height, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 10 && height > 2 {
		return width, height
	}
	return 80, 24
}

func wrap(text string) string {
	width, _ := size()
	return ansi.Wrap(strings.ReplaceAll(text, "\t", "    "), width-1, "")
}

// mindsName gives each name the same one of five colours every time.
func mindsName(name string) string {
	return speaker(name, fmt.Sprintf("1;%d", 32+crc32.ChecksumIEEE([]byte(name))%5))
}

func speaker(name, style string) string { return paint(style, harmless(name)+":") }

func paint(style, text string) string {
	if os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}
