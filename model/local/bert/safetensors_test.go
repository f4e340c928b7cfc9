package bert

import (
	"bytes"
	"encoding/binary"
	"io"
	"testing"
)

func FuzzTensors(f *testing.F) {
	for _, header := range []string{
		`{"__metadata__":{"format":"pt"},"w":{"dtype":"F32","shape":[2,1],"data_offsets":[4,12]}}`,
		`{"w":{"dtype":"F32","shape":[2,1],"data_offsets":[8,16]}}`,
		`{"w":{"dtype":"F32","shape":[2,1],"data_offsets":[9223372036854775804,-9223372036854775804]}}`,
	} {
		f.Add(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+"twelve bytes"...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := openTensors(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		if err != nil {
			return
		}
		if values, err := file.find("w", 2, 1); err == nil {
			if err := readFloats(make([]float32, 2), values, 0); err != nil {
				t.Errorf("a tensor was found but cannot be read: %v", err)
			}
		}
	})
}
