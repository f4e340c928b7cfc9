package history

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// format turns one JSON object into a line, or into nil if it is not a message.
type format func(entry json.RawMessage) (*Line, error)

// stream reads JSON entries one at a time: JSON Lines, an array, or the array
// of messages in an export.
type stream struct {
	in      *tracker
	decoder *jsontext.Decoder
	emit    func(Line) error
	// header holds an export's fields other than its messages.
	header map[string]json.RawMessage
	// format is recognised from the first entry.
	format format
}

func readJSON(r io.Reader, emit func(Line) error) error {
	in := &tracker{r: r}
	// Bytes that are not text are refused with the entry that holds them.
	decoder := jsontext.NewDecoder(in, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	s := &stream{in: in, decoder: decoder, emit: emit}
	err := s.read()
	return atLine(in.line(), explain(err))
}

func (s *stream) read() error {
	first, err := s.decoder.ReadToken()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	case first.Kind() == '[':
		err = s.array()
	case first.Kind() == '{':
		err = s.firstObject()
	default:
		return errNotObject
	}
	for err == nil {
		s.in.mark(s.decoder.InputOffset())
		if err = s.entry(); errors.Is(err, io.EOF) {
			return nil
		}
	}
	return err
}

func (s *stream) entry() error {
	entry, err := s.decoder.ReadValue()
	if err != nil {
		return err
	}
	return s.convert(entry)
}

// firstObject reads field by field, since the object may be a whole export.
func (s *stream) firstObject() error {
	s.header = map[string]json.RawMessage{}
	export := false
	for s.decoder.PeekKind() != '}' {
		token, err := s.decoder.ReadToken()
		if err != nil {
			return err
		}
		if key := plainKey(token.String()); key == "messages" {
			export, err = true, s.messages()
		} else {
			var value jsontext.Value
			value, err = s.decoder.ReadValue()
			s.header[key] = value.Clone()
		}
		if err != nil {
			return err
		}
	}
	if _, err := s.decoder.ReadToken(); err != nil || export {
		return err
	}
	return s.convert(s.in.upTo(s.decoder.InputOffset()))
}

func (s *stream) messages() error {
	if open, err := s.decoder.ReadToken(); err != nil {
		return err
	} else if open.Kind() != '[' {
		return errors.New(`"messages" must be a list`)
	}
	return s.array()
}

func (s *stream) array() error {
	for s.decoder.PeekKind() != ']' {
		s.in.mark(s.decoder.InputOffset())
		if err := s.entry(); err != nil {
			return err
		}
	}
	s.in.mark(s.decoder.InputOffset())
	_, err := s.decoder.ReadToken()
	return err
}

var errNotObject = errors.New("expected a JSON object, in braces")

func (s *stream) convert(entry json.RawMessage) error {
	switch entry = bytes.TrimSpace(entry); {
	case string(entry) == "null":
		return nil
	case entry[0] != '{':
		return errNotObject
	case !utf8.Valid(entry):
		return errNotText
	}
	if s.format == nil {
		if err := s.recognise(entry); err != nil {
			return err
		}
	}
	l, err := s.format(entry)
	if l == nil || err != nil {
		return err
	}
	return s.emit(*l)
}

func (s *stream) recognise(entry json.RawMessage) error {
	f, err := readFields(entry)
	switch {
	case f["text"] != nil:
		s.format = ownLine
	case f["author"] != nil && f["timestamp"] != nil:
		s.format, err = discordFormat(s.header["channel"])
	case f["sender"] != nil && f["type"] != nil:
		s.format = elementFormat()
	case f["mes"] != nil || f["chat_metadata"] != nil || f["user_name"] != nil:
		s.format = tavernLine
	case f["from"] != nil:
		s.format = ownLine
	default:
		return errFormat
	}
	return err
}

func plainKey(key string) string { return strings.ToLower(strings.TrimSpace(key)) }

// explain restates the decoder's errors without Go's type names.
func explain(err error) error {
	var syntax *jsontext.SyntacticError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file ends in the middle of the JSON: it may have been cut short")
	case errors.Is(err, errTooLong):
		return errTooLong
	case errors.As(err, &syntax):
		return fmt.Errorf("not valid JSON: %w", syntax.Err)
	case errors.As(err, &mismatch):
		return fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	return err
}

// tracker keeps what has been read since the present entry began, to tell its
// line number and to bound its size.
type tracker struct {
	r        io.Reader
	held     []byte
	offset   int64 // of held in the file
	newlines int   // before held
}

func (t *tracker) Read(p []byte) (int, error) {
	if len(t.held) > maxEntry {
		return 0, errTooLong
	}
	n, err := t.r.Read(p[:min(len(p), 64<<10)])
	t.held = append(t.held, p[:n]...)
	return n, err
}

func (t *tracker) upTo(offset int64) []byte { return t.held[:offset-t.offset] }

// mark says that the next entry begins at offset.
func (t *tracker) mark(offset int64) {
	done := t.upTo(offset)
	t.newlines += bytes.Count(done, []byte("\n"))
	t.held, t.offset = t.held[len(done):], offset
}

func (t *tracker) line() int {
	blank := len(t.held) - len(bytes.TrimLeft(t.held, ", \t\r\n"))
	return 1 + t.newlines + bytes.Count(t.held[:blank], []byte("\n"))
}
