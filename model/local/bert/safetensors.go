package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unsafe"
)

const longestHeader = 8 << 20

var errNotSafetensors = errors.New("the weights are not a whole safetensors file")

// tensor is an entry of a safetensors header.
type tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// tensors is a safetensors file: the header's length, the header, and the values.
type tensors struct {
	index  map[string]tensor
	values *io.SectionReader
}

func openTensors(file *io.SectionReader) (tensors, error) {
	var length int64
	if binary.Read(io.NewSectionReader(file, 0, 8), binary.LittleEndian, &length) != nil ||
		length < 0 || length > min(longestHeader, file.Size()-8) {
		return tensors{}, errNotSafetensors
	}
	t := tensors{values: io.NewSectionReader(file, 8+length, file.Size()-8-length)}
	if json.NewDecoder(io.NewSectionReader(file, 8, length)).Decode(&t.index) != nil {
		return tensors{}, errNotSafetensors
	}
	return t, nil
}

// find returns where a tensor's values lie, having checked that they all do.
func (t tensors) find(name string, shape ...int) (*io.SectionReader, error) {
	entry, ok := t.index[name]
	if !ok {
		// A model with a head on top keeps the encoder under this prefix.
		entry, ok = t.index["bert."+name]
	}
	size := int64(4)
	for _, n := range shape {
		size *= int64(n)
	}
	start, end := entry.Offsets[0], entry.Offsets[1]
	switch {
	case !ok:
		return nil, fmt.Errorf("the weights lack %s", name)
	case entry.Type != "F32":
		return nil, fmt.Errorf("the weights are %q, and only F32 is supported", entry.Type)
	case !slices.Equal(entry.Shape, shape):
		return nil, fmt.Errorf("%s has shape %v, but config.json implies %v", name, entry.Shape, shape)
	case start < 0 || end < start || end > t.values.Size() || end-start != size:
		return nil, errNotSafetensors
	}
	return io.NewSectionReader(t.values, start, size), nil
}

// readFloats fills dst from the values that start at an index. Like the file,
// every processor that this builds for is little-endian.
func readFloats(dst []float32, values io.ReaderAt, index int) error {
	_, err := values.ReadAt(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), 4*len(dst)), 4*int64(index))
	return err
}
