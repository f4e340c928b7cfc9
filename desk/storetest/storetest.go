// Package storetest is the conformance suite that every desk.Store passes.
package storetest

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"minds/desk"
)

// patience is how long a test waits for something that should happen at once.
const patience = time.Minute

// Run runs the suite. open returns an empty store, and closes it when its test ends.
func Run(t *testing.T, open func(*testing.T) desk.Store) {
	for _, test := range []struct {
		name string
		run  func(subject)
	}{
		{"Documents", documents},
		{"VersionsNeverRepeat", versionsNeverRepeat},
		{"Ranges", ranges},
		{"Logs", logs},
		{"EntryIDsNeverRepeat", entryIDsNeverRepeat},
		{"AnyNameAndValue", anyNameAndValue},
		{"RefusedCommitChangesNothing", refusedCommitChangesNothing},
		{"LargeCommit", largeCommit},
		{"ScrubKeepsWhatIsLive", scrubKeepsWhatIsLive},
		{"CancelledContext", cancelledContext},
		{"Leases", leases},
		{"LapsedLease", lapsedLease},
		{"OneOfManyAcquires", oneOfManyAcquires},
		{"Signals", signals},
		{"DeafListenerHoldsUpNothing", deafListenerHoldsUpNothing},
		{"NoUpdateIsLost", noUpdateIsLost},
		{"EachEntryIsConsumedOnce", eachEntryIsConsumedOnce},
		{"SnapshotIsOneMoment", snapshotIsOneMoment},
		{"ReadsNeverGoBack", readsNeverGoBack},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(subject{T: t, store: open(t), space: "mind/luna"}) })
	}
}

// subject is one space of the store under test. Its methods fail the test on an error.
type subject struct {
	*testing.T
	store desk.Store
	space string
}

func (s subject) in(space string) subject { return subject{s.T, s.store, space} }

func (s subject) fails(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("got error %v, want %v", err, want)
	}
}

func (s subject) ok(err error) {
	s.Helper()
	s.fails(err, nil)
}

func (s subject) equal(got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		s.Fatalf("(-want +got)\n%s", diff)
	}
}

func (s subject) try(c desk.Commit) error { return s.store.Commit(s.Context(), s.space, c) }

func (s subject) commit(c desk.Commit) {
	s.Helper()
	s.ok(s.try(c))
}

func (s subject) put(key, value string) {
	s.Helper()
	s.commit(desk.Commit{Put: map[string][]byte{key: []byte(value)}})
}

func (s subject) append(log string, values ...string) {
	s.Helper()
	c := desk.Commit{Append: map[string][][]byte{}}
	for _, value := range values {
		c.Append[log] = append(c.Append[log], []byte(value))
	}
	s.commit(c)
}

func (s subject) get(key string) desk.Doc {
	s.Helper()
	docs, err := s.store.Get(s.Context(), s.space, key)
	s.ok(err)
	return docs[0]
}

func (s subject) keys(r desk.Range) (keys []string) {
	s.Helper()
	docs, err := s.store.List(s.Context(), s.space, r)
	s.ok(err)
	for _, doc := range docs {
		keys = append(keys, doc.Key)
	}
	return keys
}

func (s subject) read(log, after string, limit int) (ids, values []string) {
	s.Helper()
	entries, err := s.store.Read(s.Context(), s.space, log, after, limit)
	s.ok(err)
	for _, entry := range entries {
		ids, values = append(ids, entry.ID), append(values, string(entry.Value))
	}
	return ids, values
}

func (s subject) lengths() map[string]int {
	s.Helper()
	lengths, err := s.store.Logs(s.Context(), s.space)
	s.ok(err)
	return lengths
}

func (s subject) snapshot() desk.Snapshot {
	s.Helper()
	snapshot, err := s.store.Snapshot(s.Context(), s.space)
	s.ok(err)
	return snapshot
}

func (s subject) spaces() []string {
	s.Helper()
	spaces, err := s.store.Spaces(s.Context())
	s.ok(err)
	return spaces
}

func removal(log string, ids ...string) desk.Commit {
	return desk.Commit{Remove: map[string][]string{log: ids}}
}
