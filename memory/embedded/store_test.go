package embedded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"minds/audience"
	"minds/memory"
	"minds/memory/storetest"
)

func open(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) memory.Store { return open(t, t.TempDir()) })
}

var (
	town   = audience.Community("town")
	inTown = memory.Filter{View: audience.View{town}}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func line(n int, text string) memory.Record {
	return memory.Record{ID: fmt.Sprint(n), Kind: memory.Line, Status: memory.Durable, Audience: town, Text: text}
}

func find(t testing.TB, s *Store, mind, text string) []memory.Candidate {
	t.Helper()
	found, err := s.Search(t.Context(), mind, memory.Probe{Filter: inTown, Text: text, Limit: memory.MaxPage})
	must(t, err)
	return found
}

func TestScrubLeavesNothingInOwnerOnlyFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	s, ctx := open(t, dir), t.Context()
	var records []memory.Record
	for i := range 400 {
		records = append(records, line(i, strings.Repeat("filler ", i%40)))
	}
	records[100].Text, records[200].Text = "zanzibaring", strings.Repeat("long ", 3000)+"quokkas"
	must(t, s.Put(ctx, "luna", records))
	if len(find(t, s, "luna", "zanzibar quokka")) != 2 {
		t.Fatal("the words were never stored")
	}
	must(t, s.Delete(ctx, "luna", []string{"100"}))
	must(t, s.Put(ctx, "luna", []memory.Record{line(200, "edited")}))
	must(t, s.Scrub(ctx, "luna"))
	paths, _ := os.ReadDir(dir)
	for _, file := range paths {
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		must(t, err)
		for _, trace := range [][]byte{[]byte("zanzibar"), []byte("quokka"), le.AppendUint32(nil, hash("zanzibar"))} {
			if bytes.Contains(content, trace) {
				t.Errorf("%s still holds %q", file.Name(), trace)
			}
		}
		if info, _ := file.Info(); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", file.Name(), info.Mode())
		}
	}
}

func TestOtherAudiencesDoNotMoveScores(t *testing.T) {
	s := open(t, t.TempDir())
	must(t, s.Put(t.Context(), "luna", []memory.Record{line(1, "pear"), line(2, "plum")}))
	before := find(t, s, "luna", "pear")[0].Keyword
	private := line(3, "pear pear tart")
	private.Audience = audience.Direct("ann")
	must(t, s.Put(t.Context(), "luna", []memory.Record{private}))
	if after := find(t, s, "luna", "pear")[0].Keyword; after != before {
		t.Errorf("the score went from %v to %v", before, after)
	}
}

func TestIdleMindsHoldNothingOpen(t *testing.T) {
	s := open(t, t.TempDir())
	held := func() (files, partitions int) {
		for _, sh := range s.minds {
			if partitions += len(sh.index.partitions); sh.db != nil {
				files++
			}
		}
		return files, partitions
	}
	s.maxOpen = 8
	for i := range s.maxOpen + 4 {
		must(t, s.Put(t.Context(), fmt.Sprint(i), []memory.Record{line(1, "pear")}))
	}
	if files, partitions := held(); files != s.maxOpen || partitions != 0 {
		t.Errorf("writing left %d files open and %d partitions loaded", files, partitions)
	}
	find(t, s, "0", "pear")
	s.unloadIdle(time.Now().Add(idleAfter + time.Second))
	if files, partitions := held(); files+partitions != 0 {
		t.Errorf("%d files and %d partitions outlived their use", files, partitions)
	}
	if len(find(t, s, "0", "pear")) != 1 {
		t.Error("the record did not come back")
	}
}

func TestOnlyTheLastSearchedSmallPartitionsStay(t *testing.T) {
	s := open(t, t.TempDir())
	s.sweep.Stop()
	s.smallBudget = 5
	for _, mind := range []string{"ash", "ben", "cy"} {
		must(t, s.Put(t.Context(), mind, []memory.Record{line(1, "pear"), line(2, "plum")}))
		find(t, s, mind, "pear")
	}
	find(t, s, "ash", "pear")
	s.unloadIdle(time.Now())
	s.sweep.Stop()
	for mind, kept := range map[string]int{"ash": 1, "ben": 0, "cy": 1} {
		if loaded := len(s.minds[mind].index.partitions); loaded != kept {
			t.Errorf("%s has %d partitions loaded, want %d", mind, loaded, kept)
		}
		if len(find(t, s, mind, "pear")) != 1 {
			t.Errorf("the record of %s did not come back", mind)
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	db, err := openDatabase(t.Context(), filepath.Join(dir, fileName("luna")))
	must(t, err)
	_, err = db.conn.ExecContext(t.Context(), "PRAGMA user_version=2")
	must(t, errors.Join(err, db.close()))
	if _, err := open(t, dir).Get(t.Context(), "luna", nil); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}

func TestTheShortlistKeepsTheNearest(t *testing.T) {
	s, random := open(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	near := func(v []float32, noise float64) []float32 {
		v = slices.Clone(v)
		for i := range v {
			v[i] += float32(noise * random.NormFloat64())
		}
		return v
	}
	records := make([]memory.Record, 3*minShortlist)
	for i := range records {
		records[i] = line(i, "")
		records[i].Embedder, records[i].Vector = "e", near(slices.Repeat([]float32{2}, 100), 1) // All point much the same way.
	}
	must(t, s.Put(t.Context(), "luna", records))
	for i := 0; i < len(records); i += 50 {
		found, err := s.Search(t.Context(), "luna", memory.Probe{Filter: inTown, Vector: near(records[i].Vector, 0.7), Embedder: "e", Limit: 1})
		if err != nil || len(found) != 1 || found[0].ID != records[i].ID {
			t.Errorf("near %d found %+v, %v", i, found, err)
		}
	}
}

const (
	writerVariable = "MINDS_TEST_WRITE_TO"
	batchSize      = 5
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(writerVariable); dir != "" {
		log.Fatal(writeUntilKilled(dir))
	}
	os.Exit(m.Run())
}

// writeUntilKilled prints how many records there are after each write.
func writeUntilKilled(dir string) error {
	ctx := context.Background()
	s, err := Open(dir)
	if err != nil {
		return err
	}
	n, err := s.Count(ctx, "luna", inTown)
	for err == nil {
		var batch []memory.Record
		for end := n + batchSize; n < end; n++ {
			batch = append(batch, line(n, "pear"))
		}
		if err = s.Put(ctx, "luna", batch); err == nil {
			fmt.Println(n)
		}
		if err == nil && n%(3*batchSize) == 0 {
			err = s.Scrub(ctx, "luna")
		}
	}
	return err
}

func TestWritesSurviveBeingKilled(t *testing.T) {
	dir := t.TempDir()
	for round := range 8 {
		writer := exec.CommandContext(t.Context(), os.Args[0])
		writer.Env = append(os.Environ(), writerVariable+"="+dir)
		out, err := writer.StdoutPipe()
		must(t, errors.Join(err, writer.Start()))
		var acknowledged int
		for range 1 + round {
			_, err = fmt.Fscanln(out, &acknowledged)
			must(t, err)
		}
		must(t, writer.Process.Kill())
		_ = writer.Wait()

		s := open(t, dir)
		n, err := s.Count(t.Context(), "luna", inTown)
		if indexed := len(find(t, s, "luna", "pear")); err != nil || n < acknowledged || n%batchSize != 0 || indexed != min(n, memory.MaxPage) {
			t.Fatalf("%d were acknowledged, %d are stored and %d indexed: %v", acknowledged, n, indexed, err)
		}
		must(t, s.Close())
	}
}
