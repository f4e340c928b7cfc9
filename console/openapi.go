package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"minds/persona"
)

type object = map[string]any

func routeOpenAPI(api *router) {
	api.add(pagesToo, "GET "+apiPath+"openapi.json", "This document", answer(func(*http.Request) (object, error) { return api.document() }))
}

// document is derived from the routes as they are served, and from the Go types of their bodies.
func (api *router) document() (object, error) {
	paths := map[string]object{}
	for _, r := range api.routes {
		operation, err := r.operation()
		if err != nil {
			return nil, fmt.Errorf("describe %s %s: %w", r.method, r.path, err)
		}
		if paths[r.path] == nil {
			paths[r.path] = object{}
		}
		paths[r.path][strings.ToLower(r.method)] = operation
	}
	return object{
		"openapi":    "3.1.0",
		"info":       object{"title": "minds", "version": cmp.Or(api.server.Version, "dev")},
		"paths":      paths,
		"security":   []object{{"token": []string{}}},
		"components": object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}, nil
}

func (r route) operation() (object, error) {
	id, parameters := strings.ToLower(r.method), []object{}
	for segment := range strings.SplitSeq(strings.TrimPrefix(r.path[1:], apiPath[1:]), "/") {
		name := strings.Trim(segment, "{}")
		if id += "_" + strings.TrimSuffix(name, ".json"); name != segment {
			parameters = append(parameters, object{"name": name, "in": "path", "required": true, "schema": object{"type": "string"}})
		}
	}
	for _, name := range r.query {
		parameters = append(parameters, object{"name": name, "in": "query", "schema": object{"type": "string"}})
	}
	failure := reflect.TypeFor[Failure]()
	if strings.HasPrefix(r.path, completionsPath) {
		failure = reflect.TypeFor[completionFailure]()
	}
	var problem error
	content := func(t reflect.Type, other string) object {
		media := object{}
		if t != nil {
			schema, err := schemaOf(t)
			media["application/json"], problem = object{"schema": schema}, cmp.Or(problem, err)
		}
		if other != "" {
			media[other] = object{}
		}
		return media
	}
	operation := object{"operationId": id, "summary": r.summary, "parameters": parameters, "responses": object{
		"200":     object{"description": "Success", "content": content(r.out, r.gives)},
		"default": object{"description": "Failure, with its cause", "content": content(failure, "")},
	}}
	if r.in != nil || r.takes != "" {
		operation["requestBody"] = object{"required": true, "content": content(r.in, r.takes)}
	}
	if r.access == anyone {
		operation["security"] = []object{}
	}
	return operation, problem
}

func schemaOf(t reflect.Type) (*jsonschema.Schema, error) {
	mood, err := jsonschema.For[persona.PAD](nil)
	if err != nil {
		return nil, err
	}
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage]():     {},
		reflect.TypeFor[MessageID]():           {Types: []string{"string", "number"}},
		reflect.TypeFor[map[int]persona.PAD](): {Type: "object", AdditionalProperties: mood},
	}})
	allowMoreFields(schema)
	return schema, err
}

// allowMoreFields undoes the library's ban on unknown fields, since any object may carry more.
func allowMoreFields(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if more := schema.AdditionalProperties; more != nil && more.Not != nil {
		schema.AdditionalProperties = nil
	}
	allowMoreFields(schema.Items)
	allowMoreFields(schema.AdditionalProperties)
	for _, property := range schema.Properties {
		allowMoreFields(property)
	}
}
