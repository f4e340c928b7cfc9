package desk_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"minds/desk"
	"minds/desk/sqlite"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSpace returns a space whose document "a" is 1.
func newSpace(t *testing.T) desk.Space {
	store, err := sqlite.Open(filepath.Join(t.TempDir(), "desk.db"))
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	space := desk.Space{Store: store, Name: desk.MindSpace("luna")}
	must(t, space.Save(t.Context(), "a", 1))
	return space
}

func wantDoc(t *testing.T, space desk.Space, key string, want int) {
	t.Helper()
	var got int
	found, err := space.Load(t.Context(), key, &got)
	if err != nil || got != want || found != (want != 0) {
		t.Errorf("%s is %d, found %v, error %v; want %d", key, got, found, err, want)
	}
}

func TestMindOf(t *testing.T) {
	if mind, ok := desk.MindOf(desk.MindSpace("luna")); !ok || mind != "luna" {
		t.Errorf("got %q, %v", mind, ok)
	}
	if _, ok := desk.MindOf(desk.ConnectionSpace("mind/luna")); ok {
		t.Error("a connection was taken for a Mind")
	}
}

func TestTxReadsItsOwnWrites(t *testing.T) {
	space := newSpace(t)
	must(t, space.Update(t.Context(), func(tx *desk.Tx) error {
		tx.Fetch("a", "b")
		tx.Delete("a")
		tx.Put("b", 2)
		var b int
		if tx.Get("a", nil) || !tx.Get("b", &b) || b != 2 {
			t.Error("the transaction does not see what it staged")
		}
		return nil
	}))
	wantDoc(t, space, "a", 0)
	wantDoc(t, space, "b", 2)
}

func TestUpdateRunsAgainWhenWhatItReadHasChanged(t *testing.T) {
	for _, key := range []string{"a", "absent"} {
		space, runs := newSpace(t), 0
		must(t, space.Update(t.Context(), func(tx *desk.Tx) error {
			var n int
			tx.Get(key, &n)
			if runs++; runs == 1 {
				must(t, space.Save(t.Context(), key, 7))
			}
			tx.Put("copy", n)
			return nil
		}))
		wantDoc(t, space, "copy", 7)
	}
}

func TestFailedUpdateCommitsNothing(t *testing.T) {
	space := newSpace(t)
	for want, change := range map[string]func(*desk.Tx) error{
		"changed my mind":        func(*desk.Tx) error { return errors.New("changed my mind") },
		"cannot be stored: c":    func(tx *desk.Tx) error { tx.Put("c", func() {}); return nil },
		"decode a":               func(tx *desk.Tx) error { tx.Get("a", new(string)); return nil },
		desk.ErrConflict.Error(): func(tx *desk.Tx) error { tx.Remove("inbox", "12345"); return nil },
	} {
		err := space.Update(t.Context(), func(tx *desk.Tx) error {
			tx.Put("b", 2)
			return change(tx)
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		wantDoc(t, space, "b", 0)
	}
}

func TestUpdateIsFenced(t *testing.T) {
	space := newSpace(t)
	space.Lease = desk.Lease{Name: "owner", Token: 1}
	if err := space.Save(t.Context(), "a", 2); !errors.Is(err, desk.ErrFenced) {
		t.Errorf("got %v", err)
	}
	wantDoc(t, space, "a", 1)
}

func TestListAndReadDecode(t *testing.T) {
	space := newSpace(t)
	must(t, space.Update(t.Context(), func(tx *desk.Tx) error {
		tx.Append("inbox", "first")
		tx.Append("inbox", "second")
		return nil
	}))
	docs, err := desk.List[int](t.Context(), space, desk.Range{})
	if err != nil || len(docs) != 1 || docs[0] != (desk.Item[int]{ID: "a", Value: 1}) {
		t.Errorf("listed %v, %v", docs, err)
	}
	entries, err := desk.Read[string](t.Context(), space, "inbox", "", 0)
	if err != nil || len(entries) != 2 || entries[1].Value != "second" {
		t.Errorf("read %v, %v", entries, err)
	}
	if _, err := desk.Read[int](t.Context(), space, "inbox", "", 0); err == nil {
		t.Error("text was read as a number")
	}
}
