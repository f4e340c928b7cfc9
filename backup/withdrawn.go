package backup

import (
	"context"
	"slices"

	"minds/desk"
	"minds/memory"
	"minds/minds"
)

// withdrawn is what people had taken back from one of the target's spaces. A restore gives none of it back.
type withdrawn struct {
	// Forgotten holds what a Mind had forgotten, or was about to.
	Forgotten []string       `json:"forgotten,omitempty"`
	Consents  minds.Consents `json:"consents"`
}

func withdrawnKey(space string) string { return restorePrefix + "withdrawn/" + space }

// saveWithdrawn moves it out of the way of the clearing. An earlier run's
// copy stands, because the space has been cleared or rewritten since.
func (r *restorer) saveWithdrawn(ctx context.Context) error {
	for _, name := range r.spaces {
		w, err := readWithdrawn(ctx, r.space(name))
		if err != nil {
			return err
		}
		err = r.host.Update(ctx, func(tx *desk.Tx) error {
			if !tx.Get(withdrawnKey(name), nil) {
				tx.Put(withdrawnKey(name), w)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func readWithdrawn(ctx context.Context, space desk.Space) (w withdrawn, err error) {
	if w.Consents, err = minds.ReadConsents(ctx, space); err != nil {
		return w, err
	}
	if w.Forgotten, err = memory.Tombstones(ctx, space); err != nil {
		return w, err
	}
	waiting, err := desk.Read[memory.Change](ctx, space, memory.ChangeLog, "", 0)
	for _, change := range waiting {
		w.Forgotten = append(w.Forgotten, change.Value.Forget...)
	}
	return w, err
}

// withdrawAgain applies whatever of it the backup knew nothing of.
func (r *restorer) withdrawAgain(ctx context.Context) error {
	for _, name := range r.spaces {
		var w withdrawn
		if _, err := r.host.Load(ctx, withdrawnKey(name), &w); err != nil {
			return err
		}
		var again []string
		err := r.space(name).Update(ctx, func(tx *desk.Tx) error {
			w.Consents.Narrow(tx)
			again = slices.DeleteFunc(slices.Clone(w.Forgotten), func(id string) bool { return memory.Forgotten(tx, id) })
			memory.Write(tx, memory.Change{Forget: again})
			return nil
		})
		if mind, _ := desk.MindOf(name); err == nil && len(again) > 0 {
			if err = r.Indexer.Flush(ctx, mind); err == nil {
				err = r.Indexer.Memory.Store.Scrub(ctx, mind)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
