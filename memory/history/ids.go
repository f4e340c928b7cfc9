package history

import (
	"fmt"
	"hash/maphash"
	"strconv"
	"time"

	"minds/memory"
)

// ids keeps the lines of one file distinct. It holds hashes, so that a large
// file costs a few bytes a line.
type ids struct {
	seed     maphash.Seed
	contents map[uint64]uint64 // by room and id
	repeats  map[uint64]int    // of each content that has no id
}

func newIDs() *ids {
	return &ids{seed: maphash.MakeSeed(), contents: map[uint64]uint64{}, repeats: map[uint64]int{}}
}

// admit gives l an id if it has none, and reports whether it is new to the file.
// A derived id rests on the content and not the position, so that it survives
// lines being added to the file.
func (x *ids) admit(l *Line) (fresh bool, err error) {
	parts := [...]string{l.Room, l.Time.Format(time.RFC3339Nano), l.From.Name, l.Text}
	content := maphash.Comparable(x.seed, parts)
	if l.ID == "" {
		l.ID = memory.NewID(append(parts[:], strconv.Itoa(x.repeats[content]))...)
		x.repeats[content]++
		return true, nil
	}
	key := maphash.Comparable(x.seed, [...]string{l.Room, l.ID})
	earlier, seen := x.contents[key]
	if seen && earlier != content {
		return false, fmt.Errorf("the id %.60q belongs to a different, earlier message: give each its own, or leave ids out", l.ID)
	}
	x.contents[key] = content
	return !seen, nil
}
