package discord

import (
	"testing"

	"minds/bridges"
)

// Whatever a Mind writes must fit, and be recognised again in the form it is posted in.
func FuzzPartsFitAndAreFoundAgain(f *testing.F) {
	f.Add("@Ada <a:wave:12> @everyone\n```go\n🌙\n```")
	f.Fuzz(func(t *testing.T, text string) {
		const longestID = ^snowflake(0)
		at := spot{guild: longestID, channel: channel{ID: longestID}}
		for _, part := range new(Bridge).Split(bridges.Reply{Text: text, People: []bridges.Person{{ID: "discord:1", Name: "Ada"}}}) {
			posted := withQuoteLink(at, longestID, part)
			if utf16Length(posted) > messageLimit || !sameText(withoutQuoteLink(posted), part) {
				t.Fatalf("%q is posted as %q", part, posted)
			}
		}
	})
}
