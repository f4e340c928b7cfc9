package embedded

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"minds/audience"
)

// index holds a partition for each audience that was searched lately. Keeping
// audiences apart means that a search neither reads nor counts what it may not see.
type index struct {
	mu         sync.RWMutex
	partitions map[audience.Audience]*partition
}

// change is a committed write. Its entry is nil for a removal.
type change struct {
	audience audience.Audience
	seq      int64
	entry    entry
}

// partition is one audience's records. A record's slot is its place in docs,
// which is in order of seq. A removed record keeps its slot until the next load.
type partition struct {
	docs     []doc
	postings postings
	spaces   []*space
	// live counts the records not removed, and length their terms.
	live, length int
	searched     atomic.Int64
}

type doc struct {
	seq, time    int64
	kind, status uint32
	length       int32
	// row is the vector's place in spaces[space], or -1.
	row     int32
	space   uint16
	removed bool
}

func (ix *index) apply(changes []change) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for _, c := range changes {
		if p := ix.partitions[c.audience]; p != nil && c.entry != nil {
			p.put(c.entry)
		} else if p != nil {
			p.remove(c.seq)
		}
	}
}

// resident is a small partition that is loaded.
type resident struct {
	index    *index
	audience audience.Audience
	searched int64
	records  int
}

// unload drops the partitions not searched since a given time, and those that
// are mostly removed records. It appends the small ones that are left to small.
func (ix *index) unload(since time.Time, small []resident) []resident {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for a, p := range ix.partitions {
		if searched := p.searched.Load(); searched < since.UnixNano() || len(p.docs) > 2*p.live+1000 {
			delete(ix.partitions, a)
		} else if len(p.docs) <= smallPartition {
			small = append(small, resident{ix, a, searched, len(p.docs)})
		}
	}
	return small
}

// keepWithin drops all but the last searched of some partitions, which hold up to budget records.
func keepWithin(budget int, small []resident) {
	slices.SortFunc(small, func(a, b resident) int { return cmp.Compare(b.searched, a.searched) })
	for _, r := range small {
		if budget -= r.records; budget < 0 {
			r.index.mu.Lock()
			delete(r.index.partitions, r.audience)
			r.index.mu.Unlock()
		}
	}
}

// partition returns an audience's partition, loading it if need be.
func (sh *shelf) partition(ctx context.Context, a audience.Audience) (*partition, error) {
	if p := sh.index.loaded(a); p != nil {
		return p, nil
	}
	sh.writing.Lock()
	defer sh.writing.Unlock()
	if p := sh.index.loaded(a); p != nil {
		return p, nil
	}
	p := &partition{}
	var raw sql.RawBytes
	err := sh.db.each(ctx, "SELECT entry FROM entries WHERE audience = ? ORDER BY seq", []any{string(a)}, []any{&raw}, func() error {
		if !entry(raw).whole() {
			return errors.New("the file is damaged: restore it from a backup")
		}
		p.put(entry(raw))
		return nil
	})
	if err != nil {
		return nil, err
	}
	p.searched.Store(time.Now().UnixNano())
	sh.index.mu.Lock()
	defer sh.index.mu.Unlock()
	if sh.index.partitions == nil {
		sh.index.partitions = map[audience.Audience]*partition{}
	}
	sh.index.partitions[a] = p
	return p, nil
}

func (ix *index) loaded(a audience.Audience) *partition {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	p := ix.partitions[a]
	if p != nil {
		p.searched.Store(time.Now().UnixNano())
	}
	return p
}

func (p *partition) slot(seq int64) (int, bool) {
	if n := len(p.docs); n == 0 || p.docs[n-1].seq < seq {
		return n, false
	}
	return slices.BinarySearchFunc(p.docs, seq, func(d doc, seq int64) int { return cmp.Compare(d.seq, seq) })
}

// put adds a record, or brings back one that was just removed, whose terms are the same.
func (p *partition) put(e entry) {
	slot, known := p.slot(e.long(atSeq))
	if !known {
		slot = len(p.docs)
		p.docs = append(p.docs, doc{seq: e.long(atSeq), length: int32(e.length()), row: -1})
		for i, n := 0, e.length(); i < n; {
			term, count := e.term(i), 0
			for ; i < n && e.term(i) == term; i++ {
				count++
			}
			p.postings.add(term, posting(slot<<countBits|min(count, maxCount)))
		}
	}
	d := &p.docs[slot]
	d.time, d.kind, d.status, d.removed = e.long(atTime), e.word(atKind), e.word(atStatus), false
	p.live++
	p.length += int(d.length)
	p.setVector(slot, e)
}

func (p *partition) remove(seq int64) {
	if slot, known := p.slot(seq); known {
		p.docs[slot].removed = true
		p.live--
		p.length -= int(p.docs[slot].length)
	}
}

func (p *partition) setVector(slot int, e entry) {
	d, vector := &p.docs[slot], e.vector()
	at := p.spaceOf(e.word(atEmbedder), len(vector))
	if d.row >= 0 && int(d.space) != at {
		p.spaces[d.space].vacate(int(d.row))
		d.row = -1
	}
	if len(vector) == 0 {
		return
	}
	if at < 0 {
		at = len(p.spaces)
		p.spaces = append(p.spaces, &space{embedder: e.word(atEmbedder), dims: len(vector)})
	}
	d.space, d.row = uint16(at), int32(p.spaces[at].set(int(d.row), int32(slot), vector, e.scale()))
}

// spaceOf returns a place in p.spaces, or -1.
func (p *partition) spaceOf(embedder uint32, dims int) int {
	return slices.IndexFunc(p.spaces, func(s *space) bool { return s.embedder == embedder && s.dims == dims })
}
