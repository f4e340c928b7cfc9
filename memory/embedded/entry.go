package embedded

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"minds/memory"
)

var le = binary.LittleEndian

// entry is a record as the index needs it, analysed when written so that
// loading is little more than copying. After the header come a hash for each
// occurrence of a term, in sorted order, and then the vector at a byte a dimension.
type entry []byte

// The offsets of an entry's header. Kind, status and embedder are hashes.
const (
	atSeq      = 0
	atTime     = 8
	atKind     = 16
	atStatus   = 20
	atEmbedder = 24
	atScale    = 28
	atLength   = 32
	atTerms    = 36
)

func hash[T ~string](s T) uint32 { return crc32.ChecksumIEEE([]byte(s)) }

func hashAll[T ~string](values []T) []uint32 {
	hashes := make([]uint32, len(values))
	for i, value := range values {
		hashes[i] = hash(value)
	}
	slices.Sort(hashes)
	return hashes
}

func newEntry(seq int64, r *memory.Record) entry {
	terms := hashAll(r.Terms())
	levels, scale := quantise[int8](r.Vector, math.MaxInt8)
	e := make([]byte, 0, atTerms+4*len(terms)+len(levels))
	e = le.AppendUint64(e, uint64(seq))
	e = le.AppendUint64(e, uint64(instant(r.Time)))
	header := []uint32{hash(r.Kind), hash(r.Status), hash(r.Embedder), math.Float32bits(scale), uint32(len(terms))}
	for _, word := range append(header, terms...) {
		e = le.AppendUint32(e, word)
	}
	for _, level := range levels {
		e = append(e, byte(level))
	}
	return e
}

func (e entry) word(at int) uint32 { return le.Uint32(e[at:]) }
func (e entry) long(at int) int64  { return int64(le.Uint64(e[at:])) }
func (e entry) length() int        { return int(e.word(atLength)) }
func (e entry) term(i int) uint32  { return e.word(atTerms + 4*i) }
func (e entry) scale() float32     { return math.Float32frombits(e.word(atScale)) }
func (e entry) vector() []byte     { return e[atTerms+4*e.length():] }

// whole reports whether e is as long as its header says.
func (e entry) whole() bool { return len(e) >= atTerms && e.length() <= (len(e)-atTerms)/4 }

// quantise returns whole numbers up to top which, times scale, give v at unit length.
func quantise[T int8 | int16](v []float32, top float64) (levels []T, scale float32) {
	var peak, squares float64
	for _, x := range v {
		peak = max(peak, math.Abs(float64(x)))
	}
	levels = make([]T, len(v))
	if peak == 0 {
		return levels, 0
	}
	for i, x := range v {
		level := math.Round(float64(x) / peak * top)
		levels[i] = T(level)
		squares += level * level
	}
	return levels, float32(1 / math.Sqrt(squares))
}

func encodeVector(v []float32) []byte {
	encoded, _ := binary.Append(nil, le, v) // A slice of floats always encodes.
	return encoded
}

func decodeVector(encoded []byte) []float32 {
	if len(encoded) == 0 {
		return nil
	}
	v := make([]float32, len(encoded)/4)
	_, _ = binary.Decode(encoded, le, v) // v is no longer than the bytes.
	return v
}
