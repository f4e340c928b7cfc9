package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"minds/desk"
)

func (s subject) acquire(name, holder string, ttl time.Duration) desk.Lease {
	s.Helper()
	lease, err := s.store.Acquire(s.Context(), s.space, name, holder, ttl)
	s.ok(err)
	return lease
}

func (s subject) held() []string {
	s.Helper()
	names, err := s.store.Leases(s.Context(), s.space)
	s.ok(err)
	return names
}

func (s subject) next(signals <-chan desk.Signal) (signal desk.Signal, open bool) {
	s.Helper()
	select {
	case signal, open = <-signals:
	case <-time.After(patience):
		s.Fatal("no signal came")
	}
	return signal, open
}

// together runs work on several goroutines, and fails the test on the first error.
func (s subject) together(workers int, work func(worker int) error) {
	s.Helper()
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() error { return work(worker) })
	}
	s.ok(group.Wait())
}

func leases(s subject) {
	first := s.acquire("owner", "ada", time.Hour)
	s.equal(s.acquire("owner", "ada", time.Hour), first)
	_, err := s.store.Acquire(s.Context(), s.space, "owner", "ben", time.Hour)
	s.fails(err, desk.ErrHeld)
	s.acquire("indexer", "ben", time.Hour)
	s.equal(s.held(), []string{"indexer", "owner"})
	s.equal(s.spaces(), []string{})
	s.commit(desk.Commit{Fence: first})
	s.fails(s.in("elsewhere").try(desk.Commit{Fence: first}), desk.ErrFenced)

	s.ok(s.store.Release(s.Context(), s.space, first))
	s.equal(s.held(), []string{"indexer"})
	s.fails(s.try(desk.Commit{Fence: first}), desk.ErrFenced)
	second := s.acquire("owner", "ben", time.Hour)
	s.equal(second.Token > first.Token, true)

	s.ok(s.store.Release(s.Context(), s.space, first))
	s.fails(s.try(desk.Commit{Fence: first}), desk.ErrFenced)
	s.commit(desk.Commit{Fence: second})
}

func lapsedLease(s subject) {
	const ttl = 20 * time.Millisecond
	lapse := func() desk.Lease {
		lease := s.acquire("owner", "ada", ttl)
		for deadline := time.Now().Add(patience); len(s.held()) > 0; time.Sleep(ttl) {
			s.equal(time.Now().Before(deadline), true)
		}
		s.fails(s.try(desk.Commit{Fence: lease}), desk.ErrFenced)
		return lease
	}
	first, second := lapse(), lapse()
	third := s.acquire("owner", "ben", time.Hour)
	s.equal(first.Token < second.Token && second.Token < third.Token, true)
	s.fails(s.try(desk.Commit{Fence: second}), desk.ErrFenced)
}

func oneOfManyAcquires(s subject) {
	var winners atomic.Int64
	s.together(16, func(worker int) error {
		_, err := s.store.Acquire(s.Context(), s.space, "owner", strconv.Itoa(worker), time.Hour)
		if err == nil {
			winners.Add(1)
		} else if !errors.Is(err, desk.ErrHeld) {
			return err
		}
		return nil
	})
	s.equal(winners.Load(), int64(1))
}

func signals(s subject) {
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	first, second := s.store.Signals(ctx), s.store.Signals(s.Context())
	expect := func(want desk.Signal) {
		s.Helper()
		for _, listener := range []<-chan desk.Signal{first, second} {
			got, _ := s.next(listener)
			s.equal(got, want)
		}
	}
	s.put("silent", "a document sends no signal")
	s.fails(s.try(desk.Commit{Expect: map[string]int64{"silent": 0}, Append: map[string][][]byte{"refused": {{1}}}}), desk.ErrConflict)
	s.append("inbox", "1", "2")
	expect(desk.Signal{Space: s.space, Topic: "inbox"})

	sent := desk.Signal{Space: desk.HostSpace, Topic: "reload", Data: "日本語 \"\x00"}
	s.ok(s.store.Signal(ctx, sent))
	expect(sent)

	cancel()
	_, open := s.next(first)
	s.equal(open, false)
}

