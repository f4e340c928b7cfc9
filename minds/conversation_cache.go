package minds

import (
	"bytes"
	"context"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"minds/desk"
)

// decoded spares a turn from decoding its conversation at each step. A slot
// serves only a document of the very same bytes, so it is never stale.
var (
	decoded     [32]atomic.Pointer[decodedConversation]
	decodedSeed = maphash.MakeSeed()
)

type decodedConversation struct {
	document     []byte
	conversation Conversation
}

func decodedSlot(tx *desk.Tx, name string) *atomic.Pointer[decodedConversation] {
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
	var c Conversation
	if last := decodedSlot(tx, name).Load(); last != nil && bytes.Equal(last.document, tx.Raw(conversationPrefix+name)) {
		c = last.conversation
		c.Lines = slices.Clone(c.Lines)
	} else {
		tx.Get(conversationPrefix+name, &c)
	}
	return &c
}

func putConversation(tx *desk.Tx, c Conversation) {
	key := conversationPrefix + c.Name()
	tx.Put(key, c)
	c.Lines = slices.Clone(c.Lines)
	decodedSlot(tx, c.Name()).Store(&decodedConversation{document: tx.Raw(key), conversation: c})
}
