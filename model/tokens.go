package model

import "unicode/utf8"

// EstimateTokens errs a little high for common tokenisers: 3.5 ASCII
// characters to a token, and one token for any other character.
func EstimateTokens(text string) int {
	ascii, other := 0, 0
	for _, r := range text {
		if r < utf8.RuneSelf {
			ascii++
		} else {
			other++
		}
	}
	return (ascii*2+6)/7 + other
}
