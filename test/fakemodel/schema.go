package fakemodel

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

var validName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

type schema struct {
	Type                 any
	Properties           map[string]*schema
	Required             []string
	AdditionalProperties any
	Items                *schema
	AnyOf                []*schema
	Minimum, Maximum     *float64
	MinLength, MaxLength *int
}

// checkSchema applies the rules that both providers share, and rule, to every part of a strict schema.
func checkSchema(raw json.RawMessage, rule func(*schema) error) error {
	var root schema
	if err := json.Unmarshal(raw, &root); err != nil || root.Type != "object" {
		return errors.New("invalid schema: the root must be an object")
	}
	return root.check(rule)
}

func (s *schema) check(rule func(*schema) error) error {
	if (s.Type == "object" || s.Properties != nil) && s.AdditionalProperties != false {
		return errors.New("invalid schema: 'additionalProperties' is required to be supplied and to be false")
	}
	children := slices.Clone(s.AnyOf)
	if s.Items != nil {
		children = append(children, s.Items)
	}
	for _, property := range s.Properties {
		children = append(children, property)
	}
	for _, child := range children {
		if err := child.check(rule); err != nil {
			return err
		}
	}
	return rule(s)
}

func allRequired(s *schema) error {
	for name := range s.Properties {
		if !slices.Contains(s.Required, name) {
			return fmt.Errorf("invalid schema: 'required' must include every key in properties, and lacks %q", name)
		}
	}
	return nil
}

func noBounds(s *schema) error {
	if s.Minimum != nil || s.Maximum != nil || s.MinLength != nil || s.MaxLength != nil {
		return errors.New("invalid schema: bounds are not supported")
	}
	return nil
}
