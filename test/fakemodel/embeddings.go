package fakemodel

import (
	"encoding/json"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
	"unicode"
)

// embeddings hashes words into vectors, so texts that share words are near.
// The vectors are not of unit length, like those of some real servers.
func embeddings(w http.ResponseWriter, r *http.Request) {
	const dimensions = 64
	var body struct {
		Model string
		Input []string
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	if err != nil || len(body.Input) == 0 || len(body.Input) > 2048 || slices.Contains(body.Input, "") {
		refuse(w, http.StatusBadRequest, "input must be 1 to 2048 strings, none of them empty")
		return
	}
	data, total := []object{}, 0
	for i, text := range body.Input {
		if total += tokens(text); tokens(text) > 8192 || total > 300000 {
			refuse(w, http.StatusBadRequest, "the maximum context length is 8192 tokens, and 300000 for a request")
			return
		}
		vector := make([]float32, dimensions)
		vector[0] = 0.1
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
			vector[crc32.ChecksumIEEE([]byte(word))%dimensions]++
		}
		data = append(data, object{"object": "embedding", "index": i, "embedding": vector})
	}
	respond(w, http.StatusOK, object{
		"object": "list", "model": body.Model, "data": data, "usage": object{"prompt_tokens": total, "total_tokens": total},
	})
}
