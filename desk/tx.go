package desk

import (
	"context"
	"encoding/json"
	"fmt"
)

// Tx stages one commit. It reads its own writes, and expects every document it
// read to be unchanged at commit. The first failure of any method is kept and
// returned by Space.Update, which then commits nothing.
type Tx struct {
	ctx    context.Context
	space  Space
	staged Commit
	read   map[string][]byte
	err    error
}

func newTx(ctx context.Context, s Space) *Tx {
	return &Tx{ctx: ctx, space: s, read: map[string][]byte{}, staged: Commit{
		Fence:  s.Lease,
		Expect: map[string]int64{},
		Put:    map[string][]byte{},
		Append: map[string][][]byte{},
		Remove: map[string][]string{},
	}}
}

// Fetch reads several documents in one round trip, ahead of Get.
func (tx *Tx) Fetch(keys ...string) {
	var missing []string
	for _, key := range keys {
		_, read := tx.read[key]
		if _, written := tx.staged.Put[key]; !read && !written {
			missing = append(missing, key)
		}
	}
	if len(missing) == 0 || tx.err != nil {
		return
	}
	docs, err := tx.space.Store.Get(tx.ctx, tx.space.Name, missing...)
	tx.fail(err)
	for _, doc := range docs {
		tx.read[doc.Key], tx.staged.Expect[doc.Key] = doc.Value, doc.Version
	}
}

// Space is the name of the space that is being changed.
func (tx *Tx) Space() string { return tx.space.Name }

// Raw returns a document undecoded, or nothing if it does not exist. It must not be changed.
func (tx *Tx) Raw(key string) []byte {
	tx.Fetch(key)
	if value, written := tx.staged.Put[key]; written {
		return value
	}
	return tx.read[key]
}

// Get decodes a document into v, unless v is nil, and reports whether it exists.
func (tx *Tx) Get(key string, v any) bool {
	value := tx.Raw(key)
	if len(value) == 0 {
		return false
	}
	if v != nil {
		tx.fail(decode(key, value, v))
	}
	return true
}

// Put stages a document.
func (tx *Tx) Put(key string, v any) { tx.staged.Put[key] = tx.encode(key, v) }

// Delete stages the removal of a document.
func (tx *Tx) Delete(key string) { tx.staged.Put[key] = nil }

// Append stages an entry at the end of a log.
func (tx *Tx) Append(log string, v any) {
	tx.staged.Append[log] = append(tx.staged.Append[log], tx.encode(log, v))
}

// Remove stages the consumption of log entries. The commit fails with
// ErrConflict if any of them is already gone.
func (tx *Tx) Remove(log string, ids ...string) {
	if len(ids) > 0 {
		tx.staged.Remove[log] = append(tx.staged.Remove[log], ids...)
	}
}

// Provisional is for a commit that nobody is promised anything by. See Commit.Provisional.
func (tx *Tx) Provisional() { tx.staged.Provisional = true }

// encode uses the standard library, which refuses a value that could not be read back, such as a time after the year 9999.
func (tx *Tx) encode(name string, v any) []byte {
	value, err := json.Marshal(v)
	if err != nil {
		tx.fail(fmt.Errorf("%w: %s: %w", ErrUnstorable, name, err))
	}
	return value
}

func (tx *Tx) fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

func (tx *Tx) commit() error {
	if len(tx.staged.Put)+len(tx.staged.Append)+len(tx.staged.Remove) == 0 {
		return nil
	}
	return tx.space.Store.Commit(tx.ctx, tx.space.Name, tx.staged)
}
