package backup

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"
	quickjson "github.com/segmentio/encoding/json"

	"minds/desk"
	"minds/memory"
)

const (
	formatVersion = 1
	// maxLine bounds what a damaged file can make a restore hold in memory.
	maxLine = 128 << 20
	// blockSize is how much of the file is read or written at a time.
	blockSize = 256 << 10
)

// A backup is gzipped JSON Lines: a header, then items, the last of which is the checksum.
type header struct {
	Version int       `json:"minds_backup"`
	Created time.Time `json:"created"`
}

// item is one line. A doc, log entry or record belongs to the last space named before it.
type item struct {
	Space  string         `json:"space,omitempty"`
	Doc    string         `json:"doc,omitempty"`
	Log    string         `json:"log,omitempty"`
	Record *memory.Record `json:"record,omitempty"`
	File   string         `json:"file,omitempty"`
	// Value is the content, or a record's vector as little-endian float32s.
	Value []byte `json:"value,omitempty"`
	// SHA256 covers every line before this one.
	SHA256 string `json:"sha256,omitempty"`
}

func recordItem(r memory.Record) item {
	vector, _ := binary.Append(nil, binary.LittleEndian, r.Vector) // float32s always encode
	r.Vector = nil
	return item{Record: &r, Value: vector}
}

func (it item) record() memory.Record {
	r := *it.Record
	if len(it.Value) > 0 {
		r.Vector = make([]float32, len(it.Value)/4)
		_, _ = binary.Decode(it.Value, binary.LittleEndian, r.Vector) // check has seen to its length
	}
	return r
}

func (it item) check(space string) error {
	_, inMind := desk.MindOf(space)
	switch {
	case it.Record != nil && (!inMind || it.Record.ID == "" || len(it.Value)%4 != 0):
		return errors.New("a memory is malformed")
	case it.File != "" && !isHomeFile(it.File):
		return fmt.Errorf("%q is no file of a home", it.File)
	case it.File == "" && (space == "" || it.Space+it.Doc+it.Log == "" && it.Record == nil):
		return errors.New("an item is out of place")
	}
	return nil
}

type encoder struct {
	file *bufio.Writer
	gzip *gzip.Writer
	sum  hash.Hash
}

func newEncoder(w io.Writer) *encoder {
	file := bufio.NewWriterSize(w, blockSize)
	compressor, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // the level is valid
	return &encoder{file: file, gzip: compressor, sum: sha256.New()}
}

func (e *encoder) line(v any) error {
	line, err := json.Marshal(v)
	if err != nil {
		return err
	}
	if len(line) >= maxLine {
		return fmt.Errorf("one item is over the limit of %d MiB", maxLine>>20)
	}
	_, err = io.MultiWriter(e.gzip, e.sum).Write(append(line, '\n'))
	return err
}

func (e *encoder) finish() error {
	if err := e.line(item{SHA256: hex.EncodeToString(e.sum.Sum(nil))}); err != nil {
		return err
	}
	return cmp.Or(e.gzip.Close(), e.file.Flush())
}

// decodeLine keeps long lines from the quick decoder, which has no limit on nesting.
func decodeLine(line []byte, it *item) error {
	if len(line) > 64<<10 {
		return json.Unmarshal(line, it)
	}
	return quickjson.Unmarshal(line, it)
}

// scan passes each item to visit with its space. Only once it has returned
// without error is the file known to be whole.
func scan(r io.Reader, visit func(space string, it item) error) (summary Summary, err error) {
	lines, head, err := openLines(r)
	if err != nil {
		return summary, err
	}
	summary.Created = head.Created
	sum, space := sha256.New(), ""
	for number := 2; ; number++ {
		sum.Write(lines.Bytes())
		sum.Write([]byte{'\n'})
		var it item
		if !lines.Scan() || decodeLine(lines.Bytes(), &it) != nil {
			return summary, fmt.Errorf("the backup is cut short or damaged at line %d", number)
		}
		if it.SHA256 != "" {
			if it.SHA256 != hex.EncodeToString(sum.Sum(nil)) || lines.Scan() || lines.Err() != nil {
				return summary, errors.New("the backup is damaged: it does not match its checksum")
			}
			summary.checksum = it.SHA256
			return summary, nil
		}
		if it.Space != "" {
			space = it.Space
		}
		if err := it.check(space); err != nil {
			return summary, fmt.Errorf("the backup is damaged at line %d: %w", number, err)
		}
		summary.count(it)
		if err := visit(space, it); err != nil {
			return summary, err
		}
	}
}

// openLines returns a scanner that stands on the header.
func openLines(r io.Reader) (lines *bufio.Scanner, head header, err error) {
	text, err := gzip.NewReader(bufio.NewReaderSize(r, blockSize))
	if err != nil {
		return nil, head, fmt.Errorf("this is not a minds backup: %w", err)
	}
	lines = bufio.NewScanner(text)
	lines.Buffer(nil, maxLine)
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &head) != nil || head.Version < 1 {
		return nil, head, errors.New("this is not a minds backup, or its header is damaged")
	}
	if head.Version > formatVersion {
		return nil, head, fmt.Errorf("the backup has format version %d, and this build reads up to %d: upgrade minds", head.Version, formatVersion)
	}
	return lines, head, nil
}
