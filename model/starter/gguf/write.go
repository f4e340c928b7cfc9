package gguf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

const version, alignment = 3, 32

// The format's codes for the types of values.
const (
	uint32Code  uint32 = 4
	int32Code   uint32 = 5
	float32Code uint32 = 6
	stringCode  uint32 = 8
	arrayCode   uint32 = 9
)

type entry struct {
	key   string
	value any
}

type header struct{ bytes.Buffer }

// put appends strings and fixed-size values, which cannot fail.
func (h *header) put(values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			h.put(uint64(len(text)), []byte(text))
		} else {
			_ = binary.Write(h, binary.LittleEndian, value)
		}
	}
}

func (h *header) putEntry(e entry) {
	switch value := e.value.(type) {
	case string:
		h.put(e.key, stringCode, value)
	case uint32:
		h.put(e.key, uint32Code, value)
	case float32:
		h.put(e.key, float32Code, value)
	case []int32:
		h.put(e.key, arrayCode, int32Code, uint64(len(value)), value)
	case []string:
		h.put(e.key, arrayCode, stringCode, uint64(len(value)))
		for _, text := range value {
			h.put(text)
		}
	}
}

func padding(size int64) []byte { return make([]byte, -size&(alignment-1)) }

func write(out io.Writer, metadata []entry, tensors []tensor) error {
	var h header
	h.put([]byte("GGUF"), uint32(version), uint64(len(tensors)), uint64(len(metadata)))
	for _, e := range metadata {
		h.putEntry(e)
	}
	var offset int64
	for _, t := range tensors {
		kind, size := t.stored()
		innermostFirst := slices.Clone(t.shape)
		slices.Reverse(innermostFirst)
		h.put(t.name, uint32(len(t.shape)), innermostFirst, kind, offset)
		offset += size + int64(len(padding(size)))
	}
	h.put(padding(int64(h.Len())))
	if _, err := h.WriteTo(out); err != nil {
		return err
	}
	for _, t := range tensors {
		if err := t.copyTo(out); err != nil {
			return fmt.Errorf("copy %q: %w", t.name, err)
		}
		_, size := t.stored()
		if _, err := out.Write(padding(size)); err != nil {
			return err
		}
	}
	return nil
}
