package matrix

import "math"

// These define the kernels, and run where the processor has nothing faster.

func multiplyPortable(t *tile) {
	for row := range tileRows {
		in := t.in[row*t.inputs:][:t.inputs]
		var sums [tileColumns]int32
		for i := 0; i+1 < len(in); i += 2 {
			a, b := int32(in[i]), int32(in[i+1])
			pairs := (*[2 * tileColumns]int8)(t.weights[i*tileColumns:])
			for column := range sums {
				sums[column] += a*int32(pairs[2*column]) + b*int32(pairs[2*column+1])
			}
		}
		for column, sum := range sums {
			t.out[row*t.outputs+column] = float32(sum)*t.scales[column]*t.rowScales[row] + t.bias[column]
		}
	}
}

func mixPortable(dst *[Block]float32, weights, rows []float32, stride int) {
	clear(dst[:])
	for i, weight := range weights {
		for j, value := range (*[Block]float32)(rows[i*stride:]) {
			dst[j] += weight * value
		}
	}
}

func peakPortable(values []float32) float32 {
	// Without their signs, floats are ordered as their bits are.
	var largest uint32
	for _, value := range values {
		largest = max(largest, math.Float32bits(value)&math.MaxInt32)
	}
	return math.Float32frombits(largest)
}

func roundPortable(dst []int16, src []float32, scale float32) {
	for i, value := range src {
		dst[i] = int16(math.RoundToEven(float64(value * scale)))
	}
}
