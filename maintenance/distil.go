package maintenance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"minds/memory"
)

const (
	// chunkNotes is the most short-term notes in one call.
	chunkNotes = 20
	// roundNotes is how many are judged together, and so how many a crash can send back to the model.
	roundNotes = 200
	// Each is set beside this many kept notes, picked from searchDepth of any standing.
	neighbours, searchDepth = 3, 24
)

var errDrastic = errors.New("too much would be lost")

// losses measures how much a run is dropping on the model's word. Trivia are left out, as they would fade anyway.
type losses struct {
	held, judged, retired, superseded int
}

// check lets merges pass, since they lose nothing.
func (l losses) check() error {
	const advice = "; see it with --dry-run --force, and accept it with --force"
	if l.retired >= 3 && 5*l.retired >= 4*l.judged {
		return fmt.Errorf("%w: the model would retire %d of the %d weightier notes that it judged%s", errDrastic, l.retired, l.judged, advice)
	}
	if dropped := l.retired + l.superseded; dropped >= 10 && 3*dropped > 2*l.held {
		return fmt.Errorf("%w: the model would drop %d of the %d weightier notes in memory%s", errDrastic, dropped, l.held, advice)
	}
	return nil
}

// distillation is the work on a pass's short-term notes.
type distillation struct {
	*pass
	losses losses
	// queue holds chunks of one audience each.
	queue [][]*memory.Record
	// stubborn are notes that the model gave no usable answer for, even alone.
	stubborn []*memory.Record
	progress bool
	// shared holds the DM notes that have a copy in some community.
	shared map[string]bool
}

// distil has every short-term note kept, merged or retired, and revises what is already kept in their light.
func (p *pass) distil(ctx context.Context) error {
	if err := p.revive(ctx); err != nil {
		return err
	}
	d := p.newDistillation()
	var stopped error
	for len(d.queue) > 0 && stopped == nil {
		if stopped = d.next(ctx); stopped == nil && p.notes >= roundNotes {
			if err := d.commitRound(ctx); err != nil {
				return err
			}
		}
	}
	switch {
	case ctx.Err() != nil || errors.Is(stopped, memory.ErrForgotten):
		return cmp.Or(ctx.Err(), stopped)
	case !d.progress && !errors.Is(stopped, errSpent) && (stopped != nil || len(d.stubborn) > 0):
		return cmp.Or(stopped, errNoProgress)
	case stopped == nil:
		// Or they would be asked about every night for good.
		for _, note := range d.stubborn {
			d.keep(note)
		}
	}
	return cmp.Or(d.commitRound(ctx), stopped)
}

func (p *pass) newDistillation() *distillation {
	d := &distillation{pass: p, shared: map[string]bool{}}
	var fresh []*memory.Record
	for _, r := range p.where(func(r *memory.Record) bool { return r.Kind == memory.Note && inForce(r) }) {
		if r.SharedBy != "" {
			d.shared[originalOf(r)] = true
			continue
		}
		if p.weighty(r) {
			d.losses.held++
		}
		if r.Status == memory.Fresh {
			fresh = append(fresh, r)
		}
	}
	for _, notes := range byAudience(fresh) {
		// One person's notes are the likeliest to belong together.
		slices.SortStableFunc(notes, func(a, b *memory.Record) int { return cmp.Compare(a.From.ID, b.From.ID) })
		d.queue = slices.AppendSeq(d.queue, slices.Chunk(notes, chunkNotes))
	}
	return d
}

func (d *distillation) commitRound(ctx context.Context) error {
	if err := d.losses.check(); err != nil && !d.force {
		return err
	}
	d.followOriginals()
	return d.commit(ctx)
}

// next asks about the first chunk. What did not fit or was passed over comes next. A
// refused chunk goes to the back in halves, so that one bad note holds up no other.
func (d *distillation) next(ctx context.Context) error {
	chunk := d.queue[0]
	d.queue = d.queue[1:]
	c, asked, err := d.newCall(ctx, chunk)
	if err != nil {
		return err
	}
	refusal, err := ask(ctx, d.pass, c, func(answer sorting) error { return d.apply(c, len(asked), answer) })
	switch {
	case err != nil:
		return err
	case refusal == nil:
		d.progress = true
	case len(asked) == 1:
		d.complain(c.name, refusal)
		d.stubborn, chunk = append(d.stubborn, asked...), chunk[1:]
	default:
		d.queue, chunk = append(d.queue, asked[:len(asked)/2], asked[len(asked)/2:]), chunk[len(asked):]
	}
	if left := slices.DeleteFunc(slices.Clone(chunk), func(r *memory.Record) bool { return r.Status != memory.Fresh }); len(left) > 0 {
		d.queue = slices.Insert(d.queue, 0, left)
	}
	return nil
}

// newCall shows as many of a chunk's first notes as fit with their neighbours, and returns those.
func (d *distillation) newCall(ctx context.Context, chunk []*memory.Record) (*call, []*memory.Record, error) {
	c, err := d.pass.newCall("distil", false)
	if err != nil {
		return nil, nil, err
	}
	var asked, beside []*memory.Record
	for _, note := range chunk {
		near, err := d.nearest(ctx, note)
		if err != nil {
			return nil, nil, err
		}
		near = slices.DeleteFunc(near, func(r *memory.Record) bool { return slices.Contains(beside, r) })
		if all := slices.Concat(asked, beside, near, chunk[len(asked):len(asked)+1]); len(asked) > 0 && len(c.fitting(all, c.left)) < len(all) {
			break
		}
		asked, beside = append(asked, note), append(beside, near...)
	}
	c.title("New notes")
	c.list(asked)
	if len(beside) > 0 {
		c.title("Notes already kept")
		c.listBest(beside, len(beside))
	}
	return c, asked, nil
}

func (d *distillation) nearest(ctx context.Context, note *memory.Record) ([]*memory.Record, error) {
	found, err := d.host.Memory.Nearest(ctx, d.mind, *note, searchDepth)
	var near []*memory.Record
	for _, candidate := range found {
		r := d.current(candidate.ID)
		if r != nil && r.Kind == memory.Note && r.Status == memory.Durable && r.Audience == note.Audience && !slices.Contains(near, r) {
			near = append(near, r)
		}
	}
	return near[:min(len(near), neighbours)], err
}
