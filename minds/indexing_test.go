package minds_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"minds/audience"
	"minds/bridges"
	"minds/bridges/local"
	"minds/desk"
	"minds/memory"
	"minds/model"
	"minds/test/fakemodel"
	"minds/test/rig"
)

// watchedStore lets a test see, or refuse, what is written to memory.
type watchedStore struct {
	memory.Store
	put func([]memory.Record) error
}

func (s watchedStore) Put(ctx context.Context, mind string, records []memory.Record) error {
	if err := s.put(records); err != nil {
		return err
	}
	return s.Store.Put(ctx, mind, records)
}

func watching(put func([]memory.Record) error) rig.Stores {
	return func(t testing.TB, home string) (desk.Store, memory.Store) {
		d, m := rig.Embedded(t, home)
		return d, watchedStore{m, put}
	}
}

// answered posts a DM, and returns with the answer, whatever is still to be indexed.
func answered(r *rig.Rig, from, text string) {
	r.T.Helper()
	_, err := r.Host.Post(r.T.Context(), bridges.Delivery{
		Event: text, Connection: local.Connection, Room: local.DM(from, "luna"), Sender: local.Person(from), Time: r.Now(), Text: text, Whole: true,
	})
	rig.Must(r.T, err)
}

func TestANoteIsRecalledBeforeItIsIndexedAndOnlyWhereItBelongs(t *testing.T) {
	r := start(t, rig.Options{Stores: watching(func([]memory.Record) error { return errors.New("the index is down") })})
	r.Model.SetScript(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Say("ok", "Ada keeps axolotls") })
	answered(r, "Ada", "I have some odd pets")
	r.Answer(`{"say":"ok","remember":[]}`)
	answered(r, "Ada", "guess which")
	rig.Has(t, r.LastPrompt(), "Ada keeps axolotls")
	answered(r, "Ben", "does Ada keep axolotl pets?")
	rig.Lacks(t, r.LastPrompt(), "Ada keeps axolotls")
}

func TestARunOfTurnsLeavesNoNoteOutOfReach(t *testing.T) {
	r := start(t, rig.Options{})
	for i := range 30 {
		note := fmt.Sprintf("Ada has a crate labelled cargo%dx", i)
		r.Model.SetScript(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Say("ok", note) })
		answered(r, "Ada", fmt.Sprint("here is crate ", i))
	}
	for _, i := range []int{0, 13, 29} {
		answered(r, "Ada", fmt.Sprintf("what about cargo%dx?", i))
		rig.Has(t, r.LastPrompt(), fmt.Sprintf("labelled cargo%dx", i))
	}
}

// flatEmbedder tells of each text, if it is given a way to.
type flatEmbedder struct{ saw func(string) }

func (flatEmbedder) Name() string { return "flat" }

func (e flatEmbedder) Embed(_ context.Context, _ model.Purpose, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i := range vectors {
		if vectors[i] = []float32{1, 0}; e.saw != nil {
			e.saw(texts[i])
		}
	}
	return vectors, nil
}

func TestRecordsOnTheLogAreWrittenOnceWithTheirVectors(t *testing.T) {
	var bare, whole atomic.Int32
	r := start(t, rig.Options{Embedder: flatEmbedder{}, Stores: watching(func(records []memory.Record) error {
		for _, record := range records {
			if len(record.Vector) == 0 {
				bare.Add(1)
			} else {
				whole.Add(1)
			}
		}
		return nil
	})})
	// No process runs this Mind, so nothing else indexes for it.
	record := memory.Record{ID: "n", Kind: memory.Note, Status: memory.Fresh, Audience: audience.Direct("ada"), Text: "Ada keeps axolotls"}
	rig.Must(t, r.Host.Space("absent").Update(t.Context(), func(tx *desk.Tx) error {
		memory.Write(tx, memory.Change{Remember: []memory.Record{record}})
		return nil
	}))
	for _, want := range []int{1, 0} {
		count, err := r.Host.Indexer.Embed(t.Context(), "absent")
		rig.Must(t, err)
		equal(t, "taken on", count, want)
	}
	equal(t, "written with a vector", whole.Load(), 1)
	equal(t, "written without", bare.Load(), 0)
}

func TestWhatIsBeingForgottenGoesToNoEmbedder(t *testing.T) {
	var texts []string
	r := start(t, rig.Options{Embedder: flatEmbedder{saw: func(text string) { texts = append(texts, text) }}})
	line := func(text string) memory.Record {
		return memory.Record{ID: text, Kind: memory.Line, Status: memory.Durable, Audience: audience.Direct("ada"), Text: text}
	}
	rig.Must(t, r.Host.Memory.Store.Put(t.Context(), "absent", []memory.Record{line("stored"), line("kept")}))
	rig.Must(t, r.Host.Space("absent").Update(t.Context(), func(tx *desk.Tx) error {
		memory.Write(tx, memory.Change{Put: []memory.Record{line("waiting")}})
		memory.Write(tx, memory.Change{Forget: []string{"stored", "waiting"}})
		return nil
	}))
	_, err := r.Host.Indexer.Embed(t.Context(), "absent")
	rig.Must(t, err)
	equal(t, "embedded", strings.Join(texts, " "), "kept")
}

func TestABacklogIsEmbeddedOnceAndWithoutWhatHasGone(t *testing.T) {
	seen := map[string]int{}
	r := start(t, rig.Options{Embedder: flatEmbedder{saw: func(text string) { seen[text]++ }}})
	records := make([]memory.Record, memory.MaxPage+100)
	for i := range records {
		id := fmt.Sprintf("%04d", i)
		records[i] = memory.Record{ID: id, Kind: memory.Line, Status: memory.Durable, Audience: audience.Direct("ada"), Text: id}
	}
	store := r.Host.Memory.Store
	rig.Must(t, store.Put(t.Context(), "absent", records))
	for count := memory.EmbedPage; count == memory.EmbedPage; {
		var err error
		count, err = r.Host.Indexer.Embed(t.Context(), "absent")
		rig.Must(t, errors.Join(err, store.Delete(t.Context(), "absent", []string{"0500"})))
	}
	equal(t, "the deleted record", seen["0500"], 0)
	equal(t, "records embedded", len(seen), len(records)-1)
	equal(t, "most often", slices.Max(slices.Collect(maps.Values(seen))), 1)
}
