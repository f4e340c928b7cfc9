// Package bert runs a BERT encoder from safetensors weights.
package bert

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"minds/model/local/matrix"
)

// Config is a model's config.json.
type Config struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	PositionType string  `json:"position_embedding_type"`
	Width        int     `json:"hidden_size"`
	InnerWidth   int     `json:"intermediate_size"`
	Heads        int     `json:"num_attention_heads"`
	Layers       int     `json:"num_hidden_layers"`
	Positions    int     `json:"max_position_embeddings"`
	Segments     int     `json:"type_vocab_size"`
	Vocabulary   int     `json:"vocab_size"`
	Epsilon      float32 `json:"layer_norm_eps"`
}

// Check says why the model cannot be run, if its settings alone show that.
func (c Config) Check() error {
	sizes := []int{c.Width, c.InnerWidth, c.Heads, c.Layers, c.Positions, c.Vocabulary}
	switch {
	case c.Type != "bert":
		return fmt.Errorf("its type is %q, and only BERT models run in process", c.Type)
	case c.Activation != "gelu" || cmp.Or(c.PositionType, "absolute") != "absolute" || c.Segments != 2:
		return errors.New("only BERT with GELU, absolute positions and two segments runs in process")
	case slices.Min(sizes) < 1 || slices.Max(sizes) > 1<<20 || c.Positions < 8 || c.Layers > 100 || c.InnerWidth > 1<<14:
		return errors.New("config.json has a missing or impossible size")
	case c.Width%(c.Heads*matrix.Block) != 0 || c.InnerWidth%matrix.Block != 0:
		return fmt.Errorf("the widths of its heads and layers are not multiples of %d", matrix.Block)
	}
	return nil
}

// Model is a loaded encoder. It is safe for concurrent use.
type Model struct {
	Config
	// The table of words is most of the file, so its rows are read as needed.
	words               io.ReaderAt
	positions, segments []float32
	norm                layerNorm
	layers              []layer
}

type layer struct {
	query, key, value, merge, expand, shrink *matrix.Linear
	attentionNorm, outputNorm                layerNorm
}

// Load reads a model from weights, which must stay open for as long as it is used.
func Load(config Config, weights *io.SectionReader) (*Model, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	file, err := openTensors(weights)
	if err != nil {
		return nil, err
	}
	m := &Model{Config: config}
	l := loader{tensors: file, Config: config}
	m.words, l.err = file.find("embeddings.word_embeddings.weight", m.Vocabulary, m.Width)
	m.positions = l.floats(nil, "embeddings.position_embeddings.weight", m.Positions, m.Width)
	m.segments = l.floats(nil, "embeddings.token_type_embeddings.weight", m.Segments, m.Width)
	m.norm = l.norm("embeddings")
	for i := range m.Layers {
		m.layers = append(m.layers, l.layer(fmt.Sprintf("encoder.layer.%d.", i)))
	}
	if l.err != nil {
		return nil, l.err
	}
	tabulate()
	return m, nil
}

// loader reads nothing more after its first error.
type loader struct {
	tensors
	Config
	buffer []float32
	err    error
}

func (l *loader) layer(prefix string) layer {
	return layer{
		query:         l.linear(prefix+"attention.self.query", l.Width, l.Width),
		key:           l.linear(prefix+"attention.self.key", l.Width, l.Width),
		value:         l.linear(prefix+"attention.self.value", l.Width, l.Width),
		merge:         l.linear(prefix+"attention.output.dense", l.Width, l.Width),
		attentionNorm: l.norm(prefix + "attention.output"),
		expand:        l.linear(prefix+"intermediate.dense", l.InnerWidth, l.Width),
		shrink:        l.linear(prefix+"output.dense", l.Width, l.InnerWidth),
		outputNorm:    l.norm(prefix + "output"),
	}
}

func (l *loader) linear(name string, outputs, inputs int) *matrix.Linear {
	l.buffer = l.floats(l.buffer, name+".weight", outputs, inputs)
	bias := l.floats(nil, name+".bias", outputs)
	if l.err != nil {
		return nil
	}
	return matrix.NewLinear(l.buffer, bias)
}

func (l *loader) norm(name string) layerNorm {
	return layerNorm{
		gain:    l.floats(nil, name+".LayerNorm.weight", l.Width),
		bias:    l.floats(nil, name+".LayerNorm.bias", l.Width),
		epsilon: l.Epsilon,
	}
}

// floats reads a whole tensor, into buffer if that is large enough.
func (l *loader) floats(buffer []float32, name string, shape ...int) []float32 {
	if l.err != nil {
		return nil
	}
	values, err := l.find(name, shape...)
	if err != nil {
		l.err = err
		return nil
	}
	count := int(values.Size() / 4)
	buffer = slices.Grow(buffer[:0], count)[:count]
	l.err = readFloats(buffer, values, 0)
	return buffer
}
