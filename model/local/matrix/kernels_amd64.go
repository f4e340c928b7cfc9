package matrix

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func multiply(t *tile) {
	if hasAVX2 {
		multiplyAVX2(t)
	} else {
		multiplyPortable(t)
	}
}

func mix(dst *[Block]float32, weights, rows []float32, stride int) {
	if hasAVX2 {
		mixAVX2(dst, weights, rows, stride)
	} else {
		mixPortable(dst, weights, rows, stride)
	}
}

func peak(values []float32) float32 {
	if hasAVX2 {
		return peakAVX2(values)
	}
	return peakPortable(values)
}

func round(dst []int16, src []float32, scale float32) {
	if hasAVX2 {
		roundAVX2(dst, src, scale)
	} else {
		roundPortable(dst, src, scale)
	}
}

//go:noescape
func multiplyAVX2(t *tile)

//go:noescape
func mixAVX2(dst *[Block]float32, weights, rows []float32, stride int)

//go:noescape
func peakAVX2(values []float32) float32

//go:noescape
func roundAVX2(dst []int16, src []float32, scale float32)
