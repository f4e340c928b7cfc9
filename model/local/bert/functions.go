package bert

import (
	"math"
	"sync"
)

// Computing erf and exp would take longer than all the matrix products. Tables
// of them err by less than the rounding of the weights does.
const (
	tableSize = 4096
	// normalCDF covers -4 to 4, and decay covers 0 to 16.
	normalSteps, decaySteps = tableSize / 8, tableSize / 16
)

var (
	normalCDF, decay [tableSize]float32

	tabulate = sync.OnceFunc(func() {
		for i := range tableSize {
			middle := float64(i) + 0.5
			normalCDF[i] = float32(math.Erfc((tableSize/2-middle)/normalSteps/math.Sqrt2) / 2)
			decay[i] = float32(math.Exp(-middle / decaySteps))
		}
		normalCDF[0], normalCDF[tableSize-1], decay[tableSize-1] = 0, 1, 0
	})
)

func lookUp(table *[tableSize]float32, position float32) float32 {
	return table[min(max(int(position), 0), tableSize-1)]
}

func gelu(values []float32) {
	for i, x := range values {
		values[i] = x * lookUp(&normalCDF, x*normalSteps+tableSize/2)
	}
}

// softmax replaces scores, which count scale times over, by shares that add up to 1.
func softmax(scores []float32, scale float32) {
	best := scores[0]
	for _, score := range scores {
		if score > best {
			best = score
		}
	}
	var sum float32
	scale *= decaySteps
	for i, score := range scores {
		scores[i] = lookUp(&decay, (best-score)*scale)
		sum += scores[i]
	}
	share := 1 / sum
	for i := range scores {
		scores[i] *= share
	}
}

type layerNorm struct {
	gain, bias []float32
	epsilon    float32
}

// addTo adds change to state, and normalises the result.
func (n layerNorm) addTo(state, change []float32) {
	change, gain, bias := change[:len(state)], n.gain[:len(state)], n.bias[:len(state)]
	var sum, squares float32
	for i := range state {
		x := state[i] + change[i]
		state[i] = x
		sum += x
		squares += x * x
	}
	mean := sum / float32(len(state))
	variance := max(squares/float32(len(state))-mean*mean, 0)
	scale := float32(1 / math.Sqrt(float64(variance+n.epsilon)))
	for i, x := range state {
		state[i] = (x-mean)*scale*gain[i] + bias[i]
	}
}
