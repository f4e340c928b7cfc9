package history

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// dateLayouts cannot be misread. They match a date once its punctuation has become spaces.
var dateLayouts = []string{"2006 1 2", "January 2 2006", "Jan 2 2006", "2 January 2006", "2 Jan 2006", "2006 Jan 2", "20060102"}

// spellings holds the patterns that take a date and time apart.
var spellings = sync.OnceValue(func() (p struct{ tavern, compact, clock, noise *regexp.Regexp }) {
	p.tavern = regexp.MustCompile(`\s*@(\d+)H\s*(\d+)M\s*(\d+)S(?:\s*\d+MS)?$`)
	p.compact = regexp.MustCompile(`^(\d{8})T(\d\d)(\d\d)(\d\d)`)
	p.clock = regexp.MustCompile(`^(.*?)(?:T|\s+|\s+AT\s+)(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,](\d{1,9}))?)?\s*(?:([AP])\.?M\.?)?` +
		`\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d?):?(\d\d)?)?(?:\s*UTC|\s*\(.*\))?(\s+\d{4})?$`)
	p.noise = regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(\d)(?:ST|ND|RD|TH)\b|[-/.,年月日]`)
	return p
})

// parseTime reads any spelling that has one meaning. A time with no zone is UTC,
// and an empty one is zero.
func parseTime(written string) (time.Time, error) {
	if written == "" {
		return time.Time{}, nil
	}
	t, err := time.Parse(time.RFC3339, written)
	if err != nil {
		t, err = parseSpelling(strings.ToUpper(strings.Join(strings.Fields(written), " ")))
	}
	if t = t.UTC(); err == nil && (t.Year() < 1 || t.Year() > 9999) {
		err = errUnreadable
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("the time %.50q %w: write it as 2026-05-08T13:56:00Z", written, err)
	}
	return t, nil
}

var (
	errUnreadable = errors.New("cannot be read")
	errAmbiguous  = errors.New("could have either the day or the month first")
)

func parseSpelling(s string) (time.Time, error) {
	// Fourteen digits are more likely a date and time run together than a far-off Unix time.
	if n, err := strconv.ParseFloat(s, 64); err == nil && n >= 1e8 && n < 1e13 {
		if n < 1e11 {
			n *= 1000
		}
		return time.UnixMilli(int64(n)), nil
	}
	p := spellings()
	s = p.compact.ReplaceAllString(p.tavern.ReplaceAllString(s, " $1:$2:$3"), "$1 $2:$3:$4")
	m := p.clock.FindStringSubmatch(s)
	if m == nil {
		return parseDate(s)
	}
	day, err := parseDate(m[1] + m[10])
	if err != nil {
		return day, err
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // an absent part is zero
		return n
	}
	hour, minute, second := number(m[2]), number(m[3]), number(m[4])
	if hour > 23 || minute > 59 || second > 60 || m[6] != "" && hour > 12 {
		return day, errUnreadable
	}
	switch m[6] {
	case "A":
		hour %= 12
	case "P":
		hour = hour%12 + 12
	}
	zone := time.FixedZone("", number(m[7]+m[8])*3600+number(m[7]+m[9])*60)
	return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, number((m[5] + "000000000")[:9]), zone), nil
}

func parseDate(written string) (time.Time, error) {
	s := strings.Join(strings.Fields(spellings().noise.ReplaceAllString(written, "$1 ")), " ")
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t, nil
		}
	}
	dayFirst, dayErr := time.Parse("2 1 2006", s)
	monthFirst, monthErr := time.Parse("1 2 2006", s)
	switch {
	case dayErr != nil && monthErr != nil:
		return time.Time{}, errUnreadable
	case dayErr != nil:
		return monthFirst, nil
	case monthErr != nil || dayFirst.Equal(monthFirst) || strings.Contains(written, "."): // dots put the day first
		return dayFirst, nil
	}
	return time.Time{}, errAmbiguous
}
