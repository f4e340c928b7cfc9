package bridges

import "strings"

// fence is the opening line of a fenced code block. The zero value is no block.
type fence struct {
	marker, info string
}

// after returns the block that is open once line has been read.
func (f fence) after(line string) fence {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return f
	}
	info := strings.TrimLeft(line, line[:1])
	marker := line[:len(line)-len(info)]
	switch {
	case f.marker == "" && !strings.Contains(info, "`"):
		return fence{marker, info}
	case f.marker != "" && info == "" && strings.HasPrefix(marker, f.marker):
		return fence{}
	}
	return f
}

// openFence returns the block that text leaves open.
func openFence(text string) fence {
	var open fence
	for line := range strings.Lines(text) {
		open = open.after(line)
	}
	return open
}

// mapProse rewrites the stretches of Markdown that are outside code.
func mapProse(text string, rewrite func(string) string) string {
	var out strings.Builder
	var open fence
	for line := range strings.Lines(text) {
		before := open
		if open = open.after(line); before.marker != "" || open.marker != "" {
			out.WriteString(line)
			continue
		}
		for line != "" {
			start, end := codeSpan(line)
			out.WriteString(rewrite(line[:start]))
			out.WriteString(line[start:end])
			line = line[end:]
		}
	}
	return out.String()
}

// codeSpan locates the first run of backticks, together with the code that it
// encloses if it has a partner. Without one, the span is empty and at the end.
func codeSpan(line string) (start, end int) {
	start = strings.IndexByte(line, '`')
	if start < 0 {
		return len(line), len(line)
	}
	end = len(line) - len(strings.TrimLeft(line[start:], "`"))
	if length := strings.Index(line[end:], line[start:end]); length >= 0 {
		end += length + end - start
	}
	return start, end
}