func deafListenerHoldsUpNothing(s subject) {
	deaf := s.store.Signals(s.Context())
	c := desk.Commit{Append: map[string][][]byte{}}
	for i := range cap(deaf) + 100 {
		c.Append[strconv.Itoa(i)] = [][]byte{{1}}
	}
	s.commit(c)
	attentive := s.store.Signals(s.Context())
	for signal, _ := s.next(deaf); signal.Topic != "last"; signal, _ = s.next(attentive) {
		if len(attentive) == 0 {
			s.append("last", "1")
		}
	}
}

func noUpdateIsLost(s subject) {
	const workers, each = 4, 25
	space := desk.Space{Store: s.store, Name: s.space}
	s.together(workers, func(int) error {
		for range each {
			err := space.Update(s.Context(), func(tx *desk.Tx) error {
				var count int
				tx.Get("count", &count)
				tx.Put("count", count+1)
				tx.Append("counted", count+1)
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	_, values := s.read("counted", "", 0)
	s.equal(len(values), workers*each)
	for i, value := range values {
		s.equal(value, strconv.Itoa(i+1))
	}
}

func eachEntryIsConsumedOnce(s subject) {
	for i := range 40 {
		s.append("inbox", strconv.Itoa(i))
	}
	ids, want := s.read("inbox", "", 0)
	s.together(6, func(int) error {
		for i, id := range ids {
			c := removal("inbox", id)
			c.Append = map[string][][]byte{"outbox": {[]byte(want[i])}}
			if err := s.try(c); err != nil && !errors.Is(err, desk.ErrConflict) {
				return err
			}
		}
		return nil
	})
	_, got := s.read("outbox", "", 0)
	s.equal(got, want)
}

// Each commit starts a new log, and counts the logs in two documents.
func snapshotIsOneMoment(s subject) {
	const commits = 100
	var writer errgroup.Group
	defer func() { s.ok(writer.Wait()) }()
	writer.Go(func() error {
		for i := 1; i <= commits; i++ {
			count := []byte(strconv.Itoa(i))
			if err := s.try(desk.Commit{Put: map[string][]byte{"a": count, "b": count}, Append: map[string][][]byte{string(count): {count}}}); err != nil {
				return err
			}
		}
		return nil
	})
	for seen, deadline := 0, time.Now().Add(patience); seen < commits; {
		s.equal(time.Now().Before(deadline), true)
		snapshot := s.snapshot()
		seen = len(snapshot.Logs)
		s.equal(len(snapshot.Docs), 2*min(seen, 1))
		s.equal(slices.ContainsFunc(snapshot.Docs, func(doc desk.Doc) bool { return string(doc.Value) != strconv.Itoa(seen) }), false)

		docs, err := s.store.Get(s.Context(), s.space, "a", "b")
		s.ok(err)
		s.equal(docs[0].Value, docs[1].Value)
	}
}

// Each commit adds an entry to a log, and counts them in two documents. However a
// reader learns of a commit, every later read of any kind shows it.
func readsNeverGoBack(s subject) {
	const commits = 200
	count := func(key string) (int, error) {
		docs, err := s.store.Get(s.Context(), s.space, key)
		if err != nil || docs[0].Version == 0 {
			return 0, err
		}
		return strconv.Atoi(string(docs[0].Value))
	}
	ways := []func() (int, error){
		func() (int, error) { return count("a") },
		func() (int, error) {
			entries, err := s.store.Read(s.Context(), s.space, "log", "", 0)
			return len(entries), err
		},
		func() (int, error) { return count("b") },
		func() (int, error) {
			logs, err := s.store.Logs(s.Context(), s.space)
			return logs["log"], err
		},
	}
	space, deadline := desk.Space{Store: s.store, Name: s.space}, time.Now().Add(patience)
	s.together(3, func(worker int) (err error) {
		for seen, step := 0, 0; seen < commits && err == nil; step++ {
			if worker == 0 {
				err = space.Update(s.Context(), func(tx *desk.Tx) error {
					tx.Get("a", &seen)
					seen++
					tx.Put("a", seen)
					tx.Put("b", seen)
					tx.Append("log", seen)
					if seen%2 == 0 {
						tx.Provisional()
					}
					return nil
				})
				continue
			}
			before := seen
			if seen, err = ways[step%len(ways)](); err == nil && (seen < before || time.Now().After(deadline)) {
				err = fmt.Errorf("read %d after %d, of %d commits", seen, before, commits)
			}
		}
		return err
	})
}
