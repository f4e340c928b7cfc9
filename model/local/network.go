package local

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"minds/model/local/bert"
	"minds/model/local/wordpiece"
)

// The files of a model. Only embedders have the last two.
const (
	configFile     = "config.json"
	tokenizerFile  = "tokenizer_config.json"
	vocabularyFile = "vocab.txt"
	weightsFile    = "model.safetensors"
	modulesFile    = "modules.json"
	poolingFile    = "1_Pooling/config.json"
)

// network is a model in memory.
type network struct {
	*bert.Model
	tokenizer  *wordpiece.Tokenizer
	poolsFirst bool
	weights    *os.File
}

func loadNetwork(dir string) (*network, error) {
	config, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	n := &network{}
	if n.tokenizer, err = readTokenizer(dir); err != nil {
		return nil, err
	}
	if n.tokenizer.Size > config.Vocabulary {
		return nil, fmt.Errorf("%s has %d tokens, but the model knows %d", vocabularyFile, n.tokenizer.Size, config.Vocabulary)
	}
	if n.poolsFirst, err = readPooling(dir); err != nil {
		return nil, err
	}
	file, contents, err := openWeights(dir)
	if err != nil {
		return nil, err
	}
	if n.Model, err = bert.Load(config, contents); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	n.weights = file
	return n, nil
}

// appendText adds text and a separator to tokens, within limit in all.
func (n *network) appendText(tokens []int32, text string, limit int) []int32 {
	return append(n.tokenizer.Append(tokens, text, min(limit, n.Positions)-1), n.tokenizer.Separator)
}

func readConfig(dir string) (config bert.Config, err error) {
	if err := readJSON(dir, configFile, &config); err != nil {
		return config, err
	}
	return config, config.Check()
}

func readTokenizer(dir string) (*wordpiece.Tokenizer, error) {
	options := wordpiece.Options{Lower: true}
	if err := readJSON(dir, tokenizerFile, &options); err != nil {
		return nil, err
	}
	vocabulary, err := os.ReadFile(filepath.Join(dir, vocabularyFile))
	if err != nil {
		return nil, err
	}
	return wordpiece.New(string(vocabulary), options)
}

// readPooling reports whether a text's vector is its first token's, and not the mean.
func readPooling(dir string) (first bool, err error) {
	var modules []struct{ Type string }
	var pooling struct {
		First bool `json:"pooling_mode_cls_token"`
		Mean  bool `json:"pooling_mode_mean_tokens"`
	}
	if err := errors.Join(readJSON(dir, modulesFile, &modules), readJSON(dir, poolingFile, &pooling)); err != nil {
		return false, err
	}
	for _, module := range modules {
		switch kind := module.Type[strings.LastIndex(module.Type, ".")+1:]; kind {
		case "Transformer", "Pooling", "Normalize":
		default:
			return false, fmt.Errorf("its %q module is not supported", kind)
		}
	}
	if pooling.First == pooling.Mean {
		return false, errors.New("it must pool either by the mean or by the first token")
	}
	return pooling.First, nil
}

func readJSON(dir, file string, into any) error {
	data, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

func openWeights(dir string) (*os.File, *io.SectionReader, error) {
	file, err := os.Open(filepath.Join(dir, weightsFile))
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, io.NewSectionReader(file, 0, info.Size()), nil
}

// spaceOf names a model's vector space. A folder is known by samples of its
// weights, so that moving it changes nothing and retraining it does.
func spaceOf(name string) string {
	if !filepath.IsAbs(name) {
		return name
	}
	file, contents, err := openWeights(name)
	if err != nil {
		return filepath.Base(name)
	}
	defer func() { _ = file.Close() }()
	const samples, sampleSize = 256, 256
	hash := sha256.New()
	for i := range int64(samples) {
		_, _ = io.Copy(hash, io.NewSectionReader(contents, contents.Size()*i/samples, sampleSize))
	}
	return fmt.Sprintf("%s@%x", filepath.Base(name), hash.Sum(nil)[:6])
}
