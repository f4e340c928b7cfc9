// Package backup copies everything that a home stores to and from one portable
// file, through the two Store interfaces alone.
package backup

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"minds/desk"
	"minds/memory"
)

// Home is what is backed up, or restored into.
type Home struct {
	// Indexer gives both stores. A restore needs its Erase to be the host's.
	Indexer *memory.Indexer
	// Dir is the home folder. If it is empty, files are left out.
	Dir string
	// Progress, if set, is told how far each stage has come.
	Progress func(stage string, done, total int64)
}

func (h Home) report(stage string, done, total int64) {
	if h.Progress != nil {
		h.Progress(stage, done, total)
	}
}

// Summary says what a backup holds.
type Summary struct {
	Created   time.Time `json:"created"`
	Minds     int       `json:"minds"`
	Documents int       `json:"documents"`
	Entries   int       `json:"entries"`
	Memories  int       `json:"memories"`
	Files     int       `json:"files"`
	// Written lists the files that a restore added to the home.
	Written []string `json:"written,omitempty"`

	checksum string
}

func (s *Summary) count(it item) {
	_, isMind := desk.MindOf(it.Space)
	switch {
	case isMind:
		s.Minds++
	case it.Doc != "":
		s.Documents++
	case it.Log != "":
		s.Entries++
	case it.Record != nil:
		s.Memories++
	case it.File != "":
		s.Files++
	}
}

// Write streams a backup to w. A host may be serving meanwhile.
func (h Home) Write(ctx context.Context, w io.Writer) (Summary, error) {
	if err := CheckWhole(ctx, h.Indexer.Desk); err != nil {
		return Summary{}, err
	}
	c := &copier{Home: h, out: newEncoder(w), summary: Summary{Created: time.Now().UTC()}}
	if err := c.out.line(header{Version: formatVersion, Created: c.summary.Created}); err != nil {
		return Summary{}, err
	}
	if err := readHomeFiles(h.Dir, c.add); err != nil {
		return Summary{}, err
	}
	// A cursor moves only after its events are on the Minds' desks. So if the
	// connections are copied first, no cursor in the backup is ahead of a Mind.
	if err := c.copyShared(ctx); err != nil {
		return Summary{}, err
	}
	if err := c.copyMinds(ctx); err != nil {
		return Summary{}, err
	}
	return c.summary, c.out.finish()
}

type copier struct {
	Home
	out     *encoder
	summary Summary
}

func (c *copier) add(it item) error {
	c.summary.count(it)
	return c.out.line(it)
}

func (c *copier) copyShared(ctx context.Context) error {
	spaces, err := c.Indexer.Desk.Spaces(ctx)
	if err != nil {
		return err
	}
	for _, space := range spaces {
		if _, isMind := desk.MindOf(space); !isMind {
			if err := c.copySpace(ctx, space); err != nil {
				return fmt.Errorf("back up %q: %w", space, err)
			}
		}
	}
	return nil
}

// copyMinds lists the spaces anew, as a Mind may have had its first message since the backup began.
func (c *copier) copyMinds(ctx context.Context) error {
	spaces, err := c.Indexer.Desk.Spaces(ctx)
	if err != nil {
		return err
	}
	minds := mindsOf(spaces)
	for i, mind := range minds {
		// With the indexer held off, each change is either on the desk or among the records.
		err := c.Indexer.Hold(ctx, mind, func(ctx context.Context, space desk.Space) error {
			if err := c.copySpace(ctx, space.Name); err != nil {
				return err
			}
			if err := c.copyRecords(ctx, mind); err != nil {
				return err
			}
			return space.Store.Commit(ctx, space.Name, desk.Commit{Fence: space.Lease}) // proves that the hold never lapsed
		})
		if err != nil {
			return fmt.Errorf("back up %q: %w", mind, err)
		}
		c.report("copying", int64(i+1), int64(len(minds)))
	}
	return nil
}

func (c *copier) copySpace(ctx context.Context, space string) error {
	snapshot, err := c.Indexer.Desk.Snapshot(ctx, space)
	if err != nil {
		return err
	}
	items := []item{{Space: space}}
	for _, doc := range snapshot.Docs {
		items = append(items, item{Doc: doc.Key, Value: doc.Value})
	}
	for _, log := range slices.Sorted(maps.Keys(snapshot.Logs)) {
		for _, entry := range snapshot.Logs[log] {
			items = append(items, item{Log: log, Value: entry.Value})
		}
	}
	for _, it := range items {
		if err := c.add(it); err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) copyRecords(ctx context.Context, mind string) error {
	for page := (memory.Page{Limit: memory.MaxPage, Vectors: true}); ; {
		records, err := c.Indexer.Memory.Store.List(ctx, mind, everything, page)
		if err != nil {
			return err
		}
		for _, r := range records {
			if err := c.add(recordItem(r)); err != nil {
				return err
			}
		}
		if len(records) < page.Limit {
			return nil
		}
		page.After = &records[len(records)-1]
	}
}

var everything = memory.Filter{Everything: true}

func mindsOf(spaces []string) (minds []string) {
	for _, space := range spaces {
		if mind, ok := desk.MindOf(space); ok {
			minds = append(minds, mind)
		}
	}
	return minds
}
