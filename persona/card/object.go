package card

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"minds/config"
	"minds/persona"
)

const (
	maxJSONDepth  = 64
	maxJSONTokens = 2_000_000
)

// object is a JSON object as cards really hold them, where any value may be
// missing, null or of another type than the specification says.
type object map[string]any

func parseJSON(file string, data []byte) (object, error) {
	if len(data) > maxPartSize {
		return nil, fmt.Errorf("its JSON is larger than the limit of %d MB", maxPartSize>>20)
	}
	text, err := config.DecodeText(file, data)
	if err != nil {
		return nil, err
	}
	if syntax := new(json.SyntaxError); errors.As(json.Unmarshal([]byte(text), new(struct{})), &syntax) {
		line := 1 + strings.Count(text[:min(len(text), max(0, int(syntax.Offset)-1))], "\n")
		return nil, &config.FileError{File: file, Line: line, Message: "this is not valid JSON: " + syntax.Error()}
	}
	if err := checkJSONShape(text); err != nil {
		return nil, err
	}
	var root object
	if err := newDecoder(text).Decode(&root); err != nil || root == nil {
		return nil, errors.New("its JSON is not an object")
	}
	return root, nil
}

// newDecoder keeps numbers as written, so that a long id in an extension survives.
func newDecoder(text string) *json.Decoder {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder
}

func checkJSONShape(text string) error {
	decoder, depth := newDecoder(text), 0
	for range maxJSONTokens {
		switch token, _ := decoder.Token(); token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if depth == 0 {
			return nil
		}
		if depth > maxJSONDepth {
			return fmt.Errorf("its JSON is nested more than %d levels deep", maxJSONDepth)
		}
	}
	return fmt.Errorf("its JSON has more than %d keys and values", maxJSONTokens)
}

func (o object) json() []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(o) // it holds only what JSON can
	return out.Bytes()
}

func asObject(value any) object {
	if o, ok := value.(object); ok {
		return o
	}
	o, _ := value.(map[string]any)
	return o
}

// clone is a shallow copy that is never nil.
func (o object) clone() object {
	copied := object{}
	maps.Copy(copied, o)
	return copied
}

func (o object) keys() []string { return slices.Sorted(maps.Keys(o)) }

// get returns the first value that is not empty among keys, however they are spelled.
func (o object) get(keys ...string) any {
	for _, key := range keys {
		if !empty(o[key]) {
			return o[key]
		}
		found, folded := "", config.FoldKey(key)
		for other, value := range o {
			if other > found && config.FoldKey(other) == folded && !empty(value) {
				found = other
			}
		}
		if found != "" {
			return o[found]
		}
	}
	return nil
}

func empty(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value) == ""
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil
}

func (o object) text(keys ...string) string { return asText(o.get(keys...)) }

// asText also tidies, so that the text can be written as a YAML block.
func asText(value any) string {
	var lines []string
	switch value := value.(type) {
	case nil:
	case []any:
		lines = asTexts(value)
	case map[string]any:
		for _, key := range object(value).keys() {
			if text := strings.Join(asTexts(value[key]), ", "); text != "" {
				lines = append(lines, asText(key)+": "+text)
			}
		}
	default:
		text := strings.ReplaceAll(fmt.Sprint(value), "\r\n", "\n")
		for line := range strings.SplitSeq(strings.Map(tidyRune, text), "\n") {
			lines = append(lines, strings.TrimRightFunc(line, unicode.IsSpace))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func tidyRune(r rune) rune {
	switch {
	case r == '\n', r == '\r', r == '\u2028', r == '\u2029':
		return '\n'
	case r == '\t':
		return ' '
	case unicode.IsControl(r), r == '\ufeff', r == '\u200b':
		return -1
	}
	return r
}

func asTexts(value any) []string {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	var texts []string
	for _, item := range items {
		if text := asText(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (o object) flag(keys ...string) bool {
	set, _ := strconv.ParseBool(o.text(keys...))
	return set
}

func (o object) number(keys ...string) int {
	number, _ := strconv.ParseFloat(o.text(keys...), 64)
	if number > -1e9 && number < 1e9 {
		return int(number)
	}
	return 0
}

func tidyName(name string) string {
	return strings.TrimSpace(fmt.Sprintf("%.*s", persona.MaxNameLength, strings.Join(strings.Fields(asText(name)), " ")))
}

// unused lists the keys with a value that are not among used.
func (o object) unused(used ...string) []string {
	known := map[string]bool{}
	for _, key := range used {
		known[config.FoldKey(key)] = true
	}
	return slices.DeleteFunc(o.keys(), func(key string) bool { return empty(o[key]) || known[config.FoldKey(key)] })
}
