package follow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"masktrack/engine"
	"masktrack/engine/mask"
)

// Outside realtime, a frame can still gain objects for as long as its Ticket has not been collected. So whoever holds
// Tickets back for the LookBack gets each new object from the frame on which it came into view.

// Await waits until the frame has been tracked, and leaves the Ticket open.
func (t *Ticket) Await(ctx context.Context) error {
	select {
	case <-t.settled:
	case <-ctx.Done():
		return ctx.Err()
	}
	t.follower.mu.Lock()
	defer t.follower.mu.Unlock()
	if t.follower.stopped {
		return ErrStopped
	}
	return nil
}

// Overtaken reports whether a later frame is more than the LookBack after this one. With none, any frame is.
func (t *Ticket) Overtaken(by *Ticket) bool {
	back := by.shot.finding.LookBack
	return back == 0 || by.shot.Elapsed-t.shot.Elapsed > back
}

// LookLast looks at a frame that has been tracked and has no successor, for whatever has come in since the last look.
func (t *Ticket) LookLast(ctx context.Context) error {
	f, s := t.follower, t.shot
	f.mu.Lock()
	if !f.stopped && s.finding.patrols() && !s.looked {
		t.settled, s.look = make(chan struct{}), true
		f.agenda.errands = append(f.agenda.errands, errand{shot: s})
		f.nudge()
	}
	f.mu.Unlock()
	return t.Await(ctx)
}

// retrace adds the objects that a step's look has started to the frames that have not left yet.
func (f *Follower) retrace(model Model, s *step) error {
	if len(s.Started) == 0 || s.finding.LookBack == 0 {
		return nil
	}
	var frames []engine.Past
	f.mu.Lock()
	held := slices.DeleteFunc(slices.Clone(f.tickets), func(t *Ticket) bool {
		return t.realtime || t.shot.take != s.take || t.shot.Number > s.Number
	})
	for _, t := range held {
		t.shot.kept = true // a flush may cancel its Ticket
		objects := t.best.objects
		switch {
		case t.shot == s.shot && s.late:
			objects = combine(objects, s.Frame.Objects)
		case t.shot == s.shot:
			objects = s.Frame.Objects
		}
		frames = append(frames, engine.Past{Frame: f.frameOf(t.shot), Objects: objects})
	}
	f.mu.Unlock()
	if len(held) == 0 || held[len(held)-1].shot != s.shot {
		return nil
	}
	var err error
	if len(frames) > 1 {
		err = model.Retrace(s.ctx, s.Started, frames)
	}
	f.mu.Lock()
	for i, t := range held {
		if slices.Contains(f.tickets, t) {
			t.best.objects = frames[i].Objects
		}
	}
	f.mu.Unlock()
	if errors.Is(err, engine.ErrFull) && s.ctx.Err() == nil {
		f.host.Warn(fmt.Errorf("camera %q cannot trace a new object back: %w", f.name, err))
		return nil
	}
	return err
}

// combine is the objects of two lists, in the order of their ids. Of two with one id, it has the second list's.
func combine(first, second []mask.Object) []mask.Object {
	all := slices.Concat(second, first)
	slices.SortStableFunc(all, func(a, b mask.Object) int { return a.ID - b.ID })
	return slices.CompactFunc(all, func(a, b mask.Object) bool { return a.ID == b.ID })
}
