//go:build !amd64 && !arm64

package matrix

func multiply(t *tile) { multiplyPortable(t) }

func mix(dst *[Block]float32, weights, rows []float32, stride int) {
	mixPortable(dst, weights, rows, stride)
}

func peak(values []float32) float32 { return peakPortable(values) }

func round(dst []int16, src []float32, scale float32) { roundPortable(dst, src, scale) }
