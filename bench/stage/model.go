package stage

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"minds/test/fakemodel"
	"minds/test/rig"
)

// Dimensions is the width of the Embedder's vectors, which is that of the default model's.
const Dimensions = 384

var written atomic.Int64

// Fresh is a Reply that has not been given before.
func Fresh() string { return Reply(int(written.Add(1))) }

// IsTurn tells a turn's request from those of summaries and maintenance.
func IsTurn(r fakemodel.Request) bool { return strings.Contains(string(r.Schema), `"say"`) }

// Answer is the script for minds, in which a turn says something and makes one note.
var Answer = rig.Sleeper{}.Script(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Say(Fresh(), Fresh()) })

// Embedder serves OpenAI's embeddings protocol until the benchmark ends, and returns its base address.
func Embedder(t testing.TB) string {
	server := httptest.NewServer(http.HandlerFunc(embed))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func embed(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Input  json.RawMessage
		Format string `json:"encoding_format"`
	}
	texts := make([]string, 1)
	if json.NewDecoder(r.Body).Decode(&request) != nil ||
		json.Unmarshal(request.Input, &texts[0]) != nil && json.Unmarshal(request.Input, &texts) != nil {
		http.Error(w, "input must be a text or a list of texts", http.StatusBadRequest)
		return
	}
	data := make([]map[string]any, len(texts))
	for i, text := range texts {
		v := vector(text)
		data[i] = map[string]any{"object": "embedding", "index": i, "embedding": v}
		if request.Format == "base64" {
			data[i]["embedding"], _ = binary.Append(nil, binary.LittleEndian, v)
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{
		"object": "list", "model": "instant", "data": data, "usage": map[string]int{"prompt_tokens": 1, "total_tokens": 1},
	})
}

// vector adds up a random direction for each word, so texts that share words are near.
func vector(text string) []float32 {
	v := make([]float32, Dimensions)
	for word := range strings.SplitSeq(text, " ") {
		signs := rand.NewPCG(0, uint64(crc32.ChecksumIEEE([]byte(strings.Trim(word, ".?")))))
		for i := 0; i < len(v); i += 64 {
			for bit, bits := 0, signs.Uint64(); bit < 64; bit++ {
				v[i+bit] += float32(bits>>bit&1) - 0.5
			}
		}
	}
	var squares float64
	for _, x := range v {
		squares += float64(x * x)
	}
	length := float32(math.Sqrt(squares))
	for i := range v {
		v[i] /= length
	}
	return v
}
