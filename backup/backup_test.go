package backup_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"minds/audience"
	"minds/backup"
	"minds/desk"
	"minds/desk/sqlite"
	"minds/memory"
	"minds/memory/embedded"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("(-want +got)\n%.3000s", diff)
	}
}

func homeOn(t testing.TB, dir string, store desk.Store, records memory.Store) backup.Home {
	t.Cleanup(func() { must(t, errors.Join(store.Close(), records.Close())) })
	return backup.Home{Dir: dir, Indexer: &memory.Indexer{Desk: store, Memory: &memory.Memory{Store: records}}}
}

func emptyHome(t testing.TB) backup.Home {
	dir := t.TempDir()
	store, err := sqlite.Open(filepath.Join(dir, "data", "desk.db"))
	must(t, err)
	records, err := embedded.Open(filepath.Join(dir, "data", "memory"))
	must(t, err)
	return homeOn(t, dir, store, records)
}

func note(n int) memory.Record {
	return memory.Record{
		ID: memory.NewID(strconv.Itoa(n)), Kind: memory.Note, Status: memory.Fresh, Audience: audience.Direct("ada"),
		Time: time.Unix(1_700_000_000+int64(n/3), 123).UTC(), Text: fmt.Sprintf("fact%dx 日本語", n), Salience: 5,
		Vector: []float32{0.5, -0.5, 0.5, 0.5 - float32(n%2)}, Embedder: "test",
	}
}

func spaceOf(h backup.Home, name string) desk.Space {
	return desk.Space{Store: h.Indexer.Desk, Name: name}
}

func change(ctx context.Context, h backup.Home, mind string, c memory.Change) error {
	return spaceOf(h, desk.MindSpace(mind)).Update(ctx, func(tx *desk.Tx) error {
		memory.Write(tx, c)
		return nil
	})
}

// livedIn has two Minds with indexed, waiting and forgotten notes, a connection and host settings.
func livedIn(t testing.TB, notes int) backup.Home {
	h, ctx := emptyHome(t), t.Context()
	var c memory.Change
	for n := range notes {
		c.Put = append(c.Put, note(n))
	}
	c.Put[0].Vector, c.Put[0].Embedder = nil, ""
	must(t, change(ctx, h, "luna", c))
	must(t, h.Indexer.Forget(ctx, "luna", []string{note(1).ID}))
	must(t, change(ctx, h, "orin", memory.Change{Put: []memory.Record{note(-1)}}))
	must(t, spaceOf(h, desk.HostSpace).Save(ctx, "settings", 1))
	must(t, h.Indexer.Desk.Commit(ctx, desk.ConnectionSpace("matrix"), desk.Commit{
		Put:    map[string][]byte{"keys": {0xff, 0}, "empty": {}},
		Append: map[string][][]byte{"waiting": {{2}, {}, {1}}},
	}))
	return h
}

// contents reads both stores without the help of the package under test.
func contents(t *testing.T, h backup.Home) map[string]any {
	all := map[string]any{}
	spaces, err := h.Indexer.Desk.Spaces(t.Context())
	must(t, err)
	for _, space := range spaces {
		snapshot, err := h.Indexer.Desk.Snapshot(t.Context(), space)
		must(t, err)
		for _, doc := range snapshot.Docs {
			all[space+" doc "+doc.Key] = string(doc.Value)
		}
		for log, entries := range snapshot.Logs {
			for i, entry := range entries {
				all[fmt.Sprint(space, " log ", log, i)] = string(entry.Value)
			}
		}
		mind, more := desk.MindOf(space)
		for page := (memory.Page{Limit: 700, Vectors: true}); more; {
			records, err := h.Indexer.Memory.Store.List(t.Context(), mind, memory.Filter{Everything: true}, page)
			must(t, err)
			for _, r := range records {
				all[mind+" record "+r.ID], page.After = r, &r
			}
			more = len(records) > 0
		}
	}
	return all
}

func save(t testing.TB, h backup.Home) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := h.Write(t.Context(), &file)
	must(t, err)
	return file.Bytes()
}

func restore(t testing.TB, h backup.Home, file []byte, replace bool) error {
	_, err := h.Restore(t.Context(), bytes.NewReader(file), replace)
	return err
}

