package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// echoLimit is how many bytes of a broken reply the repair call shows again.
const echoLimit = 1500

// invalid is an error from a reply's Validate method. It may quote the reply,
// so only the model is told the reason.
type invalid struct{ reason error }

func (invalid) Error() string { return "it broke the rules for its content" }

// Ask makes one call and reads the answer as a T. If that fails it makes one
// repair call, and then gives up with ErrMalformed. req.Schema defaults to the
// whole of T. If *T has a method Validate() error, it is run as part of reading.
//
// If *T has a method Flaw() error, a flaw also earns the repair call, but the
// flawed answer stands if no better one comes.
//
// If the model calls tools instead, Response.Calls holds them and T is zero.
// Response.Usage covers both calls, and is set on error too.
func Ask[T any](ctx context.Context, chat Chat, req Request) (T, Response, error) {
	var none T
	if req.Schema == nil {
		req.Schema = SchemaFor[T]("reply")
	}
	resp, err := chat.Complete(ctx, req)
	if err != nil || len(resp.Calls) > 0 {
		return none, resp, err
	}
	first, cause := read[T](resp.Text, req.Schema)
	usable := cause == nil
	if flawed, ok := any(&first).(interface{ Flaw() error }); ok && usable {
		cause = flawed.Flaw()
	}
	if cause == nil {
		return first, resp, nil
	}

	again, err := chat.Complete(ctx, repair(req, resp, cause))
	resp.Usage.Add(again.Usage)
	again.Usage = resp.Usage
	second := none
	if errors.Is(err, ErrTooLong) {
		err = fmt.Errorf("%w, and the context has no room for a repair", ErrMalformed)
	} else if err == nil && len(again.Calls) == 0 {
		if second, err = read[T](again.Text, req.Schema); err != nil {
			again, err = Response{Usage: again.Usage}, fmt.Errorf("%w: %w", ErrMalformed, err)
		}
	}
	if err != nil && usable {
		return first, resp, nil
	}
	return second, again, err
}

// read takes the last object that fits, since any before it are drafts or quotations.
func read[T any](text string, schema *Schema) (T, error) {
	var first error
	for _, found := range slices.Backward(candidates(text)) {
		answer, err := decode[T](found, schema)
		if err == nil {
			return answer, nil
		}
		if first == nil {
			first = err
		}
	}
	if first == nil {
		first = errors.New("it holds no valid JSON object")
	}
	var none T
	return none, first
}

func decode[T any](found candidate, schema *Schema) (T, error) {
	var answer T
	fields, err := conformObject(found.fields, schema.root, "")
	if err != nil {
		return answer, err
	}
	known := func(name string) bool { _, ok := found.fields[name]; return ok }
	if (found.cut && len(fields) == 0) || (len(found.fields) > 0 && !slices.ContainsFunc(schema.root.PropertyOrder, known)) {
		return answer, errors.New("it has none of the expected fields")
	}
	encoded, err := json.Marshal(fields)
	if err != nil || json.Unmarshal(encoded, &answer) != nil {
		return answer, errors.New("a value is not in the form that its field needs")
	}
	if checked, ok := any(&answer).(interface{ Validate() error }); ok {
		if err := checked.Validate(); err != nil {
			return answer, invalid{err}
		}
	}
	return answer, nil
}

func repair(req Request, broken Response, cause error) Request {
	if bad, ok := errors.AsType[invalid](cause); ok {
		cause = bad.reason
	}
	advice := fmt.Sprintf("That reply could not be used: %v. Nobody saw it. Give it again as one JSON object "+
		"with the fields %s, and nothing else.", cause, strings.Join(req.Schema.root.Required, ", "))
	if broken.Cut {
		advice += " It ran out of room, so make it much shorter."
		req.Think = false
	}
	req.Messages = slices.Clone(req.Messages)
	if echo := withoutThoughts(broken.Text); echo != "" {
		echo = strings.ToValidUTF8(echo[:min(len(echo), echoLimit)], "")
		req.Messages = append(req.Messages, Message{Role: Assistant, Text: echo})
	}
	req.Messages = append(req.Messages, Message{Role: User, Text: advice})
	return req
}
