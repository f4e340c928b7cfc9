package memory

import (
	"slices"
	"strings"
	"unicode"

	"minds/memory/terms"
)

// GuessSalience scores a line from 1 to 5 without a model: higher when it has
// substance, is a statement by the speaker about themselves, or gives a name or number.
func GuessSalience(text string) int {
	size := len(terms.Of(text))
	if size < 2 {
		return 1
	}
	salience := 2
	words := strings.Fields(text)
	if size >= 8 {
		salience++
	}
	if !strings.HasSuffix(text, "?") && slices.ContainsFunc(words, firstPerson) {
		salience++
	}
	for i, word := range words[1:] {
		first := []rune(word)[0]
		startsSentence := strings.ContainsAny(words[i][len(words[i])-1:], ".!?")
		if unicode.IsDigit(first) || unicode.IsUpper(first) && !startsSentence && !firstPerson(word) {
			return salience + 1
		}
	}
	return salience
}

func firstPerson(word string) bool {
	stem, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(word), "’", "'"), "'")
	return stem == "i" || stem == "my" || stem == "we" || stem == "our"
}
