package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The braces of a reference are swapped for private-use characters while the
// file is parsed, since YAML would trip on them in "{url: ${URL}}".
const openMark, closeMark = "\uE000", "\uE001"

var (
	bracedReference = regexp.MustCompile(`\$\{([^{}\n"']*)\}`)
	reference       = regexp.MustCompile(`\$?\$` + openMark + `[^` + closeMark + `]*` + closeMark)
	variableName    = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	optionalSetting = regexp.MustCompile(`^(models\..+\.key|console\.token)$`)
)

// Unset is an optional setting that is empty because its variable is not set.
type Unset struct{ Setting, Variable string }

// variables expands ${VARIABLE} and ${file:path} within values.
type variables struct {
	home   string
	unset  []Unset
	hidden []string // pairs of a value and what errors show in its place
}

func markReferences(text string) string {
	return bracedReference.ReplaceAllString(text, "$$"+openMark+"${1}"+closeMark)
}

func (v *variables) expand(text, setting string) (string, error) {
	var failure error
	expanded := reference.ReplaceAllStringFunc(text, func(match string) string {
		dollars, name, _ := strings.Cut(strings.TrimSuffix(match, closeMark), openMark)
		if dollars == "$$" {
			return "${" + name + "}"
		}
		value, found, err := v.lookUp(strings.TrimSpace(name))
		switch {
		case err != nil:
			failure = err
		case found:
			v.hide(value, "${"+name+"}")
		case match == text && optionalSetting.MatchString(setting):
			v.unset = append(v.unset, Unset{setting, name})
		default:
			failure = fmt.Errorf("the environment variable %s is not set", name)
		}
		return value
	})
	return expanded, failure
}

func (v *variables) lookUp(name string) (value string, found bool, err error) {
	if path, ok := strings.CutPrefix(name, "file:"); ok {
		if path = strings.TrimSpace(path); !filepath.IsAbs(path) {
			path = filepath.Join(v.home, path)
		}
		value, err = ReadText(path)
		return strings.TrimSpace(value), true, err
	}
	if !variableName.MatchString(name) {
		return "", false, errors.New("expected ${VARIABLE} or ${file:path}; write $${ for the characters themselves")
	}
	value, found = os.LookupEnv(name)
	return value, found, nil
}

// hide keeps value out of errors. One of under four bytes would match ordinary words.
func (v *variables) hide(value, shown string) {
	if len(value) >= 4 {
		v.hidden = append(v.hidden, value, shown)
	}
}

func (v *variables) conceal(mistakes []*FileError) {
	replacer := strings.NewReplacer(v.hidden...)
	for _, mistake := range mistakes {
		mistake.Message = replacer.Replace(mistake.Message)
	}
}
