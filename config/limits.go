package config

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// Limits on a YAML file. The parser takes more than linear time over depth, the
// keys of one mapping, their length and empty values, so those are counted first.
const (
	maxDepth     = 32
	maxKeys      = 10_000
	maxKeyLength = 1024
	maxEmpty     = 10_000
	maxValues    = 200_000 // with aliases written out
	maxSymbols   = 1_000_000
)

// checkSymbols bounds the lexer's memory by the characters that can start a token.
func checkSymbols(text string) *FileError {
	symbols := 0
	for _, symbol := range "[]{},:-?&*!\n" {
		symbols += strings.Count(text, string(symbol))
	}
	if symbols > maxSymbols {
		return mistakeAt(0, "more than %d lines and YAML's symbols", maxSymbols)
	}
	return nil
}

// shape follows the nesting of a file from its tokens alone.
type shape struct {
	blocks          []block
	brackets, empty int
}

type block struct{ column, keys int }

func checkShape(tokens token.Tokens) *FileError {
	var s shape
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			s.brackets++
		case token.SequenceEndType, token.MappingEndType:
			s.brackets = max(0, s.brackets-1)
		case token.SequenceEntryType, token.MappingKeyType:
			s.start(t, 0)
		case token.CommentType:
			if takenForComment(t) {
				return mistakeAt(t.Position.Line, "YAML reads this value as a comment; put quotes around it")
			}
		case token.MappingValueType:
			if t.Prev != nil && len(t.Prev.Value) > maxKeyLength {
				return mistakeAt(t.Position.Line, "a key is longer than %d bytes (%s)", maxKeyLength, quoteHint)
			}
			s.start(t.Prev, 1)
		}
		switch line := t.Position.Line; {
		case s.brackets+len(s.blocks) > maxDepth:
			return mistakeAt(line, "nested more than %d levels deep", maxDepth)
		case len(s.blocks) > 0 && s.blocks[len(s.blocks)-1].keys > maxKeys:
			return mistakeAt(line, "more than %d keys side by side", maxKeys)
		case s.empty > maxEmpty:
			return mistakeAt(line, "more than %d empty values", maxEmpty)
		}
	}
	return nil
}

// takenForComment spots an unquoted room address, as in "- #lobby:example.org".
func takenForComment(t *token.Token) bool {
	before := t.PreviousType()
	word, _, _ := strings.Cut(t.Value, " ")
	return (before == token.SequenceEntryType || before == token.MappingValueType) && t.Prev.Position.Line == t.Position.Line &&
		strings.Contains(strings.Trim(word, ":\n"), ":")
}

// start takes the first token of a list item or of a key.
func (s *shape) start(t *token.Token, keys int) {
	if t == nil || s.brackets > 0 {
		return
	}
	column, depth := t.Position.Column, len(s.blocks)
	s.blocks = slices.DeleteFunc(s.blocks, func(b block) bool { return b.column > column })
	if len(s.blocks) == 0 || s.blocks[len(s.blocks)-1].column < column {
		s.blocks = append(s.blocks, block{column: column})
	}
	s.blocks[len(s.blocks)-1].keys += keys
	before := t.PreviousType()
	listUnderKey := keys == 0 && before == token.MappingValueType && len(s.blocks) == depth
	if (before == token.SequenceEntryType || before == token.MappingValueType) && len(s.blocks) <= depth && !listUnderKey {
		s.empty++
	}
}
