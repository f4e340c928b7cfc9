package gguf

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

var ggufNames = strings.NewReplacer(
	"model.embed_tokens", "token_embd", "model.norm", "output_norm", "lm_head", "output", "model.layers", "blk",
	"input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
	"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k", "self_attn.v_proj", "attn_v", "self_attn.o_proj", "attn_output",
	"mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down",
)

// tensor is a vector or a matrix of bfloat16 values.
type tensor struct {
	name  string
	shape []int64
	data  *io.SectionReader
	// heads is set for a matrix whose rows are in the checkpoint's rotary order.
	heads int64
}

func readTensors(file io.ReaderAt, c checkpoint) ([]tensor, error) {
	const lengthSize, headerLimit = 8, 16 << 20
	var length int64
	if err := binary.Read(io.NewSectionReader(file, 0, lengthSize), binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	var header map[string]struct {
		Dtype   string
		Shape   []int64
		Offsets [2]int64 `json:"data_offsets"`
	}
	if err := json.NewDecoder(io.NewSectionReader(file, lengthSize, min(max(length, 0), headerLimit))).Decode(&header); err != nil {
		return nil, err
	}
	delete(header, "__metadata__")
	var tensors []tensor
	for _, name := range slices.Sorted(maps.Keys(header)) {
		info := header[name]
		size := int64(2)
		for _, extent := range info.Shape {
			size *= max(extent, 0)
		}
		if info.Dtype != "BF16" || len(info.Shape) == 0 || size <= 0 || size != info.Offsets[1]-info.Offsets[0] {
			return nil, fmt.Errorf("%q is not a whole bfloat16 tensor", name)
		}
		t := tensor{name: ggufNames.Replace(name), shape: info.Shape, data: io.NewSectionReader(file, lengthSize+length+info.Offsets[0], size)}
		if strings.Contains(t.name, ".attn_q.") {
			t.heads = int64(c.Heads)
		} else if strings.Contains(t.name, ".attn_k.") {
			t.heads = int64(c.KeyHeads)
		}
		tensors = append(tensors, t)
	}
	return tensors, nil
}

// stored is the type and size in the GGUF file. llama.cpp wants vectors as float32.
func (t tensor) stored() (kind uint32, size int64) {
	const float32Type, bfloat16Type = 0, 30
	if len(t.shape) == 1 {
		return float32Type, 2 * t.data.Size()
	}
	return bfloat16Type, t.data.Size()
}

func (t tensor) copyTo(out io.Writer) error {
	if len(t.shape) > 1 && t.heads == 0 {
		_, err := io.CopyN(out, t.data, t.data.Size())
		return err
	}
	data, err := io.ReadAll(t.data)
	if err != nil {
		return err
	}
	if int64(len(data)) < t.data.Size() {
		return io.ErrUnexpectedEOF
	}
	if len(t.shape) == 1 {
		data = widen(data)
	} else if t.shape[0]%(2*t.heads) == 0 {
		data = interleave(data, int(t.shape[0]), int(t.heads))
	} else {
		return fmt.Errorf("%q does not divide into heads", t.name)
	}
	_, err = out.Write(data)
	return err
}

// widen turns bfloat16 into float32, of which it is the upper half.
func widen(data []byte) []byte {
	wide := make([]byte, 0, 2*len(data))
	for value := range slices.Chunk(data, 2) {
		wide = append(wide, 0, 0, value[0], value[1])
	}
	return wide
}

// interleave pairs each row in the first half of a head with its partner in the
// second half, since llama.cpp rotates neighbours.
func interleave(data []byte, rows, heads int) []byte {
	row, paired := len(data)/rows, make([]byte, 0, len(data))
	for head := range slices.Chunk(data, len(data)/heads) {
		half := len(head) / 2
		for at := 0; at < half; at += row {
			paired = append(append(paired, head[at:at+row]...), head[half+at:half+at+row]...)
		}
	}
	return paired
}
