// Package matrix is the arithmetic that a small transformer spends its time
// on, with AVX2 and NEON kernels and a portable path.
//
// Weights are rounded to 8 bits and activations to 16. That is twice as fast as
// floats and a quarter of the memory, and unlike 8-bit activations it is not
// thrown by the few very large values that BERT's layers pass on.
package matrix

import (
	"math"
	"slices"
)

const (
	// Block divides every width that this package accepts.
	Block = 32

	// A kernel computes one tile of the product at a time.
	tileRows, tileColumns = 6, 16
)

// Rows is a matrix of activations, one row for each token.
type Rows struct {
	Count, Width int
	values       []float32
}

// Resize reuses r's memory for another shape, and leaves its values undefined.
func (r *Rows) Resize(count, width int) {
	r.Count, r.Width = count, width
	r.values = resized(r.values, wholeTiles(count)*width)
}

// Row returns row i.
func (r *Rows) Row(i int) []float32 { return r.values[i*r.Width:][:r.Width] }

// From returns every value from one cell onwards, row after row.
func (r *Rows) From(row, column int) []float32 { return r.values[row*r.Width+column:] }

// Rounded is Rows as 16-bit integers, with a scale for each row.
type Rounded struct {
	count, width int
	values       []int16
	scales       []float32
}

// Set makes q a rounding of r.
func (q *Rounded) Set(r *Rows) {
	q.count, q.width = r.Count, r.Width
	q.values = resized(q.values, wholeTiles(r.Count)*r.Width)
	q.scales = resized(q.scales, wholeTiles(r.Count))
	// No sum of products may overflow 32 bits.
	limit := float32(min(math.MaxInt16, math.MaxInt32/math.MaxInt8/r.Width) - 1)
	for i := range r.Count {
		q.scales[i] = roundRow(q.values[i*r.Width:][:r.Width], r.Row(i), limit)
	}
}

// roundRow scales src to fill ±limit, and returns the factor that undoes it.
func roundRow(dst []int16, src []float32, limit float32) float32 {
	largest := max(peak(src), 1e-20)
	round(dst, src, limit/largest)
	return largest / limit
}

// Linear is a fully connected layer.
type Linear struct {
	inputs int
	// weights holds a panel for each tileColumns outputs. Within a panel, each
	// pair of inputs has the two weights of every output side by side.
	weights      []int8
	scales, bias []float32
}

// NewLinear takes a row of weights for each output. The numbers of inputs and
// outputs are multiples of Block. It keeps bias, but not weights.
func NewLinear(weights, bias []float32) *Linear {
	inputs := len(weights) / len(bias)
	l := &Linear{inputs: inputs, weights: make([]int8, len(weights)), scales: make([]float32, len(bias)), bias: bias}
	row := make([]int16, inputs)
	for output := range bias {
		l.scales[output] = roundRow(row, weights[output*inputs:][:inputs], math.MaxInt8)
		column := output % tileColumns
		panel := l.weights[(output-column)*inputs+2*column:]
		for i := 0; i+1 < len(row); i += 2 {
			panel[i*tileColumns], panel[i*tileColumns+1] = int8(row[i]), int8(row[i+1])
		}
	}
	return l
}

// tile describes one call of a kernel. The assembly knows its layout from go_asm.h.
type tile struct {
	in           []int16
	weights      []int8
	out          []float32
	rowScales    []float32
	scales, bias []float32
	// inputs and outputs are the widths of a row of in and of out.
	inputs, outputs int
}

// Apply sets each row of out to the layer's answer to that row of in.
func (l *Linear) Apply(out *Rows, in *Rounded) {
	if in.width != l.inputs {
		panic("matrix: the rows do not fit the layer")
	}
	out.Resize(in.count, len(l.bias))
	t := tile{inputs: l.inputs, outputs: out.Width}
	for column := 0; column < out.Width; column += tileColumns {
		t.weights, t.scales, t.bias = l.weights[column*l.inputs:], l.scales[column:], l.bias[column:]
		for row := 0; row < in.count; row += tileRows {
			t.in, t.rowScales, t.out = in.values[row*in.width:], in.scales[row:], out.From(row, column)
			multiply(&t)
		}
	}
}

// Mix sets dst, whose length is a multiple of Block, to the sum of rows that
// start stride apart, each times its weight.
func Mix(dst, weights, rows []float32, stride int) {
	rows = rows[:(len(weights)-1)*stride+len(dst)]
	for at := 0; at < len(dst); at += Block {
		mix((*[Block]float32)(dst[at:]), weights, rows[at:], stride)
	}
}

func wholeTiles(rows int) int { return (rows + tileRows - 1) / tileRows * tileRows }

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
