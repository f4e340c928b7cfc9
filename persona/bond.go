package persona

import (
	"fmt"
	"math"
	"time"
)

const (
	favourStep    = 0.05 // the most that one exchange moves favour
	fullExchanges = 100  // where the count of exchanges stops adding to a bond
	bondHalfLife  = 30 * 24 * time.Hour
)

// Standing is what a bond amounts to.
type Standing string

// The standings, from scores of 0, 0.25, 0.50 and 0.75.
const (
	Stranger     Standing = "stranger"
	Acquaintance Standing = "acquaintance"
	Friend       Standing = "friend"
	Ally         Standing = "ally"
)

// Bond is a Mind's tie to one person or other Mind. The zero value is a first
// meeting. It holds only numbers, so it may cross audiences.
type Bond struct {
	Favour    float64   `json:"favour"` // from -1 to 1
	Exchanges int       `json:"exchanges"`
	Last      time.Time `json:"last,omitzero"`
}

// After is the bond after one more exchange.
func (b Bond) After(felt Feeling, now time.Time) Bond {
	return Bond{clamp(b.Favour+favourStep*felt.effect().favour, -1, 1), b.Exchanges + 1, now}
}

// Score runs from 0 to 1.
func (b Bond) Score(now time.Time) float64 {
	if b.Exchanges <= 0 {
		return 0
	}
	familiarity := min(1, math.Log1p(float64(b.Exchanges))/math.Log1p(fullExchanges))
	return clamp(0.5*b.Favour+0.3*familiarity+0.2*remaining(now.Sub(b.Last), bondHalfLife), 0, 1)
}

func remaining(elapsed, halfLife time.Duration) float64 {
	return math.Exp2(-float64(max(0, elapsed)) / float64(halfLife))
}

// Standing names the score.
func (b Bond) Standing(now time.Time) Standing {
	return [...]Standing{Stranger, Acquaintance, Friend, Ally, Ally}[int(b.Score(now)*4)]
}

// Prose tells the Mind how it stands with the one named.
func (b Bond) Prose(name string, now time.Time) string {
	format := "You barely know %s."
	switch standing := b.Standing(now); {
	case b.Exchanges <= 0:
		format = "%s is a stranger to you."
	case b.Favour <= -0.15:
		format = "You have not got on with %s, and are guarded."
	case standing == Ally:
		format = "%s is a close ally, whom you trust and speak to without ceremony."
	case standing == Friend:
		format = "%s is a friend, and you are at ease together."
	case standing == Acquaintance:
		format = "%s is an acquaintance."
	}
	prose := fmt.Sprintf(format, shortName(name))
	if b.Exchanges > 0 && now.Sub(b.Last) > bondHalfLife {
		prose += " It is a long time since you spoke."
	}
	return prose
}
