package memory

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"minds/memory/terms"
)

const dayLength = 24 * time.Hour

// period is a stretch of time that a query names. The zero value is none.
type period struct {
	since, before time.Time
	// yearly is set when no year was given, so that it stands for that stretch of any year.
	yearly bool
}

// nearness is 1 within the period. It fades slowly after it, when people tell
// what happened, and quickly before.
func (p period) nearness(t time.Time) float64 {
	if p.since.IsZero() {
		return 0
	}
	if p.yearly {
		years := math.Round(p.since.Sub(t).Hours() / (365.25 * 24))
		t = t.AddDate(int(years), 0, 0)
	}
	early, late := p.since.Sub(t).Hours()/24, t.Sub(p.before).Hours()/24
	return math.Exp(-max(0, early/2, late/7))
}

var (
	// beforeMonth tells "in May" from "you may" and "we march".
	beforeMonth = terms.Set("in of last this during since early late mid until by from around before after")
	seasons     = map[string]time.Month{"spring": time.March, "summer": time.June, "autumn": time.September, "fall": time.September, "winter": time.December}
	smallCounts = []string{"", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}
)

// periodNamed finds the most exact date in English words, or in ISO form.
// Seasons are those of the northern hemisphere.
func periodNamed(words []string, now time.Time) period {
	for _, read := range []func(dateWords) period{dateWords.iso, dateWords.month, dateWords.season, dateWords.year, dateWords.relative} {
		for i := range words {
			if p := read(dateWords{words, i, now}); !p.since.IsZero() {
				return p
			}
		}
	}
	return period{}
}

// dateWords is a place in a query where a date may stand.
type dateWords struct {
	words []string
	at    int
	now   time.Time
}

func (d dateWords) word(offset int) string {
	if i := d.at + offset; i >= 0 && i < len(d.words) {
		return d.words[i]
	}
	return ""
}

// number reads "8" or "8th" if it is in range, and otherwise gives 0.
func (d dateWords) number(offset, least, most int) int {
	word := d.word(offset)
	if word == "" || word[0] > '9' {
		return 0
	}
	if n, err := strconv.Atoi(strings.TrimRight(word, "stndrh")); err == nil && least <= n && n <= most {
		return n
	}
	return 0
}

func (d dateWords) yearAt(offset int) int { return d.number(offset, 1970, d.now.Year()+1) }

func (d dateWords) span(year int, month time.Month, day, months, days int) period {
	since := time.Date(year, month, day, 0, 0, 0, 0, d.now.Location())
	return period{since: since, before: since.AddDate(0, months, days)}
}

// dated is span for a year that may be 0, which means the latest that has begun.
func (d dateWords) dated(year int, month time.Month, day, months, days int) period {
	if year != 0 {
		return d.span(year, month, day, months, days)
	}
	p, last := d.span(d.now.Year(), month, day, months, days), d.word(-1) == "last"
	for p.since.After(d.now) || last && p.before.After(d.now) {
		p = d.span(p.since.Year()-1, month, day, months, days)
	}
	p.yearly = !last && d.word(-1) != "this"
	return p
}

func (d dateWords) iso() period {
	if year, month, day := d.yearAt(0), d.number(1, 1, 12), d.number(2, 1, 31); year*month*day != 0 {
		return d.span(year, time.Month(month), day, 0, 1)
	}
	return period{}
}

func (d dateWords) month() period {
	word, month := d.word(0), time.January
	for ; month <= time.December; month++ {
		if name := month.String(); strings.EqualFold(word, name) || strings.EqualFold(word, name[:3]) {
			break
		}
	}
	if month > time.December {
		return period{}
	}
	day, year := max(d.number(-1, 1, 31), d.number(1, 1, 31)), max(d.yearAt(1), d.yearAt(2))
	if d.word(-1) == "of" {
		day = max(day, d.number(-2, 1, 31))
	}
	switch {
	case day != 0:
		return d.dated(year, month, day, 0, 1)
	case year != 0 || beforeMonth()[d.word(-1)]:
		return d.dated(year, month, 1, 1, 0)
	}
	return period{}
}

func (d dateWords) season() period {
	month, year := seasons[d.word(0)], max(d.yearAt(1), d.yearAt(2))
	if month == 0 || year == 0 && !beforeMonth()[d.word(-1)] && d.word(-2) != "during" && d.word(-2) != "in" {
		return period{}
	}
	return d.dated(year, month, 1, 3, 0)
}

func (d dateWords) year() period {
	if year := d.yearAt(0); year != 0 && beforeMonth()[d.word(-1)] {
		return d.span(year, time.January, 1, 12, 0)
	}
	return period{}
}

// relative reads "yesterday", "last week", "on Friday" and "three days ago".
func (d dateWords) relative() period {
	year, month, day := d.now.Date()
	unit, back := strings.TrimSuffix(d.word(0), "s"), -1
	switch before := d.word(-1); {
	case unit == "yesterday" || unit == "night" && before == "last":
		unit, back = "day", 1
	case before == "last" || before == "a" && d.word(1) == "ago":
		back = 1
	case before == "this":
		back = 0
	case d.word(1) == "ago":
		if n := max(d.number(-1, 1, 999), slices.Index(smallCounts, before)); n > 0 {
			back = n
		}
	}
	for ago := 1; ago <= 7 && (back == 1 || d.word(-1) == "on"); ago++ {
		if strings.EqualFold(unit, d.now.AddDate(0, 0, -ago).Weekday().String()) {
			return d.span(year, month, day-ago, 0, 1)
		}
	}
	switch {
	case back < 0:
	case unit == "day":
		return d.span(year, month, day-back, 0, 1)
	case unit == "week" || unit == "weekend":
		return d.span(year, month, day-(int(d.now.Weekday())+6)%7-7*back, 0, 7)
	case unit == "month":
		return d.span(year, month-time.Month(back), 1, 1, 0)
	case unit == "year":
		return d.span(year-back, time.January, 1, 12, 0)
	}
	return period{}
}
