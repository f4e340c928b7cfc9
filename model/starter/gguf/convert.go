// Package gguf rewrites a SmolLM2 checkpoint as the file that llama.cpp loads.
// llama.cpp's own converter needs Python and PyTorch.
package gguf

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Sources are the files of a repository that Convert reads. The weights come last.
var Sources = []string{"config.json", "tokenizer_config.json", "tokenizer.json", Weights}

// Weights is the large one of the Sources.
const Weights = "model.safetensors"

// checkpoint gathers the keys of the three JSON files.
type checkpoint struct {
	Type      string  `json:"model_type"`
	Width     uint32  `json:"hidden_size"`
	Inner     uint32  `json:"intermediate_size"`
	Layers    uint32  `json:"num_hidden_layers"`
	Heads     uint32  `json:"num_attention_heads"`
	KeyHeads  uint32  `json:"num_key_value_heads"`
	Positions uint32  `json:"max_position_embeddings"`
	Epsilon   float32 `json:"rms_norm_eps"`
	Theta     float32 `json:"rope_theta"`
	Begin     uint32  `json:"bos_token_id"`
	End       uint32  `json:"eos_token_id"`

	Template string `json:"chat_template"`

	Special []struct{ ID int } `json:"added_tokens"`
	Model   struct {
		Vocab  map[string]int
		Merges []string
	}
}

// Convert writes the checkpoint in dir to target, at its own precision.
func Convert(dir, target string) error {
	var c checkpoint
	for _, name := range Sources[:len(Sources)-1] {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		if err := json.Unmarshal(data, &c); err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
	}
	metadata, err := c.metadata()
	if err != nil {
		return err
	}
	weights, err := os.Open(filepath.Join(dir, Weights))
	if err != nil {
		return err
	}
	defer func() { _ = weights.Close() }()
	tensors, err := readTensors(weights, c)
	if err != nil {
		return fmt.Errorf("read %s: %w", Weights, err)
	}
	file, err := os.Create(target)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(write(out, metadata, tensors), out.Flush(), file.Close())
}

func (c checkpoint) metadata() ([]entry, error) {
	const normal, control = 1, 3
	if c.Type != "llama" || c.Heads == 0 || c.KeyHeads == 0 || !strings.Contains(c.Template, "<|im_start|>") {
		return nil, errors.New("it is not a SmolLM2 instruct model")
	}
	tokens, kinds := make([]string, len(c.Model.Vocab)), make([]int32, len(c.Model.Vocab))
	for token, id := range c.Model.Vocab {
		if id < 0 || id >= len(tokens) {
			return nil, errors.New("its vocabulary has gaps")
		}
		tokens[id], kinds[id] = token, normal
	}
	for _, token := range c.Special {
		if token.ID < 0 || token.ID >= len(tokens) {
			return nil, errors.New("a special token is outside its vocabulary")
		}
		kinds[token.ID] = control
	}
	return []entry{
		{"general.architecture", "llama"},
		{"llama.block_count", c.Layers},
		{"llama.context_length", c.Positions},
		{"llama.embedding_length", c.Width},
		{"llama.feed_forward_length", c.Inner},
		{"llama.attention.head_count", c.Heads},
		{"llama.attention.head_count_kv", c.KeyHeads},
		{"llama.attention.layer_norm_rms_epsilon", c.Epsilon},
		{"llama.rope.freq_base", c.Theta},
		{"llama.rope.dimension_count", c.Width / c.Heads},
		{"tokenizer.ggml.model", "gpt2"},
		{"tokenizer.ggml.pre", "smollm"},
		{"tokenizer.ggml.tokens", tokens},
		{"tokenizer.ggml.token_type", kinds},
		{"tokenizer.ggml.merges", c.Model.Merges},
		{"tokenizer.ggml.bos_token_id", c.Begin},
		{"tokenizer.ggml.eos_token_id", c.End},
		{"tokenizer.chat_template", c.Template},
	}, nil
}
