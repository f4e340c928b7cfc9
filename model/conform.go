package model

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// conform returns value in the schema's shape, mending what has one clear
// meaning. What cannot be mended is dropped where it is optional, and is an
// error elsewhere. Errors name the place, and never quote the value.
func conform(value any, s *jsonschema.Schema, path string, optional bool) (any, error) {
	switch s.Type {
	case "object":
		if fields, ok := value.(map[string]any); ok {
			return conformObject(fields, s, path)
		}
	case "array":
		return conformList(value, s, path, optional)
	case "string":
		return conformString(value, s, path)
	case "integer", "number":
		if number, err := strconv.ParseFloat(strings.TrimSpace(scalar(value)), 64); err == nil && !math.IsNaN(number) {
			return clamp(number, s), nil
		}
	case "boolean":
		if truth, err := strconv.ParseBool(fmt.Sprint(value)); err == nil {
			return truth, nil
		}
	}
	return nil, fmt.Errorf("%q must be of type %s", path, s.Type)
}

func conformObject(fields map[string]any, s *jsonschema.Schema, path string) (map[string]any, error) {
	kept := make(map[string]any, len(fields))
	for _, name := range s.PropertyOrder {
		required := slices.Contains(s.Required, name)
		place := strings.TrimPrefix(path+"."+name, ".")
		value, present := fields[name]
		if !required && value == nil {
			continue
		}
		if _, cut := value.(cutString); required && (!present || cut) {
			return nil, fmt.Errorf("%q is missing or unfinished", place)
		}
		mended, err := conform(value, s.Properties[name], place, !required)
		if err == nil {
			kept[name] = mended
		} else if required {
			return nil, err
		}
	}
	return kept, nil
}

func conformList(value any, s *jsonschema.Schema, path string, optional bool) (any, error) {
	items, isList := value.([]any)
	if !isList && value != nil {
		items = []any{value}
	}
	kept := make([]any, 0, len(items))
	for _, item := range items {
		if s.MaxItems != nil && len(kept) == *s.MaxItems {
			break
		}
		mended, err := conform(item, s.Items, path+"[]", optional)
		if err == nil {
			kept = append(kept, mended)
		} else if !optional {
			return nil, err
		}
	}
	return kept, nil
}

func conformString(value any, s *jsonschema.Schema, path string) (any, error) {
	text := scalar(value)
	if text == "" && value != "" {
		return nil, fmt.Errorf("%q must be of type string", path)
	}
	if len(s.Enum) == 0 {
		return text, nil
	}
	for _, allowed := range s.Enum {
		if strings.EqualFold(strings.TrimSpace(text), scalar(allowed)) {
			return allowed, nil
		}
	}
	return nil, fmt.Errorf("%q must be one of %q", path, s.Enum)
}

// scalar is the text of a string or a number, and empty for anything else.
func scalar(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return string(value)
	}
	return ""
}

func clamp(number float64, s *jsonschema.Schema) float64 {
	const exact = 1 << 53 // the largest integer that survives as a float64
	low, high := float64(-exact), float64(exact)
	if s.Minimum != nil {
		low = *s.Minimum
	}
	if s.Maximum != nil {
		high = *s.Maximum
	}
	if s.Type == "integer" {
		number = math.Round(number)
	}
	return min(max(number, low), high)
}
