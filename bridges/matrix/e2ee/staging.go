//go:build goolm

package e2ee

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	"minds/desk"
)

// staging collects changes to one device's documents, so that a ratchet step
// and the room key that it yielded reach the desk together or not at all.
type staging struct {
	space  desk.Space
	prefix string
	// staged has a nil value for a deletion.
	staged map[string]json.RawMessage
	// failed is the first failure, after which nothing is committed.
	failed error
}

func (s *staging) fail(err error) error {
	if s.failed == nil {
		s.failed = err
	}
	return err
}

func (s *staging) put(name string, v any) (err error) {
	s.staged[name], err = json.Marshal(v)
	return s.fail(err)
}

func (s *staging) remove(name string) { s.staged[name] = nil }

func (s *staging) get(ctx context.Context, name string, v any) (found bool, err error) {
	value, staged := s.staged[name]
	if !staged {
		found, err = s.space.Load(ctx, s.prefix+name, v)
	} else if found = value != nil; found {
		err = json.Unmarshal(value, v)
	}
	return found && err == nil, s.fail(err)
}

// list decodes the documents whose names start with prefix.
func list[T any](ctx context.Context, s *staging, prefix string) (map[string]T, error) {
	docs, err := s.space.Store.List(ctx, s.space.Name, desk.Range{Prefix: s.prefix + prefix})
	if err != nil {
		return nil, s.fail(err)
	}
	values := map[string]json.RawMessage{}
	for _, doc := range docs {
		values[strings.TrimPrefix(doc.Key, s.prefix)] = doc.Value
	}
	maps.Copy(values, s.staged)
	decoded := map[string]T{}
	for name, value := range values {
		if value == nil || !strings.HasPrefix(name, prefix) {
			continue
		}
		var v T
		if err := json.Unmarshal(value, &v); err != nil {
			return nil, s.fail(err)
		}
		decoded[name] = v
	}
	return decoded, nil
}

func (s *staging) commit(ctx context.Context) error {
	if s.failed != nil {
		return s.failed
	}
	defer clear(s.staged)
	return s.fail(s.space.Update(ctx, func(tx *desk.Tx) error {
		for name, value := range s.staged {
			if value == nil {
				tx.Delete(s.prefix + name)
			} else {
				tx.Put(s.prefix+name, value)
			}
		}
		return nil
	}))
}
