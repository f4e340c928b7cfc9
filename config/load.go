package config

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
)

// FileName is the name of the settings file in a home.
const FileName = "minds.yaml"

type noHomeError struct{ path string }

func (e noHomeError) Error() string {
	return e.path + " does not exist; run `minds init` to create it, or name another folder with --home"
}

func (noHomeError) Unwrap() error { return fs.ErrNotExist }

// Load reads a home's minds.yaml, expanding ${VARIABLE} and ${file:path} within
// its values. If the file is missing, the error is an fs.ErrNotExist.
func Load(home string) (*Config, error) {
	path := filepath.Join(home, FileName)
	text, err := ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noHomeError{path}
	}
	if err != nil {
		return nil, err
	}
	config, d := &Config{}, decoder{file: path, variables: &variables{home: home}}
	if err := d.run(markReferences(text), config); err != nil {
		return nil, err
	}
	config.Unset = d.variables.unset
	return config, nil
}

// MayNameStores reports whether the content of a minds.yaml sets redis or
// weaviate, or cannot be read. It needs none of the file's variables.
func MayNameStores(content []byte) bool {
	text, err := DecodeText(FileName, content)
	if err != nil {
		return true
	}
	root, mistake := parse(markReferences(text))
	return mistake != nil || slices.ContainsFunc(root.entries, func(e entry) bool {
		return e.value.kind != nullNode && (FoldKey(e.key) == "redis" || FoldKey(e.key) == "weaviate")
	})
}
