package storetest

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"minds/desk"
)

func documents(s subject) {
	s.equal(s.get("a"), desk.Doc{Key: "a"})
	s.commit(desk.Commit{Expect: map[string]int64{"a": 0}, Put: map[string][]byte{"a": []byte("one"), "empty": {}}})
	a, empty := s.get("a"), s.get("empty")
	s.equal(string(a.Value), "one")
	s.equal(a.Version != 0 && empty.Version != 0, true)

	docs, err := s.store.Get(s.Context(), s.space, "empty", "absent", "a", "a")
	s.ok(err)
	s.equal(docs, []desk.Doc{empty, {Key: "absent"}, a, a})
	docs, err = s.store.Get(s.Context(), s.space)
	s.ok(err)
	s.equal(len(docs), 0)

	s.commit(desk.Commit{Expect: map[string]int64{"a": a.Version}, Put: map[string][]byte{"a": nil, "absent": nil}})
	s.equal(s.get("a"), desk.Doc{Key: "a"})
	s.equal(s.snapshot().Docs, []desk.Doc{empty})
	s.equal(s.keys(desk.Range{}), []string{"empty"})
}

func versionsNeverRepeat(s subject) {
	seen := map[int64]bool{0: true}
	for i := range 20 {
		s.put("a", "same")
		version := s.get("a").Version
		s.equal(seen[version], false)
		seen[version] = true
		if i%2 == 0 {
			s.commit(desk.Commit{Put: map[string][]byte{"a": nil}})
		}
	}
}

func ranges(s subject) {
	sorted := []string{"\x00", "B", "a", "a\x00", "a%", "a/1", "a/10", "a/2", "a/\U0010ffff", "a0", "é"}
	for _, key := range slices.Backward(sorted) {
		s.put(key, key)
	}
	for _, prefix := range []string{"", "a", "a/", "a%", "a_", "é", "z"} {
		for _, after := range []string{"", "A", "a", "a/1", "a/11", "b", "é"} {
			want := slices.DeleteFunc(slices.Clone(sorted), func(key string) bool { return !strings.HasPrefix(key, prefix) || key <= after })
			s.equal(s.keys(desk.Range{Prefix: prefix, After: after}), want)
			s.equal(s.keys(desk.Range{Prefix: prefix, After: after, Limit: 2}), want[:min(2, len(want))])
		}
	}
	docs, err := s.store.List(s.Context(), s.space, desk.Range{Prefix: "B"})
	s.ok(err)
	s.equal(docs, []desk.Doc{s.get("B")})
}

func logs(s subject) {
	s.equal(s.lengths(), map[string]int{})
	s.append("inbox", "1", "2")
	s.append("outbox", "x")
	s.append("inbox", "", "4")
	ids, values := s.read("inbox", "", 0)
	s.equal(values, []string{"1", "2", "", "4"})
	s.equal(s.lengths(), map[string]int{"inbox": 4, "outbox": 1})

	s.commit(removal("inbox", ids[1], ids[1]))
	page, _ := s.read("inbox", ids[1], 1)
	s.equal(page, ids[2:3])
	page, _ = s.read("inbox", ids[3], 0)
	s.equal(len(page), 0)

	c := removal("inbox", ids[0], ids[2], ids[3])
	c.Append = map[string][][]byte{"inbox": {[]byte("5")}, "untouched": nil}
	s.commit(c)
	ids, values = s.read("inbox", "", 0)
	s.equal(values, []string{"5"})
	s.commit(removal("inbox", ids...))
	s.equal(s.lengths(), map[string]int{"outbox": 1})
	s.equal(len(s.snapshot().Logs), 1)
}

func entryIDsNeverRepeat(s subject) {
	var used []string
	last := ""
	for range 20 {
		s.append("inbox", "same")
		ids, _ := s.read("inbox", last, 0)
		s.equal(len(ids), 1)
		s.equal(slices.Contains(used, ids[0]), false)
		used, last = append(used, ids[0]), ids[0]
		s.commit(removal("inbox", last))
	}
}

