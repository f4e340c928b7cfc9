package rig

import (
	"strings"
	"testing"
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Has ends the test unless the text holds every part.
func Has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

// Lacks ends the test if the text holds any of the parts, in any letter case.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	text = strings.ToLower(text)
	for _, part := range parts {
		if at := strings.Index(text, strings.ToLower(part)); at >= 0 {
			t.Fatalf("%q is in: …%s…", part, text[max(0, at-400):min(len(text), at+200)])
		}
	}
}
