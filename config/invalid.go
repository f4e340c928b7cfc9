package config

import "fmt"

// Checked is a type that fills its defaults and validates itself once it has
// been decoded, after everything inside it has done so.
type Checked interface {
	// Check returns errors from Invalid, joined with errors.Join.
	Check() error
}

// FieldError blames one field. Path is relative to the Checked value, with a
// dot between keys and list indexes: "accounts.luna.token".
type FieldError struct {
	Path, Message string
}

func (e *FieldError) Error() string { return e.Path + ": " + e.Message }

// Invalid returns a FieldError, to which the decoder adds the file and line.
func Invalid(path, format string, args ...any) error {
	return &FieldError{Path: path, Message: fmt.Sprintf(format, args...)}
}
