package minds

import (
	"bytes"
	"context"
	"hash/maphash"
	"slices"
	"sync/atomic"
	"weak"

	"minds/desk"
	"minds/minds/floor"
)

// decoded spares a turn from decoding its conversation at each step. A slot serves only a
// document of the very same bytes, so it is never stale, and only while a copy is in use.
var (
	decoded     [2048]atomic.Pointer[weak.Pointer[decodedConversation]]
	decodedSeed = maphash.MakeSeed()
)

// lineBytes is a little under what a line takes in a document.
const lineBytes = 250

type decodedConversation struct {
	document     []byte
	conversation Conversation
}

func decodedSlot(tx *desk.Tx, name string) *atomic.Pointer[weak.Pointer[decodedConversation]] {
	return &decoded[maphash.Comparable(decodedSeed, [2]string{tx.Space(), name})%uint64(len(decoded))]
}

// LoadConversation reads a conversation, which is zero if the Mind has never been in it.
func LoadConversation(ctx context.Context, space desk.Space, name string) (c *Conversation, err error) {
	err = space.Update(ctx, func(tx *desk.Tx) error {
		c = getConversation(tx, name)
		return nil
	})
	return c, err
}

// getConversation returns a copy whose lines may be changed, though not what they point to.
func getConversation(tx *desk.Tx, name string) *Conversation {
	document := tx.Raw(conversationPrefix + name)
	if slot := decodedSlot(tx, name).Load(); slot != nil {
		if last := slot.Value(); last != nil && bytes.Equal(last.document, document) {
			c := last.conversation
			c.Lines, c.source = slices.Clone(c.Lines), last
			return &c
		}
	}
	c := &Conversation{Lines: make([]Line, 0, min(len(document)/lineBytes, floor.Window))}
	tx.Get(conversationPrefix+name, c)
	return c
}

func putConversation(tx *desk.Tx, c *Conversation) {
	key := conversationPrefix + c.Name()
	tx.Put(key, c)
	last := &decodedConversation{document: tx.Raw(key), conversation: *c}
	last.conversation.Lines, last.conversation.source, c.source = slices.Clone(c.Lines), nil, last
	decodedSlot(tx, c.Name()).Store(new(weak.Make(last)))
}
