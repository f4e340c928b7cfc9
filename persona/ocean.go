package persona

import (
	"errors"

	"minds/config"
)

// Ocean is a temperament as Big Five scores. One that is left out counts as 0.5.
type Ocean struct {
	O *float64 `json:"openness,omitempty" alias:"O" jsonschema:"Readiness to change topic."`
	C *float64 `json:"conscientiousness,omitempty" alias:"C" jsonschema:"Care and order."`
	E *float64 `json:"extraversion,omitempty" alias:"E,extroversion" jsonschema:"Readiness to speak."`
	A *float64 `json:"agreeableness,omitempty" alias:"A" jsonschema:"Readiness to follow a conversation rather than leave it."`
	N *float64 `json:"neuroticism,omitempty" alias:"N" jsonschema:"Strength of reactions."`
}

const middling = 0.5

func score(given *float64) float64 {
	if given == nil {
		return middling
	}
	return *given
}

func (o Ocean) scores() [5]float64 {
	return [5]float64{score(o.O), score(o.C), score(o.E), score(o.A), score(o.N)}
}

// traits gives, in the order of scores, the manner of a very low, low, high and very high score.
var traits = [5]struct {
	name   string
	manner [4]string
}{
	{"openness", [4]string{
		"You distrust novelty and stick to what is proven.", "You prefer the practical and familiar.",
		"You enjoy new ideas.", "You chase new ideas and odd connections.",
	}},
	{"conscientiousness", [4]string{
		"You act on impulse and leave ends loose.", "You improvise more than you plan.",
		"You are careful and orderly.", "You are exacting, and finish what you start.",
	}},
	{"extraversion", [4]string{
		"You are reserved, and use few words.", "You listen more than you talk.",
		"You are sociable and quick to join in.", "You are exuberant, and think out loud.",
	}},
	{"agreeableness", [4]string{
		"You are combative, and concede nothing unearned.", "You are blunt, and disagree openly.",
		"You are considerate.", "You are warm, and assume the best of people.",
	}},
	{"neuroticism", [4]string{
		"Almost nothing rattles you.", "You keep an even temper.",
		"You take things to heart.", "You worry easily, and your feelings swing fast.",
	}},
}

// Check keeps each score between 0 and 1.
func (o *Ocean) Check() error {
	var errs []error
	for i, value := range o.scores() {
		if value < 0 || value > 1 {
			errs = append(errs, config.Invalid(traits[i].name, "%v is not between 0 and 1", value))
		}
	}
	return errors.Join(errs...)
}

// Talkativeness is the readiness to speak unasked, from 0 to 1.
func (o Ocean) Talkativeness() float64 { return score(o.E) }

// Reactivity is the share of the way to a stimulus that mood moves in one turn.
func (o Ocean) Reactivity() float64 { return 0.15 + 0.35*score(o.N) }

// Restlessness is the readiness to change topic, from 0 to 1.
func (o Ocean) Restlessness() float64 { return score(o.O) }

// Persistence is the readiness to follow a conversation rather than leave it, from 0 to 1.
func (o Ocean) Persistence() float64 { return score(o.A) }

// Baseline is the mood that this temperament returns to.
func (o Ocean) Baseline() PAD {
	open, careful, outgoing, agreeable, nervous := score(o.O), score(o.C), score(o.E), score(o.A), score(o.N)
	return PAD{
		Pleasure:  0.21*outgoing + 0.59*agreeable - 0.19*nervous,
		Arousal:   0.15*open + 0.30*nervous - 0.57*agreeable,
		Dominance: 0.25*open + 0.17*careful + 0.60*outgoing - 0.32*agreeable,
	}.clamped()
}

// manner says nothing of a middling trait.
func (o Ocean) manner() string {
	var sentences []string
	for i, value := range o.scores() {
		switch manner := traits[i].manner; {
		case value <= 0.2:
			sentences = append(sentences, manner[0])
		case value <= 0.4:
			sentences = append(sentences, manner[1])
		case value >= 0.8:
			sentences = append(sentences, manner[3])
		case value >= 0.6:
			sentences = append(sentences, manner[2])
		}
	}
	return join(" ", sentences...)
}
