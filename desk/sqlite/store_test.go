package sqlite_test

import (
	"bufio"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"minds/desk"
	"minds/desk/sqlite"
	"minds/desk/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *sqlite.Store {
	t.Helper()
	store, err := sqlite.Open(filepath.Join(dir, "desk.db"))
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) desk.Store { return open(t, t.TempDir()) })
}

func TestScrub(t *testing.T) {
	dir := t.TempDir()
	storetest.Scrub(t, open(t, dir), dir)
}

func BenchmarkTurn(b *testing.B) { storetest.Benchmark(b, open(b, b.TempDir())) }

func TestFilesAreTheOwnersAlone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my #1 home, 100%")
	open(t, dir)
	for _, name := range []string{".", "desk.db", "desk.db-wal", "desk.db-shm"} {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}

func TestRefusesFilesItCannotRead(t *testing.T) {
	newer, other := filepath.Join(t.TempDir(), "desk.db"), filepath.Join(t.TempDir(), "desk.db")
	db, err := sql.Open("sqlite", newer)
	must(t, err)
	_, err = db.Exec("PRAGMA user_version = 2")
	must(t, err)
	must(t, db.Close())
	must(t, os.WriteFile(other, []byte(strings.Repeat("a shopping list\n", 100)), 0o600))

	for path, want := range map[string]string{newer: "format version 2", other: "not a database"} {
		if _, err := sqlite.Open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want the path and %q", err, want)
		}
	}
}

func TestClosedStoreFails(t *testing.T) {
	store := open(t, t.TempDir())
	signals := store.Signals(t.Context())
	must(t, store.Close())
	if err := (desk.Space{Store: store, Name: "a"}).Save(t.Context(), "key", 1); err == nil {
		t.Error("a closed store took a commit")
	}
	if _, open := <-signals; open {
		t.Error("its listener is still open")
	}
}

func TestKillLosesNoCommitAndLeavesNoLease(t *testing.T) {
	const variable = "DESK_TEST_WRITE_IN"
	if dir := os.Getenv(variable); dir != "" {
		writeUntilKilled(t, dir)
	}
	dir := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+dir)
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	acknowledged := 0
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if acknowledged++; acknowledged == 50 {
			must(t, child.Process.Kill())
		}
	}
	_ = child.Wait()

	space := own(t, dir, "successor")
	before, err := space.Store.Snapshot(t.Context(), space.Name)
	must(t, err)
	entries := before.Logs["counted"]
	if len(entries) < max(50, acknowledged) || string(before.Docs[0].Value) != fmt.Sprint(len(entries)) {
		t.Fatalf("%d commits were acknowledged, and the desk has %d entries and %v", acknowledged, len(entries), before.Docs)
	}
	count(t, space)
	later, err := desk.Read[int](t.Context(), space, "counted", entries[len(entries)-1].ID, 0)
	if err != nil || len(later) != 1 {
		t.Errorf("after the restart, the log went on with %v, %v", later, err)
	}
}

func writeUntilKilled(t *testing.T, dir string) {
	for space := own(t, dir, "first"); ; fmt.Println("committed") {
		count(t, space)
	}
}

func own(t *testing.T, dir, holder string) desk.Space {
	store := open(t, dir)
	lease, err := store.Acquire(t.Context(), "a", "owner", holder, time.Hour)
	must(t, err)
	return desk.Space{Store: store, Name: "a", Lease: lease}
}

func count(t *testing.T, space desk.Space) {
	must(t, space.Update(t.Context(), func(tx *desk.Tx) error {
		var n int
		tx.Get("count", &n)
		tx.Put("count", n+1)
		tx.Append("counted", n+1)
		return nil
	}))
}