func anyNameAndValue(s subject) {
	names := []string{"a", "A", "a ", "a\x00b", "{", "}", "{}", "%7B", "a}:docs", "a}:log:a", "*", "'\"\\", "1", "01", "日本語\n"}
	for _, name := range names {
		value := name + "\xff\x00"
		s.in(name).put(name, value)
		s.in(name).append(name, value)
		_, err := s.store.Acquire(s.Context(), name, name, name, patience)
		s.ok(err)
	}
	for _, name := range names {
		value, space := name+"\xff\x00", s.in(name)
		s.equal(space.keys(desk.Range{}), []string{name})
		s.equal(string(space.get(name).Value), value)
		s.equal(space.lengths(), map[string]int{name: 1})
		s.equal(string(space.snapshot().Logs[name][0].Value), value)
		s.equal(space.held(), []string{name})
		space.commit(desk.Commit{Fence: space.acquire(name, name, patience)})
	}
	s.equal(s.spaces(), slices.Sorted(slices.Values(names)))
}

func refusedCommitChangesNothing(s subject) {
	s.put("a", "old")
	stale := s.get("a").Version
	s.put("a", "new")
	s.append("inbox", "gone", "here")
	ids, _ := s.read("inbox", "", 0)
	s.commit(removal("inbox", ids[0]))
	before := s.snapshot()

	refused := func(s subject, c desk.Commit, want error) {
		s.Helper()
		c.Put = map[string][]byte{"a": nil, "b": []byte("b")}
		c.Append = map[string][][]byte{"inbox": {[]byte("more")}}
		s.fails(s.try(c), want)
	}
	refused(s, desk.Commit{Expect: map[string]int64{"a": stale}}, desk.ErrConflict)
	refused(s, desk.Commit{Expect: map[string]int64{"a": 0}}, desk.ErrConflict)
	refused(s, desk.Commit{Expect: map[string]int64{"absent": stale}}, desk.ErrConflict)
	refused(s, removal("inbox", ids[1], ids[0]), desk.ErrConflict)
	refused(s, removal("inbox", "no such id"), desk.ErrConflict)
	refused(s, removal("another log", ids[1]), desk.ErrConflict)
	refused(s.in("another space"), removal("inbox", ids[1]), desk.ErrConflict)
	refused(s, desk.Commit{Fence: desk.Lease{Name: "owner", Token: 1}, Expect: map[string]int64{"a": stale}}, desk.ErrFenced)
	s.equal(s.snapshot(), before)
	s.equal(s.spaces(), []string{s.space})
}

func largeCommit(s subject) {
	const count = 9000 // more than Lua can unpack at once
	c := desk.Commit{Expect: map[string]int64{}, Put: map[string][]byte{}, Append: map[string][][]byte{}}
	var want []string
	for i := range count {
		text := strconv.Itoa(i)
		c.Expect[text], c.Put[text] = 0, []byte(text)
		c.Append["import"], want = append(c.Append["import"], []byte(text)), append(want, text)
	}
	s.commit(c)
	s.equal(len(s.keys(desk.Range{})), count)
	ids, values := s.read("import", "", 0)
	s.equal(slices.Equal(values, want), true)
	s.commit(removal("import", ids...))
	s.equal(s.lengths(), map[string]int{})

	large := strings.Repeat("0123456789abcdef", 1<<18)
	s.put("large", large)
	s.equal(string(s.get("large").Value) == large, true)
}

func scrubKeepsWhatIsLive(s subject) {
	s.put("a", "kept")
	s.append("inbox", "1", "2", "3", "4")
	ids, _ := s.read("inbox", "", 0)
	s.commit(removal("inbox", ids[1], ids[3]))
	before := s.snapshot()
	s.ok(s.store.Scrub(s.Context()))
	s.equal(s.snapshot(), before)
	s.append("inbox", "5")
	_, values := s.read("inbox", ids[3], 0)
	s.equal(values, []string{"5"})
}

func cancelledContext(s subject) {
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	s.fails(s.store.Commit(ctx, s.space, desk.Commit{Put: map[string][]byte{"a": []byte("a")}}), context.Canceled)
	_, err := s.store.Get(ctx, s.space, "a")
	s.fails(err, context.Canceled)
	s.equal(s.get("a"), desk.Doc{Key: "a"})
}
