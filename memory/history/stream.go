package history

import (
	"bytes"
	"encoding/json"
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
	decoder *json.Decoder
	emit    func(Line) error
	// header holds an export's fields other than its messages.
	header map[string]json.RawMessage
	// format is recognised from the first entry.
	format format
}

func readJSON(r io.Reader, emit func(Line) error) error {
	in := &tracker{r: r}
	s := &stream{in: in, decoder: json.NewDecoder(in), emit: emit}
	err := s.read()
	return atLine(in.line(), explain(err))
}

func (s *stream) read() error {
	first, err := s.decoder.Token()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	case first == json.Delim('['):
		err = s.array()
	case first == json.Delim('{'):
		err = s.firstObject()
	default:
		return errNotObject
	}
	for err == nil {
		s.in.mark(s.decoder.InputOffset())
		var entry json.RawMessage
		if err = s.decoder.Decode(&entry); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = s.convert(entry)
		}
	}
	return err
}

// firstObject reads field by field, since the object may be a whole export.
func (s *stream) firstObject() error {
	s.header = map[string]json.RawMessage{}
	export := false
	for s.decoder.More() {
		token, err := s.decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if key = plainKey(key); key == "messages" {
			export, err = true, s.messages()
		} else {
			var value json.RawMessage
			err = s.decoder.Decode(&value)
			s.header[key] = value
		}
		if err != nil {
			return err
		}
	}
	if _, err := s.decoder.Token(); err != nil || export {
		return err
	}
	return s.convert(s.in.upTo(s.decoder.InputOffset()))
}

func (s *stream) messages() error {
	if open, err := s.decoder.Token(); err != nil {
		return err
	} else if open != json.Delim('[') {
		return errors.New(`"messages" must be a list`)
	}
	return s.array()
}

func (s *stream) array() error {
	for s.decoder.More() {
		s.in.mark(s.decoder.InputOffset())
		var entry json.RawMessage
		if err := s.decoder.Decode(&entry); err != nil {
			return err
		}
		if err := s.convert(entry); err != nil {
			return err
		}
	}
	s.in.mark(s.decoder.InputOffset())
	_, err := s.decoder.Token()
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
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file ends in the middle of the JSON: it may have been cut short")
	case errors.As(err, &syntax):
		return fmt.Errorf("not valid JSON: %w", err)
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
