package persona

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"minds/config"
)

// clockGrain is the coarsest step of a file system's clock. Until a file is that
// old, another edit could leave its time and size the same.
const clockGrain = 2 * time.Second

// watched is the last good value made from some files.
type watched[T comparable] struct {
	mu      sync.Mutex
	stamps  []stamp
	settled bool // whether any further edit is sure to change the stamps
	digest  [sha256.Size]byte
	value   T
	problem error
}

type stamp struct {
	path           string
	size, modified int64
}

// get costs one stat for each file while they are unchanged.
func (w *watched[T]) get(files []string, parse func(files, texts []string) (T, error)) (T, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	stamps, settled := make([]stamp, len(files)), true
	for i, path := range files {
		info, err := os.Stat(path)
		if err != nil {
			return w.value, err
		}
		stamps[i] = stamp{path, info.Size(), info.ModTime().UnixNano()}
		settled = settled && time.Since(info.ModTime()).Abs() > clockGrain
	}
	if w.settled && slices.Equal(stamps, w.stamps) {
		return w.value, w.problem
	}
	texts, hash := make([]string, len(files)), sha256.New()
	for i, path := range files {
		var err error
		if texts[i], err = config.ReadText(path); err != nil {
			return w.value, err
		}
		_, _ = fmt.Fprint(hash, path, "\x00", texts[i], "\x00")
	}
	w.stamps, w.settled = stamps, settled
	if digest := [sha256.Size]byte(hash.Sum(nil)); digest != w.digest {
		var value T
		if value, w.problem = parse(files, texts); w.problem == nil {
			w.value = value
		}
		w.digest = digest
	}
	return w.value, w.problem
}

// orElse takes a value as the last good one, unless there is one already.
func (w *watched[T]) orElse(value T) T {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.value = cmp.Or(w.value, value)
	return w.value
}
