package main

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"

	"minds/desk"
)

// A Redis desk whose memories are embedded belongs to one home. Any other would
// index the Minds' new memories into files of its own, where they would be lost to the first.
const (
	claimKey  = "memories-at"
	claimFile = "claim"
)

// claimDesk fails if the desk's memories are embedded in another home.
func (h home) claimDesk(ctx context.Context, store desk.Store) error {
	mark, err := os.ReadFile(h.data(claimFile))
	if errors.Is(err, fs.ErrNotExist) {
		mark = []byte(rand.Text())
		err = os.WriteFile(h.data(claimFile), mark, 0o600)
	}
	if err != nil {
		return err
	}
	return desk.Space{Store: store, Name: desk.HostSpace}.Update(ctx, func(tx *desk.Tx) error {
		var holder string
		if !tx.Get(claimKey, &holder) {
			tx.Put(claimKey, string(mark))
		} else if holder != string(mark) {
			return errors.New("this Redis desk's memories are in the data folder of another home: " +
				"to share them, set weaviate too, and to move them here, use minds backup and minds restore")
		}
		return nil
	})
}

// releaseDesk follows a restore, which has put the memories wherever its home keeps them.
func releaseDesk(ctx context.Context, store desk.Store) error {
	return desk.Space{Store: store, Name: desk.HostSpace}.Update(ctx, func(tx *desk.Tx) error {
		tx.Delete(claimKey)
		return nil
	})
}
