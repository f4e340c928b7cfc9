package backup

import (
	"context"
	"slices"

	"minds/desk"
	"minds/memory"
)

// forgettingsKey holds what one of the target's Minds had forgotten, or was about to.
func forgettingsKey(mind string) string { return restorePrefix + "forgotten/" + mind }

// saveForgettings moves them out of the way of the clearing. An earlier run's
// copy stands, because the Mind's desk has been cleared or rewritten since.
func (r *restorer) saveForgettings(ctx context.Context) error {
	for _, mind := range mindsOf(r.spaces) {
		changes, err := forgettings(ctx, r.space(desk.MindSpace(mind)))
		if err != nil {
			return err
		}
		err = r.host.Update(ctx, func(tx *desk.Tx) error {
			if !tx.Get(forgettingsKey(mind), nil) {
				tx.Put(forgettingsKey(mind), changes)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func forgettings(ctx context.Context, space desk.Space) ([]memory.Change, error) {
	tombstones, err := memory.Tombstones(ctx, space)
	if err != nil {
		return nil, err
	}
	changes := []memory.Change{{Forget: tombstones}}
	waiting, err := desk.Read[memory.Change](ctx, space, memory.ChangeLog, "", 0)
	for _, change := range waiting {
		if len(change.Value.Forget) > 0 {
			changes = append(changes, memory.Change{Forget: change.Value.Forget, Spare: change.Value.Spare})
		}
	}
	return changes, err
}

// forgetAgain applies the saved forgettings that the backup knew nothing of.
func (r *restorer) forgetAgain(ctx context.Context) error {
	for _, mind := range mindsOf(r.spaces) {
		var changes []memory.Change
		if _, err := r.host.Load(ctx, forgettingsKey(mind), &changes); err != nil {
			return err
		}
		written := false
		err := r.space(desk.MindSpace(mind)).Update(ctx, func(tx *desk.Tx) error {
			for _, change := range changes {
				change.Forget = slices.DeleteFunc(slices.Clone(change.Forget), func(id string) bool { return memory.Forgotten(tx, id) })
				memory.Write(tx, change)
				written = written || len(change.Forget) > 0
			}
			return nil
		})
		if err == nil && written {
			err = r.Indexer.Flush(ctx, mind)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
