package model

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// Enum is a string type with a fixed set of values. The method takes a value receiver.
type Enum interface {
	Enum() []string
}

// Bounded is an integer type with inclusive bounds, to which a reply's number
// is clamped. On a slice type, high caps the length, which stops small models
// from listing for ever. The method takes a value receiver.
type Bounded interface {
	Bounds() (low, high int)
}

// Schema is the named shape of a reply. It comes from SchemaFor, and is never changed.
type Schema struct {
	Name string
	// JSON is the JSON Schema, with properties in the order of the Go fields.
	JSON json.RawMessage

	root              *jsonschema.Schema
	strict, unbounded func() json.RawMessage
}

// Strict is the schema with every property required, and the optional ones nullable.
func (s *Schema) Strict() json.RawMessage { return s.strict() }

// Unbounded is the schema with its numeric bounds moved into descriptions.
func (s *Schema) Unbounded() json.RawMessage { return s.unbounded() }

type schemaKey struct {
	of         reflect.Type
	name, omit string
}

var schemas sync.Map

// SchemaFor derives the schema of the struct T, without the top-level fields
// whose JSON names are in omit. A field's jsonschema tag is its description,
// and omitempty or omitzero makes it optional. T may hold no maps or
// interfaces, which providers cannot enforce. Results are cached.
func SchemaFor[T any](name string, omit ...string) *Schema {
	key := schemaKey{reflect.TypeFor[T](), name, strings.Join(omit, ",")}
	if cached, ok := schemas.Load(key); ok {
		return cached.(*Schema)
	}
	constrained := map[reflect.Type]*jsonschema.Schema{}
	findConstraints(key.of, constrained, map[reflect.Type]bool{})
	root := derive(key.of, constrained)
	omitted := func(field string) bool { return slices.Contains(omit, field) }
	root.Required = slices.DeleteFunc(root.Required, omitted)
	root.PropertyOrder = slices.DeleteFunc(root.PropertyOrder, omitted)
	for _, field := range omit {
		delete(root.Properties, field)
	}
	walk(root, dropNull)
	cached, _ := schemas.LoadOrStore(key, &Schema{
		Name: name, JSON: encode(root), root: root,
		strict: variant(root, requireAll), unbounded: variant(root, describeBounds),
	})
	return cached.(*Schema)
}

func derive(t reflect.Type, constrained map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: constrained})
	if err != nil {
		panic(fmt.Sprintf("%v cannot be in a model's reply: %v", t, err))
	}
	return s
}

func findConstraints(t reflect.Type, found map[reflect.Type]*jsonschema.Schema, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Array:
		findConstraints(t.Elem(), found, seen)
	case reflect.Slice:
		findConstraints(t.Elem(), found, seen)
		if list, ok := reflect.Zero(t).Interface().(Bounded); ok {
			_, high := list.Bounds()
			found[t] = &jsonschema.Schema{Type: "array", Items: derive(t.Elem(), found), MaxItems: &high}
		}
	case reflect.Struct:
		for field := range t.Fields() {
			findConstraints(field.Type, found, seen)
		}
	default:
		switch zero := reflect.Zero(t).Interface().(type) {
		case Enum:
			found[t] = &jsonschema.Schema{Type: "string"}
			for _, value := range zero.Enum() {
				found[t].Enum = append(found[t].Enum, value)
			}
		case Bounded:
			low, high := zero.Bounds()
			found[t] = &jsonschema.Schema{Type: "integer", Minimum: new(float64(low)), Maximum: new(float64(high))}
		}
	}
}

// dropNull undoes the nullability that Go's slices and pointers bring.
func dropNull(s *jsonschema.Schema) {
	for _, name := range s.Types {
		if name != "null" {
			s.Type, s.Types = name, nil
		}
	}
}

func variant(root *jsonschema.Schema, change func(*jsonschema.Schema)) func() json.RawMessage {
	return sync.OnceValue(func() json.RawMessage {
		changed := root.CloneSchemas()
		walk(changed, change)
		return encode(changed)
	})
}

func requireAll(s *jsonschema.Schema) {
	for name, property := range s.Properties {
		if slices.Contains(s.Required, name) {
			continue
		}
		property.Type, property.Types = "", []string{property.Type, "null"}
		if property.Enum != nil {
			property.Enum = append(slices.Clip(property.Enum), nil)
		}
	}
	s.Required = s.PropertyOrder
}

func describeBounds(s *jsonschema.Schema) {
	if s.Minimum != nil && s.Maximum != nil {
		s.Description = strings.TrimSpace(fmt.Sprintf("%s From %.0f to %.0f.", s.Description, *s.Minimum, *s.Maximum))
	}
	s.Minimum, s.Maximum, s.MinItems, s.MaxItems = nil, nil, nil, nil
}

// walk visits children before their parent.
func walk(s *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if s.Items != nil {
		walk(s.Items, visit)
	}
	for _, property := range s.Properties {
		walk(property, visit)
	}
	visit(s)
}

func encode(s *jsonschema.Schema) json.RawMessage {
	encoded, err := json.Marshal(s)
	if err != nil {
		panic(fmt.Sprintf("encode a derived schema: %v", err))
	}
	return encoded
}
