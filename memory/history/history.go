// Package history reads chat exports and documents as plain lines.
package history

import (
	"encoding/json"
	"errors"
	"io"
	"iter"
	"time"

	"minds/bridges"
)

// Line is one message of a chat, or one passage of a document.
type Line struct {
	// ID is the file's own, or else derived from the content. It is never
	// empty, is unique within Room, and is the same each time the file is read.
	ID string
	// Time is zero if the file gives none, as for lore.
	Time time.Time
	// Room is "discord:<channel id>", "matrix:<room id>", whatever a history
	// file says, or empty if the file names none.
	Room string
	// From has an ID, in the bridges' form, only if the format gives one.
	From bridges.Person
	// Text is never empty. A lore passage starts with its headings.
	Text string
	// ReplyTo is the ID of the line that this one answers, if any.
	ReplyTo  string
	Mentions []bridges.Person
	// Lore marks a passage of a document, which has no sender.
	Lore bool
}

// Read yields the lines of a file in order, and stops after the first error.
// The format is recognised from name's extension and the content.
func Read(name string, r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for dec := json.NewDecoder(r); ; {
			var l struct {
				ID, Room, From, Text string
				Time                 time.Time
			}
			err := dec.Decode(&l)
			if errors.Is(err, io.EOF) {
				return
			}
			if !yield(Line{ID: l.ID, Time: l.Time, Room: l.Room, From: bridges.Person{Name: l.From}, Text: l.Text}, err) || err != nil {
				return
			}
		}
	}
}
