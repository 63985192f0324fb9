package driver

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

// MaxHeld bounds the frames that are held back, whatever the timestamps say. It is over 10 s at 60 frames a second.
const MaxHeld = 640

// Await waits until the frame has been tracked, and leaves the Ticket open.
func (t *Ticket) Await(ctx context.Context) error {
	select {
	case <-t.settled:
	case <-t.camera.stopped:
	case <-ctx.Done():
		return ctx.Err()
	}
	if isClosed(t.camera.stopped) {
		return ErrStopped
	}
	return nil
}

// Overtaken reports whether a later frame is more than the LookBack after this one. With none, any frame is.
func (t *Ticket) Overtaken(by *Ticket) bool {
	back := by.frame.finding.LookBack
	return back == 0 || by.frame.Elapsed-t.frame.Elapsed > back || by.frame.Number-t.frame.Number >= MaxHeld
}

// LookLast looks at a frame that has been tracked and has no successor, for whatever has come in since the last look.
func (t *Ticket) LookLast(ctx context.Context) error {
	t.camera.call(lookLast{t})
	return t.Await(ctx)
}

func (s *state) onLookLast(t *Ticket) {
	if f := t.frame; !s.isStopped() && f.finding.repeats() && !f.looked {
		t.settled, f.look = make(chan struct{}), true
		s.agenda.tasks = append(s.agenda.tasks, task{frame: f})
	}
}

// lookBack traces the objects that a step's look has started through the frames that have not left yet.
func (r *runner) lookBack(st *step) error {
	if len(st.Started) == 0 || st.finding.LookBack == 0 {
		return nil
	}
	if r.call(holdBack{st}); len(st.past) < 2 {
		return nil
	}
	err := r.model.Retrace(st.ctx, st.Started, st.past)
	if errors.Is(err, engine.ErrFull) && st.ctx.Err() == nil {
		r.host.Warn(fmt.Errorf("camera %q cannot trace a new object back: %w", r.name, err))
		return nil
	}
	return err
}

// onHoldBack gives a step the frames up to its own that have not left, with their objects so far.
func (s *state) onHoldBack(st *step) {
	if st.ticket == nil || st.ticket.realtime {
		return
	}
	for _, t := range s.tickets {
		f, objects := t.frame, t.best.objects
		switch {
		case t.realtime || f.epoch != st.epoch || f.Number > st.Number:
			continue
		case f == st.frame && st.late:
			objects = combine(objects, st.Frame.Objects)
		case f == st.frame:
			objects = st.Frame.Objects
		}
		st.held, st.past = append(st.held, f), append(st.past, engine.Past{Frame: f.forEngine(), Objects: objects})
	}
}

// amendHeld gives what has been traced back to the frames that have still not left.
func (st *step) amendHeld() {
	for i, f := range st.held {
		if f.ticket != nil {
			f.ticket.best.objects = st.past[i].Objects
		}
	}
}

// combine is the objects of two lists, in the order of their ids. Of two with one id, it has the second list's.
func combine(first, second []mask.Object) []mask.Object {
	all := slices.Concat(second, first)
	slices.SortStableFunc(all, func(a, b mask.Object) int { return a.ID - b.ID })
	return slices.CompactFunc(all, func(a, b mask.Object) bool { return a.ID == b.ID })
}
