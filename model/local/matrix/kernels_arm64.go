package matrix

// Every arm64 processor has NEON.

//go:noescape
func multiply(t *tile)

//go:noescape
func mix(dst *[Block]float32, weights, rows []float32, stride int)

//go:noescape
func peak(values []float32) float32

//go:noescape
func round(dst []int16, src []float32, scale float32)
