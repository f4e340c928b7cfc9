package bridges

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLanguageBytes bounds what is repeated after a reopened fence.
const maxLanguageBytes = 24

// breaks are the places to cut after, best first.
var breaks = [][]string{
	{"\n\n", "\n\r\n"},
	{"\n"},
	{". ", "! ", "? ", "。", "！", "？"},
	{" ", "\t", "，", "、"},
}

// Split cuts Markdown into parts that each measure at most limit, preferring
// the end of a paragraph, then of a line, a sentence or a word. A code block
// that is cut is closed, and reopened in the next part. Blank text has no parts.
//
// measure gives the size of a part as the network counts it, with whatever the
// bridge adds. It must grow roughly with the text, and let one character fit.
func Split(text string, limit int, measure func(part string) int) []string {
	c := cutter{rest: strings.TrimSpace(text), fits: func(part string) bool { return measure(part) <= limit }}
	var parts []string
	for c.rest != "" {
		if part := c.next(); strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

type cutter struct {
	rest   string
	reopen string // the fence line that rest continues from
	fits   func(string) bool
}

func (c *cutter) next() string {
	end := c.longest(c.render)
	if end == 0 { // the fences alone fill a part, so they are given up
		_, first := utf8.DecodeRuneInString(c.rest)
		end = max(first, c.longest(func(end int) string { return c.rest[:end] }))
		part := c.rest[:end]
		c.rest, c.reopen = c.rest[end:], ""
		return part
	}
	if end < len(c.rest) {
		end = c.bestBreak(end)
	}
	part := c.render(end)
	c.advance(end)
	return part
}

// render is the part that ends at that byte of rest.
func (c *cutter) render(end int) string {
	part := strings.TrimRightFunc(c.reopen+c.rest[:end], unicode.IsSpace)
	if open := openFence(part); open.marker != "" {
		part += "\n" + open.marker
	}
	return part
}

// longest finds where the longest fitting part ends. It measures little more
// than one part's worth of text, however much is left.
func (c *cutter) longest(render func(end int) string) int {
	window := 1024
	for window < len(c.rest) && c.fits(render(c.runeStart(window))) {
		window *= 2
	}
	if window >= len(c.rest) && c.fits(render(len(c.rest))) {
		return len(c.rest)
	}
	tooLong := func(i int) bool { return !c.fits(render(c.runeStart(i + 1))) }
	return c.runeStart(sort.Search(min(window, len(c.rest)), tooLong))
}

func (c *cutter) runeStart(i int) int {
	for back := i; back > i-utf8.UTFMax && back >= 0 && i < len(c.rest); back-- {
		if utf8.RuneStart(c.rest[back]) {
			return back
		}
	}
	return i
}

// bestBreak moves a cut back to a sensible place, giving up two thirds of a part at most.
func (c *cutter) bestBreak(end int) int {
	for _, marks := range breaks {
		cut := 0
		for _, mark := range marks {
			if at := strings.LastIndex(c.rest[:end], mark); at >= 0 {
				cut = max(cut, at+len(mark))
			}
		}
		if cut = c.beforeOpeningFence(cut); cut > end/3 && c.fits(c.render(cut)) {
			return cut
		}
	}
	return end
}

// beforeOpeningFence moves a cut that would leave an empty code block behind.
func (c *cutter) beforeOpeningFence(cut int) int {
	lineStart := strings.LastIndexByte(strings.TrimSuffix(c.rest[:cut], "\n"), '\n') + 1
	if openFence(c.reopen+c.rest[:lineStart]).marker == "" && openFence(c.rest[lineStart:cut]).marker != "" {
		return lineStart
	}
	return cut
}

func (c *cutter) advance(end int) {
	open := openFence(c.reopen + c.rest[:end])
	c.rest, c.reopen = c.rest[end:], ""
	if line, rest, _ := strings.Cut(c.rest, "\n"); open.marker != "" && open.after(line).marker == "" {
		c.rest, open = rest, fence{} // the last part already closed the block
	}
	switch {
	case open.marker == "":
		c.rest = strings.TrimLeftFunc(c.rest, unicode.IsSpace)
	case len(open.info) > maxLanguageBytes:
		c.reopen = open.marker + "\n"
	default:
		c.reopen = open.marker + open.info + "\n"
	}
}
