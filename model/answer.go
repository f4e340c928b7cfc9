package model

import (
	"errors"
	"slices"
	"strings"
)

const thinkOpen, thinkClose = "<think>", "</think>"

// candidate is a JSON object in a model's output that may be its answer.
type candidate struct {
	fields map[string]any
	cut    bool
	// leads is set if no prose precedes it, so it cannot be part of a thought
	// whose opening tag is missing.
	leads bool
}

// candidates finds the objects that lie outside thoughts. Tags count only
// outside objects, so a reply may talk about them.
func candidates(text string) []candidate {
	var found []candidate
	start, end := 0, 0 // where the answer begins, and where the last object ended
	beforeThought := -1
	for at := 0; ; {
		next := strings.IndexAny(text[at:], "{<")
		if next < 0 {
			break
		}
		at += next
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, thinkOpen) && beforeThought < 0:
			beforeThought, start = len(found), -1
		case strings.HasPrefix(rest, thinkClose):
			found, beforeThought, start = found[:max(0, beforeThought)], -1, at+len(thinkClose)
		case rest[0] == '{':
			s := scanner{text: text, at: at}
			fields, err := s.object(0)
			leads := start >= 0 && onlyFence(text[start:at])
			start = -1
			if !errors.Is(err, errSyntax) {
				found = append(found, candidate{fields, err != nil, leads})
				at, end = s.at, s.at
				continue
			}
		}
		at++
	}
	if beforeThought < 0 {
		return found
	}
	// In a thought that is never closed, only a whole object at the very end is no draft.
	if last := len(found) - 1; last >= beforeThought && !found[last].cut && onlyFence(text[end:]) {
		return slices.Delete(found, beforeThought, last)
	}
	return found[:beforeThought]
}

func onlyFence(text string) bool {
	text = strings.Trim(text, "` \n\t\r\ufeff")
	return text == "" || strings.EqualFold(text, "json")
}

// Partial returns the text so far of a top-level string field of an answer
// that is still arriving. It is empty while the model may yet be thinking.
func Partial(soFar, field string) string {
	for _, found := range slices.Backward(candidates(soFar)) {
		if !found.leads {
			continue
		}
		switch text := found.fields[field].(type) {
		case string:
			return strings.ToValidUTF8(text, "")
		case cutString:
			return strings.ToValidUTF8(string(text), "")
		}
	}
	return ""
}

// withoutThoughts strips inline reasoning from an answer in prose.
func withoutThoughts(text string) string {
	if end := strings.LastIndex(text, thinkClose); end >= 0 {
		text = text[end+len(thinkClose):]
	}
	text, _, _ = strings.Cut(text, thinkOpen)
	return strings.TrimSpace(text)
}
