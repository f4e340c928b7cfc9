package memory

import (
	"testing"
	"time"

	"minds/memory/terms"
)

func TestPeriodNamed(t *testing.T) {
	wednesday := time.Date(2026, 9, 16, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"on 3 June, 2023": "2023-06-03 2023-06-04", "June 3rd 2023": "2023-06-03 2023-06-04", "the 3rd of june": "2026-06-03 2026-06-04",
		"2023-06-03": "2023-06-03 2023-06-04", "in May": "2026-05-01 2026-06-01", "in Dec": "2025-12-01 2026-01-01",
		"last September": "2025-09-01 2025-10-01", "last spring": "2026-03-01 2026-06-01", "summer of 2022": "2022-06-01 2022-09-01",
		"in 2024": "2024-01-01 2025-01-01", "yesterday": "2026-09-15 2026-09-16", "last week": "2026-09-07 2026-09-14",
		"three days ago": "2026-09-13 2026-09-14", "2 months ago": "2026-07-01 2026-08-01", "on Friday": "2026-09-11 2026-09-12",
		"you may march": "", "prices fall": "", "2024 apples": "", "the last one": "",
	} {
		got := ""
		if p := periodNamed(terms.Words(text), wednesday); !p.since.IsZero() {
			got = p.since.Format(time.DateOnly) + " " + p.before.Format(time.DateOnly)
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
	if periodNamed(terms.Words("in May"), wednesday).nearness(time.Date(2021, 5, 9, 0, 0, 0, 0, time.UTC)) != 1 {
		t.Error("a month without a year should match that month of any year")
	}
}
