package backup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"minds/desk"
)

var (
	// ErrNotEmpty means that a restore would replace data. Ask the operator first.
	ErrNotEmpty = errors.New("the stores already hold data")
	// ErrInUse means that some process holds a lease. Stop it, or let the lease lapse.
	ErrInUse = errors.New("the desk is in use: stop every host, wait 15 seconds and try again")
	// ErrHalfRestored means that the stores must not be served or backed up.
	ErrHalfRestored = errors.New("a restore has not finished: run `minds restore` again")
)

const (
	// A restore's own documents are in the host's space, and outlast its clearing.
	restorePrefix = "restore/"
	// markerKey holds the checksum of the backup that is being restored.
	markerKey = restorePrefix + "unfinished"

	restoreLease     = "restore"
	restoreLeaseTerm = 9 * time.Second
)

// CheckWhole fails with ErrHalfRestored during a restore, or after one was cut
// short. A host calls it once it holds a lease in desk.HostSpace, and a restore
// looks for leases once it has left its marker, so one always notices the other.
func CheckWhole(ctx context.Context, store desk.Store) error {
	marked, err := desk.Space{Store: store, Name: desk.HostSpace}.Load(ctx, markerKey, new(string))
	if marked && err == nil {
		return ErrHalfRestored
	}
	return err
}

// Restore makes the stores hold what the backup holds, less whatever they have
// forgotten. It checks the whole file before it changes anything, and can be run
// again if it is cut short. Unless replace is set, the stores must be empty.
func (h Home) Restore(ctx context.Context, file io.ReadSeeker, replace bool) (Summary, error) {
	spaces, err := h.Indexer.Desk.Spaces(ctx)
	if err != nil {
		return Summary{}, err
	}
	r := &restorer{Home: h, file: file, spaces: append(spaces, desk.HostSpace)}
	r.summary, err = r.read("checking", func(_ string, it item) error {
		if it.Space != "" {
			r.spaces = append(r.spaces, it.Space)
		}
		return ctx.Err()
	})
	if err != nil {
		return Summary{}, err
	}
	r.spaces = slices.Compact(slices.Sorted(slices.Values(r.spaces)))

	err = r.space(desk.HostSpace).Hold(ctx, restoreLease, rand.Text(), restoreLeaseTerm, func(ctx context.Context, host desk.Space) error {
		r.host = host
		if err := r.begin(ctx, replace); err != nil {
			return err
		}
		for _, step := range []func(context.Context) error{r.saveWithdrawn, r.clear, r.load, r.withdrawAgain, r.scrubDesk, r.finish} {
			if err := step(ctx); err != nil {
				return fmt.Errorf("%w; %w", err, ErrHalfRestored)
			}
		}
		return nil
	})
	if errors.Is(err, desk.ErrHeld) {
		err = ErrInUse
	}
	return r.summary, err
}

type restorer struct {
	Home
	file    io.ReadSeeker
	summary Summary
	// spaces are those of the backup and of the target.
	spaces []string
	host   desk.Space
	// replacing is set if the target may hold text that the backup does not.
	replacing bool
}

func (r *restorer) space(name string) desk.Space {
	return desk.Space{Store: r.Indexer.Desk, Name: name}
}

// read makes one pass over the file.
func (r *restorer) read(stage string, visit func(space string, it item) error) (Summary, error) {
	size, err := r.file.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = r.file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return Summary{}, fmt.Errorf("a backup is read twice, so it must be a file: %w", err)
	}
	return scan(io.TeeReader(r.file, &meter{tell: func(done int64) { r.report(stage, done, size) }}), visit)
}

type meter struct {
	done int64
	tell func(done int64)
}

func (m *meter) Write(p []byte) (int, error) {
	m.done += int64(len(p))
	m.tell(m.done)
	return len(p), nil
}

// begin refuses a target that must not be touched, and otherwise marks it.
func (r *restorer) begin(ctx context.Context, replace bool) error {
	var unfinished string
	resuming, err := r.host.Load(ctx, markerKey, &unfinished)
	if err != nil {
		return err
	}
	if err := r.refuseIfInUse(ctx); err != nil {
		return err
	}
	if r.replacing, err = r.holdsData(ctx); err != nil {
		return err
	}
	if r.replacing && !replace && unfinished != r.summary.checksum {
		return ErrNotEmpty
	}
	if err := r.host.Save(ctx, markerKey, r.summary.checksum); err != nil {
		return err
	}
	if err = r.refuseIfInUse(ctx); err != nil && !resuming {
		return errors.Join(err, r.finish(ctx))
	}
	return err
}

func (r *restorer) refuseIfInUse(ctx context.Context) error {
	for _, space := range r.spaces {
		leases, err := r.Indexer.Desk.Leases(ctx, space)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(leases, func(name string) bool { return name != restoreLease }) {
			return ErrInUse
		}
	}
	return nil
}

func (r *restorer) holdsData(ctx context.Context) (bool, error) {
	for _, space := range r.spaces {
		snapshot, err := r.Indexer.Desk.Snapshot(ctx, space)
		if err != nil || len(snapshot.Docs)+len(snapshot.Logs) > 0 {
			return true, err
		}
	}
	for _, mind := range mindsOf(r.spaces) {
		if count, err := r.Indexer.Memory.Store.Count(ctx, mind, everything); err != nil || count > 0 {
			return true, err
		}
	}
	return false, nil
}

// scrubDesk clears the desk's files of what was replaced or forgotten again.
func (r *restorer) scrubDesk(ctx context.Context) error {
	if !r.replacing {
		return nil
	}
	return r.Indexer.Desk.Scrub(ctx)
}

func (r *restorer) finish(ctx context.Context) error {
	return r.host.Update(ctx, func(tx *desk.Tx) error {
		docs, err := r.host.Store.List(ctx, r.host.Name, desk.Range{Prefix: restorePrefix})
		for _, doc := range docs {
			tx.Delete(doc.Key)
		}
		return err
	})
}
