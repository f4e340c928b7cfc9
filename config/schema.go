package config

import (
	"reflect"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes to an editor the files that Decode reads into T. It follows
// the decoder rather than JSON: one item may stand for a list, a number for
// text, and a ${…} reference for a number.
func Schema[T any](title string) *jsonschema.Schema {
	schema := schemaOf(reflect.TypeFor[T]())
	schema.Schema, schema.Title = "http://json-schema.org/draft-07/schema#", title
	return schema
}

func schemaOf(t reflect.Type) *jsonschema.Schema {
	types := func(names ...string) *jsonschema.Schema { return &jsonschema.Schema{Types: append(names, "null")} }
	orReference := func(name, words string) *jsonschema.Schema {
		schema := types(name, "string")
		schema.Pattern = `\$\{.+\}|^(` + words + `)$`
		return schema
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem())
	case t == reflect.TypeFor[Prose](), t == reflect.TypeFor[Facts]():
		return types("string", "object", "array", "number", "boolean")
	case t == reflect.TypeFor[time.Duration]():
		return orReference("number", `([0-9.]+ ?(ms|s|m|h) ?)+`)
	case t.Kind() == reflect.String:
		return types("string", "number", "boolean")
	case t.Kind() == reflect.Bool:
		return orReference("boolean", "true|false|yes|no|on|off")
	case zero.CanFloat():
		return orReference("number", "-?[0-9.]+")
	case zero.CanInt():
		return orReference("integer", "-?[0-9_]+")
	case t.Kind() == reflect.Slice:
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "array", Items: schemaOf(t.Elem())}, schemaOf(t.Elem())}}
	case t.Kind() == reflect.Map:
		schema := types("object")
		schema.AdditionalProperties = schemaOf(t.Elem())
		return schema
	default:
		return structSchema(t, types("object"))
	}
}

func structSchema(t reflect.Type, schema *jsonschema.Schema) *jsonschema.Schema {
	schema.Properties = map[string]*jsonschema.Schema{}
	schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	for _, field := range fieldsOf(t) {
		f := t.FieldByIndex(field.index)
		for _, key := range append([]string{field.key}, strings.FieldsFunc(f.Tag.Get("alias"), func(r rune) bool { return r == ',' })...) {
			schema.Properties[key] = schemaOf(f.Type)
			schema.Properties[key].Description = f.Tag.Get("jsonschema")
			schema.PropertyOrder = append(schema.PropertyOrder, key)
		}
		if !strings.Contains(f.Tag.Get("json"), ",omit") {
			schema.Required = append(schema.Required, field.key)
		}
	}
	return schema
}
