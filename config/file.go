package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the most that is read of any text file that users write.
const MaxFileSize = 8 << 20

const maxReported = 50

// FileError is one mistake in a file. Line is 0 when the whole file is to blame.
type FileError struct {
	File          string
	Line          int
	Path, Message string
}

func (e *FileError) Error() string {
	place := e.File
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", e.File, e.Line)
	}
	if e.Path != "" {
		place += ": " + e.Path
	}
	return strings.Map(printable, place+": "+e.Message)
}

// printable keeps a file's keys from carrying escape sequences to a terminal.
func printable(r rune) rune {
	if r < ' ' || r >= 0x7f && r < 0xa0 {
		return ' '
	}
	return r
}

// joinByLine returns the first mistakes in the order of the file, or nil.
func joinByLine(mistakes []*FileError) error {
	slices.SortStableFunc(mistakes, func(a, b *FileError) int { return cmp.Compare(a.Line, b.Line) })
	var errs []error
	for _, mistake := range mistakes[:min(len(mistakes), maxReported)] {
		errs = append(errs, mistake)
	}
	if more := len(mistakes) - maxReported; more > 0 {
		errs = append(errs, fmt.Errorf("and %d more mistakes", more))
	}
	return errors.Join(errs...)
}

// ReadFile reads a file of at most limit bytes.
func ReadFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, tooLarge(path, limit)
	}
	return data, err
}

func tooLarge(file string, limit int) error {
	return &FileError{File: file, Message: fmt.Sprintf("larger than the limit of %d MB", limit>>20)}
}

// ReadText reads a text file as DecodeText gives it.
func ReadText(path string) (string, error) {
	data, err := ReadFile(path, MaxFileSize)
	if err != nil {
		return "", err
	}
	return DecodeText(path, data)
}

// DecodeText turns the bytes of the named file into text with no byte order
// mark and with \n ending each line.
func DecodeText(file string, data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", &FileError{File: file, Message: err.Error()}
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return text, nil
	}
	bad := slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool {
		return !utf8.ValidString(line) || strings.Contains(line, "\x00")
	})
	return "", &FileError{File: file, Line: bad + 1, Message: "this is not UTF-8 text; save the file as UTF-8"}
}
