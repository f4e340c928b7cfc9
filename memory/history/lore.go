package history

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// passageBytes is the most text in a passage, its headings aside: small
	// enough that several fit in a prompt.
	passageBytes = 800
	// headingBytes is the longest line that is taken for a heading.
	headingBytes = 200
)

// document cuts Markdown or plain text into passages, at headings and then
// between paragraphs, sentences or words.
type document struct {
	emit     func(Line) error
	headings [6]string
	// bare is the level of the latest heading while no text has followed it.
	bare int
	// text is what has not yet been emitted.
	text string
	// fence is the mark that will close the code block or front matter now open.
	fence string
}

func readLore(r io.Reader, emit func(Line) error) error {
	d := &document{emit: emit}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxEntry)
	n := 1
	for ; lines.Scan(); n++ {
		line := strings.TrimRight(lines.Text(), " \t\r")
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return atLine(n, errNotText)
		}
		if n == 1 && line == "---" {
			d.fence = line
		} else if err := d.add(line); err != nil {
			return err
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return atLine(n, errTooLong)
	} else if err != nil {
		return err
	}
	return d.heading(1, "")
}

func (d *document) add(line string) error {
	trimmed := strings.TrimLeft(line, " ")
	title := strings.TrimLeft(line, "#")
	level := len(line) - len(title)
	switch {
	case d.fence == "---" && line == d.fence:
		d.fence, line = "", ""
	case d.fence != "":
		if strings.HasPrefix(trimmed, d.fence) {
			d.fence = ""
		}
	case strings.HasPrefix(trimmed, "```") && !strings.Contains(strings.TrimLeft(trimmed, "`"), "`"), strings.HasPrefix(trimmed, "~~~"):
		d.fence = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, trimmed[:1]))]
	case level >= 1 && level <= len(d.headings) && strings.HasPrefix(title, " ") && len(title) <= headingBytes:
		return d.heading(level, strings.TrimSpace(withoutClosingMarks(title)))
	case len(line) >= 3 && strings.Trim(line, "=") == "":
		return d.underline(1)
	case len(line) >= 3 && strings.Trim(line, "-") == "":
		return d.underline(2)
	}
	return d.write(line)
}

func withoutClosingMarks(title string) string {
	if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
		return open
	}
	return title
}

// underline makes a heading of the line above, if that stands alone. Otherwise it is a rule.
func (d *document) underline(level int) error {
	start := 0
	if i := strings.LastIndex(d.text, "\n\n"); i >= 0 {
		start = i + 2
	}
	title := strings.TrimSpace(d.text[start:])
	if title == "" || strings.Contains(title, "\n") || len(title) > headingBytes {
		return d.write("")
	}
	d.text = d.text[:start]
	return d.heading(level, title)
}

// heading ends the section before it. A heading with nothing under it is a passage by itself.
func (d *document) heading(level int, title string) error {
	if strings.TrimSpace(d.text) != "" || d.bare >= level {
		if err := d.passage(d.text); err != nil {
			return err
		}
	}
	clear(d.headings[level-1:])
	d.headings[level-1], d.bare, d.text = title, level, ""
	return nil
}

func (d *document) write(line string) error {
	if line == "" && (d.text == "" || strings.HasSuffix(d.text, "\n\n")) {
		return nil
	}
	d.text += line + "\n"
	for len(d.text) > passageBytes+1 {
		end := cut(d.text)
		if err := d.passage(d.text[:end]); err != nil {
			return err
		}
		d.text = strings.TrimLeft(d.text[end:], " \n")
	}
	return nil
}

// cut finds the best place within passageBytes to end a passage.
func cut(text string) int {
	window := text[:passageBytes]
	for _, marks := range [][]string{{"\n\n"}, {". ", ".\n", "! ", "? ", "。", "！", "？"}, {"\n"}, {" "}} {
		end := 0
		for _, mark := range marks {
			if i := strings.LastIndex(window, mark); i >= 0 {
				end = max(end, i+len(mark))
			}
		}
		if end >= passageBytes/4 {
			return end
		}
	}
	end := passageBytes
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

func (d *document) passage(text string) error {
	headings := slices.DeleteFunc(slices.Clone(d.headings[:]), func(h string) bool { return h == "" })
	d.bare = 0
	return d.emit(Line{Lore: true, Text: strings.Join(headings, " > ") + "\n" + strings.TrimSpace(text)})
}