func TestRoundTrip(t *testing.T) {
	source, target := livedIn(t, 2100), emptyHome(t)
	finished := map[string]bool{}
	source.Progress = func(stage string, done, total int64) { finished[stage] = done == total }
	target.Progress = source.Progress
	summary, err := target.Restore(t.Context(), bytes.NewReader(save(t, source)), false)
	must(t, err)
	same(t, contents(t, target), contents(t, source))
	same(t, []int{summary.Minds, summary.Memories, summary.Entries}, []int{2, 2099, 4})
	same(t, finished, map[string]bool{"copying": true, "checking": true, "restoring": true})
}

func TestDamagedFileChangesNothing(t *testing.T) {
	h := livedIn(t, 5)
	file, before := save(t, h), contents(t, h)
	edited := func(old, replacement string) []byte {
		unzipped, err := gzip.NewReader(bytes.NewReader(file))
		must(t, err)
		text, err := io.ReadAll(unzipped)
		must(t, err)
		var out bytes.Buffer
		zipped := gzip.NewWriter(&out)
		_, err = io.WriteString(zipped, strings.Replace(string(text), old, replacement, 1))
		must(t, errors.Join(err, zipped.Close()))
		return out.Bytes()
	}
	for want, damaged := range map[string][]byte{
		"not a minds backup": []byte("a shopping list"),
		"cut short":          file[:len(file)*2/3],
		"damaged":            file[:len(file)-1],
		"checksum":           edited("fact3x", "fact4x"),
		"damaged at line":    edited(`{"space":"host"}`, `{"x":`+strings.Repeat("[", 16<<20)),
		"format version 2":   edited(`"minds_backup":1`, `"minds_backup":2`),
		"no file of a home":  edited(`{"space":"host"}`, `{"file":"personas/../../outside"}`),
	} {
		if err := restore(t, h, damaged, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		same(t, contents(t, h), before)
	}
}

func TestRefusesABusyOrFullTarget(t *testing.T) {
	source, target := livedIn(t, 3), livedIn(t, 9)
	must(t, spaceOf(target, desk.MindSpace("pip")).Save(t.Context(), "mood", 1))
	file, before := save(t, source), contents(t, target)
	fails(t, restore(t, target, file, false), backup.ErrNotEmpty)

	lease, err := target.Indexer.Desk.Acquire(t.Context(), desk.MindSpace("pip"), "owner", "a host", time.Hour)
	must(t, err)
	fails(t, restore(t, target, file, true), backup.ErrInUse)
	same(t, contents(t, target), before)

	must(t, target.Indexer.Desk.Release(t.Context(), desk.MindSpace("pip"), lease))
	must(t, restore(t, target, file, true))
	same(t, contents(t, target), contents(t, source))
}

// hooked calls a function before each commit and each snapshot.
type hooked struct {
	desk.Store
	beforeCommit, beforeSnapshot func() error
}

func (h hooked) Commit(ctx context.Context, space string, c desk.Commit) error {
	if err := h.beforeCommit(); err != nil {
		return err
	}
	return h.Store.Commit(ctx, space, c)
}

func (h hooked) Snapshot(ctx context.Context, space string) (desk.Snapshot, error) {
	if err := h.beforeSnapshot(); err != nil {
		return desk.Snapshot{}, err
	}
	return h.Store.Snapshot(ctx, space)
}

func hook(h backup.Home, beforeCommit, beforeSnapshot func() error) backup.Home {
	h.Indexer = &memory.Indexer{Desk: hooked{h.Indexer.Desk, beforeCommit, beforeSnapshot}, Memory: h.Indexer.Memory}
	return h
}

func nothing() error { return nil }

func TestForgottenWordsStayForgottenWhereverARestoreIsCutShort(t *testing.T) {
	errKilled := errors.New("killed")
	for allowed, finished := 1, false; !finished; allowed++ {
		h, commits := livedIn(t, 5), 0
		file := save(t, h)
		must(t, h.Indexer.Forget(t.Context(), "luna", []string{note(2).ID}))
		must(t, change(t.Context(), h, "luna", memory.Change{Forget: []string{note(3).ID}}))
		must(t, h.Indexer.Forget(t.Context(), "orin", []string{note(-1).ID}))

		err := restore(t, hook(h, func() error {
			if commits++; commits > allowed {
				return errKilled
			}
			return nil
		}, nothing), file, true)
		if finished = err == nil; !finished {
			fails(t, err, errKilled)
			fails(t, backup.CheckWhole(t.Context(), h.Indexer.Desk), backup.ErrHalfRestored)
			must(t, restore(t, h, file, false))
		}
		must(t, backup.CheckWhole(t.Context(), h.Indexer.Desk))
		all := contents(t, h)
		for n, want := range map[int]bool{-1: false, 0: true, 1: false, 2: false, 3: false, 4: true} {
			if strings.Contains(fmt.Sprint(all), note(n).Text) != want {
				t.Fatalf("cut short after %d commits: note %d should be there: %v", allowed, n, want)
			}
		}
		same(t, all["mind/luna doc forgotten/"+note(2).ID], "true")
	}
}

func TestReplacedAndForgottenWordsLeaveTheStoresFiles(t *testing.T) {
	h := livedIn(t, 5)
	file := save(t, h)
	must(t, h.Indexer.Forget(t.Context(), "luna", []string{note(2).ID}))
	must(t, change(t.Context(), h, "pip", memory.Change{Put: []memory.Record{note(7)}}))
	must(t, h.Indexer.Flush(t.Context(), "pip"))
	must(t, restore(t, h, file, true))

	var stored []byte
	for _, pattern := range []string{"desk.db*", "memory/*"} {
		paths, err := filepath.Glob(filepath.Join(h.Dir, "data", pattern))
		must(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			must(t, err)
			stored = append(stored, content...)
		}
	}
	holds := func(n int) bool { return bytes.Contains(stored, []byte(note(n).Text)) }
	same(t, []bool{holds(2), holds(4), holds(7)}, []bool{false, true, false})
}

// Messages arrive, and the indexer tries to run, between every two steps of the backup.
func TestBackupWhileServingLosesNothingBeforeItsCursor(t *testing.T) {
	source, target, cursor := emptyHome(t), emptyHome(t), 0
	arrive := func() error {
		cursor++
		mind := "mind" + strconv.Itoa(min(cursor, 2))
		must(t, change(t.Context(), source, mind, memory.Change{Put: []memory.Record{note(cursor)}}))
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_ = source.Indexer.Flush(ctx, mind) // times out while the backup holds that Mind
		return spaceOf(source, desk.ConnectionSpace("matrix")).Save(t.Context(), "cursor", cursor)
	}
	must(t, arrive())
	must(t, restore(t, target, save(t, hook(source, nothing, arrive)), false))

	var saved int
	_, err := spaceOf(target, desk.ConnectionSpace("matrix")).Load(t.Context(), "cursor", &saved)
	must(t, err)
	same(t, saved, 2)
	all := fmt.Sprint(contents(t, target))
	for n := 1; n <= cursor; n++ {
		same(t, strings.Count(all, note(n).Text), 1)
	}
}

func TestFilesAreRestoredOnlyWhereMissing(t *testing.T) {
	write := func(h backup.Home, name, content string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(h.Dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(h.Dir, name), []byte(content), 0o600))
	}
	for _, test := range []struct{ saved, present, want string }{
		{"models: {}", "", "minds.yaml"},
		{"redis: {url: redis://old}", "", "minds.restored.yaml"},
		{"Redis: {url: redis://old}", "", "minds.restored.yaml"},
		{"models: {default: {key: ${KEY}}}", "", "minds.yaml"},
		{"models: {}", "# mine", ""},
	} {
		source, target := emptyHome(t), emptyHome(t)
		for _, name := range []string{"personas/luna/persona.yaml", "personas/.git/config", "doctrine/house.md", "secret.txt"} {
			write(source, name, "saved")
		}
		write(source, "minds.yaml", test.saved)
		write(target, "doctrine/house.md", "edited")
		if test.present != "" {
			write(target, "minds.yaml", test.present)
		}
		summary, err := target.Restore(t.Context(), bytes.NewReader(save(t, source)), false)
		must(t, err)
		same(t, summary.Written, slices.Concat(strings.Fields(test.want), []string{"personas/luna/persona.yaml"}))
		for name, want := range map[string]string{"doctrine/house.md": "edited", "personas/luna/persona.yaml": "saved"} {
			got, err := os.ReadFile(filepath.Join(target.Dir, name))
			must(t, err)
			same(t, string(got), want)
		}
	}
}
