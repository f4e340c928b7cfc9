package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

type field struct {
	key       string
	spellings []string // the key and its aliases, folded
	index     []int
	positive  bool
}

type fields []field

var fieldCache sync.Map // reflect.Type to fields

func fieldsOf(t reflect.Type) fields {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(fields)
	}
	var all fields
	for _, f := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if !f.IsExported() || f.Anonymous || key == "-" {
			continue
		}
		key = cmp.Or(key, f.Name)
		spellings := strings.Split(strings.TrimSuffix(FoldKey(key+","+f.Tag.Get("alias")), ","), ",")
		all = append(all, field{key, spellings, f.Index, f.Tag.Get("positive") != ""})
	}
	fieldCache.Store(t, all)
	return all
}

// FoldKey makes "Scan depth", "scanDepth" and "scan_depth" the same key.
func FoldKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

func (all fields) find(key string) int {
	key = FoldKey(key)
	return slices.IndexFunc(all, func(f field) bool { return slices.Contains(f.spellings, key) })
}

// suggest names the nearest valid key, and all of them when none is close.
func (all fields) suggest(key string) string {
	if len(all) == 0 {
		return "nothing can be set here"
	}
	key = FoldKey(shownKey(key))
	distance := func(f field) int {
		if name := f.spellings[0]; len(key) > 2 && (strings.Contains(key, name) || strings.Contains(name, key)) {
			return 2
		}
		return levenshtein.ComputeDistance(key, f.spellings[0])
	}
	nearest := slices.MinFunc(all, func(a, b field) int { return distance(a) - distance(b) })
	if distance(nearest) <= 2 {
		return fmt.Sprintf("did you mean %q?", nearest.key)
	}
	var keys []string
	for _, f := range all {
		keys = append(keys, f.key)
	}
	return fmt.Sprintf("the nearest is %q, out of %s", nearest.key, strings.Join(keys, ", "))
}

// shownKey cuts a key short, since in "{token:abc}" the secret is part of it.
func shownKey(key string) string {
	if i := strings.IndexAny(key, ":= "); i > 0 {
		key = key[:i] + "…"
	}
	return fmt.Sprintf("%.32s", key)
}
