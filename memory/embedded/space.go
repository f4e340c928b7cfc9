package embedded

import (
	"math"
	"math/bits"
	"runtime"
	"slices"

	"github.com/edsrzf/mmap-go"
)

const (
	// blockRows is how many vectors share an allocation, so that growth copies none of them.
	// Most spaces are small, so the first block is made of pieces.
	blockRows = 1024
	pieceRows = 8
	// minShortlist is how many vectors are always compared in full.
	minShortlist = 600
)

// space holds one partition's vectors from one embedder. A large space is first
// scanned at a bit a dimension, and only a shortlist is compared in full.
type space struct {
	embedder uint32
	dims     int
	// slots gives each row's record, or -1.
	slots   []int32
	vacated int
	scales  []float32
	pieces  [][]byte
	blocks  []*block
	// signs tells for each row and dimension whether it lies above centre. Without
	// the centre, embedders whose vectors all point one way would look alike.
	signs  []uint64
	centre []float32
}

type block struct{ bytes []byte }

// newBlock takes memory outside Go's heap, where the collector would reserve as
// much again. The memory lasts while the block is reachable.
func newBlock(size int) *block {
	region, err := mmap.MapRegion(nil, size, mmap.COPY, mmap.ANON, 0)
	if err != nil {
		return &block{make([]byte, size)}
	}
	b := &block{region}
	runtime.AddCleanup(b, func(region mmap.MMap) { _ = region.Unmap() }, region)
	return b
}

func (s *space) words() int { return (s.dims + 63) / 64 }

func (s *space) vector(row int) []byte {
	if row < blockRows {
		return s.pieces[row/pieceRows][row%pieceRows*s.dims:][:s.dims]
	}
	return s.blocks[row/blockRows-1].bytes[row%blockRows*s.dims:][:s.dims]
}

// set writes a vector to a row, or to a new one if row is -1, and returns the row.
func (s *space) set(row int, slot int32, vector []byte, scale float32) int {
	added := row < 0
	if added {
		row = len(s.slots)
		s.slots, s.scales = append(s.slots, slot), append(s.scales, 0)
		s.makeRoom(row)
	}
	copy(s.vector(row), vector)
	s.scales[row] = scale
	switch rows := len(s.slots); {
	case added && (rows == minShortlist || rows == 16*minShortlist):
		s.recentre()
	case s.centre != nil:
		s.sign(row)
	}
	return row
}

func (s *space) makeRoom(row int) {
	switch {
	case row < blockRows && row%pieceRows == 0:
		s.pieces = append(s.pieces, make([]byte, pieceRows*s.dims))
	case row%blockRows == 0:
		s.blocks = append(s.blocks, newBlock(blockRows*s.dims))
	}
}

// vacate gives up a row, and all of the space's memory with its last.
func (s *space) vacate(row int) {
	s.slots[row] = -1
	if s.vacated++; s.vacated == len(s.slots) {
		*s = space{embedder: s.embedder, dims: s.dims}
	}
}

func (s *space) recentre() {
	s.centre = make([]float32, s.dims)
	for row, scale := range s.scales {
		scale /= float32(len(s.scales))
		for i, level := range s.vector(row) {
			s.centre[i] += float32(int8(level)) * scale
		}
	}
	for row := range s.scales {
		s.sign(row)
	}
}

func (s *space) sign(row int) {
	if short := (row+1)*s.words() - len(s.signs); short > 0 {
		s.signs = append(s.signs, make([]uint64, short)...)
	}
	vector, scale := s.vector(row), s.scales[row]
	for w := range s.words() {
		part := vector[w*64 : min(w*64+64, s.dims)]
		centre := s.centre[w*64:][:len(part)]
		var word uint64
		for i, level := range part {
			above := math.Float32bits(centre[i]-float32(int8(level))*scale) >> 31
			word |= uint64(above) << (i & 63)
		}
		s.signs[row*s.words()+w] = word
	}
}

// direction is a query's vector, ready to compare.
type direction struct {
	levels []int16
	scale  float32
}

func newDirection(v []float32) direction {
	levels, scale := quantise[int16](v, 2047)
	return direction{levels, scale}
}

func (s *space) cosine(row int, q direction) float32 {
	return float32(dot(s.vector(row), q.levels)) * s.scales[row] * q.scale
}

func dot(v []byte, q []int16) int {
	var a, b int
	for len(v) >= 8 && len(q) >= 8 {
		a += int(int8(v[0]))*int(q[0]) + int(int8(v[1]))*int(q[1]) + int(int8(v[2]))*int(q[2]) + int(int8(v[3]))*int(q[3])
		b += int(int8(v[4]))*int(q[4]) + int(int8(v[5]))*int(q[5]) + int(int8(v[6]))*int(q[6]) + int(int8(v[7]))*int(q[7])
		v, q = v[8:], q[8:]
	}
	for i, level := range v {
		a += int(int8(level)) * int(q[i])
	}
	return a + b
}

// shortlist calls visit with the allowed rows that are likeliest to be near q.
func (s *space) shortlist(q direction, limit int, allowed []bool, scratch *scratch, visit func(row int)) {
	size := max(minShortlist, 4*limit, len(s.slots)/60)
	if len(s.slots) <= size {
		for row, slot := range s.slots {
			if slot >= 0 && allowed[slot] {
				visit(row)
			}
		}
		return
	}
	scratch.distances = zeroed(scratch.distances, len(s.slots))
	counts := s.measure(q, allowed, scratch.distances)
	// Rows tie at the cut-off, so only as many of those as there is room for are taken.
	cutoff := 0
	for ; cutoff < len(counts)-1 && counts[cutoff] < size; cutoff++ {
		size -= counts[cutoff]
	}
	for row, distance := range scratch.distances {
		if int(distance) == cutoff && size > 0 {
			size--
			visit(row)
		} else if int(distance) < cutoff {
			visit(row)
		}
	}
}

// measure fills in how far each row's signs are from q's, counting q's larger
// dimensions three times. It returns how many allowed rows lie at each distance.
func (s *space) measure(q direction, allowed []bool, distances []uint32) []int {
	signs, large := s.sketch(q)
	words := len(signs)
	large = large[:words]
	counts := make([]int, 3*s.dims+1)
	for row, slot := range s.slots {
		if slot < 0 || !allowed[slot] {
			distances[row] = math.MaxInt32
			continue
		}
		distance := 0
		for w, word := range s.signs[row*words:][:words] {
			differs := word ^ signs[w]
			distance += bits.OnesCount64(differs) + 2*bits.OnesCount64(differs&large[w])
		}
		distances[row] = uint32(distance)
		counts[distance]++
	}
	return counts
}

// sketch returns q's signs about the centre, and which dimensions are in its larger two fifths.
func (s *space) sketch(q direction) (signs, large []uint64) {
	signs, large = make([]uint64, s.words()), make([]uint64, s.words())
	sizes := make([]float32, s.dims)
	for i, level := range q.levels {
		offset := float32(level)*q.scale - s.centre[i]
		if offset > 0 {
			signs[i/64] |= 1 << (i % 64)
		}
		sizes[i] = max(offset, -offset)
	}
	threshold := slices.Sorted(slices.Values(sizes))[s.dims*3/5]
	for i, size := range sizes {
		if size >= threshold {
			large[i/64] |= 1 << (i % 64)
		}
	}
	return signs, large
}
