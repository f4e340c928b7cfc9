package model

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const maxDepth = 32

var (
	errCut    = errors.New("the text ends inside a value")
	errSyntax = errors.New("not JSON")
)

// cutString is what there was of a string when the text ended.
type cutString string

// scanner reads JSON as models write it: it allows trailing commas, raw line
// breaks and stray backslashes in strings, and with errCut it returns the
// value so far.
type scanner struct {
	text string
	at   int
}

// peek skips white space and returns the next byte.
func (s *scanner) peek() (byte, error) {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c, nil
		}
	}
	return 0, errCut
}

// skip consumes one of the bytes in set.
func (s *scanner) skip(set string) (byte, error) {
	c, err := s.peek()
	if err != nil {
		return 0, err
	}
	if strings.IndexByte(set, c) < 0 {
		return 0, errSyntax
	}
	s.at++
	return c, nil
}

func (s *scanner) value(depth int) (any, error) {
	c, err := s.peek()
	switch {
	case err != nil:
		return nil, err
	case depth > maxDepth:
		return nil, errSyntax
	case c == '{':
		return s.object(depth)
	case c == '[':
		return s.list(depth)
	case c == '"':
		text, err := s.quoted()
		if err != nil {
			return cutString(text), err
		}
		return text, nil
	}
	return s.literal()
}

// members calls read for each member between an opening bracket and closing.
func (s *scanner) members(closing string, read func() error) error {
	s.at++
	for {
		if _, err := s.skip(closing); !errors.Is(err, errSyntax) {
			return err
		}
		if err := read(); err != nil {
			return err
		}
		if c, err := s.skip("," + closing); err != nil || c != ',' {
			return err
		}
	}
}

func (s *scanner) object(depth int) (map[string]any, error) {
	fields := map[string]any{}
	return fields, s.members("}", func() error {
		key, err := s.quoted()
		if err != nil {
			return err
		}
		if _, err := s.skip(":"); err != nil {
			return err
		}
		value, err := s.value(depth + 1)
		// An object that was cut off may lack fields that change its meaning.
		if _, nested := value.(map[string]any); err == nil || (value != nil && !nested) {
			fields[key] = value
		}
		return err
	})
}

func (s *scanner) list(depth int) ([]any, error) {
	items := []any{}
	err := s.members("]", func() error {
		item, err := s.value(depth + 1)
		if err == nil {
			items = append(items, item)
		}
		return err
	})
	return items, err
}

func (s *scanner) literal() (any, error) {
	rest := s.text[s.at:]
	end := strings.IndexAny(rest, ",]}{[\" \n\t\r")
	if end < 0 {
		s.at = len(s.text)
		return nil, errCut
	}
	s.at += end
	switch word := rest[:end]; {
	case word == "null":
		return nil, nil
	case word == "true" || word == "false":
		return word == "true", nil
	case json.Valid([]byte(word)):
		return json.Number(word), nil
	}
	return nil, errSyntax
}

func (s *scanner) quoted() (string, error) {
	if _, err := s.skip(`"`); err != nil {
		return "", err
	}
	var text strings.Builder
	for {
		rest := s.text[s.at:]
		stop := strings.IndexAny(rest, `"\`)
		if stop < 0 {
			s.at = len(s.text)
			return text.String() + rest, errCut
		}
		text.WriteString(rest[:stop])
		s.at += stop
		if rest[stop] == '"' {
			s.at++
			return text.String(), nil
		}
		r, size := unescape(rest[stop:])
		if size == 0 {
			s.at = len(s.text)
			return text.String(), errCut
		}
		text.WriteRune(r)
		s.at += size
	}
}

// unescape reads the escape that text starts with. The size is 0 if it is unfinished.
func unescape(text string) (r rune, size int) {
	const letters, meanings = `"\/'bfnrt`, "\"\\/'\b\f\n\r\t"
	if len(text) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(letters, text[1]); i >= 0 {
		return rune(meanings[i]), 2
	}
	first, ok := codeUnit(text)
	switch {
	case !ok && unfinishedUnit(text):
		return 0, 0
	case !ok:
		return '\\', 1
	case !utf16.IsSurrogate(first):
		return first, 6
	case unfinishedUnit(text[6:]):
		return 0, 0
	}
	second, _ := codeUnit(text[6:])
	if r := utf16.DecodeRune(first, second); r != utf8.RuneError {
		return r, 12
	}
	return utf8.RuneError, 6
}

func codeUnit(text string) (rune, bool) {
	if len(text) < 6 || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(unit), err == nil
}

func unfinishedUnit(text string) bool {
	if len(text) >= 6 {
		return false
	}
	_, ok := codeUnit(text + `\u0000`[len(text):])
	return ok
}
