package matrix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func noise(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func apply(weights, bias, inputs []float32, width int) *Rows {
	var in, out Rows
	var rounded Rounded
	in.Resize(len(inputs)/width, width)
	copy(in.values, inputs)
	rounded.Set(&in)
	NewLinear(weights, bias).Apply(&out, &rounded)
	return &out
}

func TestLinearIsCloseToExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		count, width, outputs := 1+random.IntN(20), Block*(1+random.IntN(8)), Block*(1+random.IntN(3))
		weights, bias, in := noise(random, width*outputs), noise(random, outputs), noise(random, count*width)
		clear(in[:width])
		out := apply(weights, bias, in, width)
		for row := range count {
			for column, want := range bias {
				for i := range width {
					want += in[row*width+i] * weights[column*width+i]
				}
				if got := out.Row(row)[column]; !(math.Abs(float64(got-want)) < 0.05*math.Sqrt(float64(width))) {
					t.Fatalf("%d×%d×%d: cell %d,%d is %v, want %v", count, width, outputs, row, column, got, want)
				}
			}
		}
	}
}

func TestTheLargestSumsDoNotOverflow(t *testing.T) {
	for _, width := range []int{384, 1536, 1 << 14} {
		ones := slices.Repeat([]float32{1}, width*Block)
		if got := apply(ones, make([]float32, Block), ones[:width], width).Row(0)[0]; math.Abs(float64(got)/float64(width)-1) > 1e-4 {
			t.Errorf("%d ones add up to %v", width, got)
		}
	}
}

func TestKernelsAgreeWithThePortableOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	same := func(kernel string, got, want any) {
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-5, 1e-4)); diff != "" {
			t.Fatalf("%s (-portable +this):\n%s", kernel, diff)
		}
	}
	for width := Block; width <= 20*Block; width += Block {
		values := noise(random, tileRows*width)
		same("peak", peak(values[:width]), peakPortable(values[:width]))

		rounded, wantRounded := make([]int16, len(values)), make([]int16, len(values))
		round(rounded, values, 3000)
		roundPortable(wantRounded, values, 3000)
		same("round", rounded, wantRounded)

		var mixed, wantMixed [Block]float32
		weights := noise(random, 1+random.IntN(tileRows))
		mix(&mixed, weights, values, width)
		mixPortable(&wantMixed, weights, values, width)
		same("mix", mixed, wantMixed)

		l := NewLinear(noise(random, width*Block), noise(random, Block))
		got := tile{
			in: rounded, weights: l.weights, rowScales: noise(random, tileRows), scales: l.scales, bias: l.bias,
			inputs: width, outputs: Block, out: make([]float32, tileRows*Block),
		}
		want := got
		want.out = slices.Clone(got.out)
		multiply(&got)
		multiplyPortable(&want)
		same("multiply", got.out, want.out)
	}
}
