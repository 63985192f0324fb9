package tracker

import (
	"context"
	"slices"

	"masktrack/element/internal/gstc"
	"masktrack/internal/driver"
)

// A holdback is the frames that wait out the look-back, and the events among them. They are copies, so upstream's pool
// need not be any larger for them. It belongs to the stream's goroutine.
type holdback struct {
	items []item
	ctx   context.Context // done once they have been flushed
}

func (h *holdback) discard() {
	discard(h.items)
	h.items = nil
}

// holds reports whether an item waits in the holdback. An event that ends or changes the video does not.
func (s *stream) holds(it item) bool {
	if it.format == nil {
		ends := []gstc.EventType{gstc.EventStreamStart, gstc.EventCaps, gstc.EventSegment, gstc.EventSegmentDone, gstc.EventGap, gstc.EventEOS}
		return len(s.held.items) > 0 && !slices.Contains(ends, it.event.Type())
	}
	r := s.tracker.run.Load()
	return !it.pace.realtime && r != nil && r.settings.lookBackFor(it.privacy) > 0
}

// hold has a frame tracked, and passes on what is old enough by then.
func (s *stream) hold(ctx context.Context, it item) {
	if it.format != nil {
		flow := s.attempt(ctx, func() error {
			if err := s.takeIn(ctx, &it); err != nil {
				return err
			}
			if !it.ticket.Overtaken(it.ticket) {
				it.buffer = it.buffer.Detached()
			}
			return it.ticket.Await(ctx)
		})
		if flow != gstc.FlowOK {
			discard([]item{it})
			s.flow.Store(int32(flow))
			return
		}
	}
	s.held.items, s.held.ctx = append(s.held.items, it), ctx
	s.release(ctx, func(old item) bool {
		return old.format == nil || len(s.held.items) > driver.MaxHeld || it.ticket != nil && old.ticket.Overtaken(it.ticket)
	})
}

// drain passes on all that is held, after a look at the last frame.
func (s *stream) drain(ctx context.Context) {
	for _, it := range slices.Backward(s.held.items) {
		if it.ticket != nil {
			s.attempt(ctx, func() error { return it.ticket.LookLast(ctx) }) // a failure shows in the frames' own attempts
			break
		}
	}
	s.release(ctx, func(item) bool { return true })
}

func (s *stream) release(ctx context.Context, due func(item) bool) {
	for h := &s.held; len(h.items) > 0 && due(h.items[0]) && ctx.Err() == nil; {
		it := h.items[0]
		h.items = slices.Delete(h.items, 0, 1)
		s.pass(ctx, it)
	}
}
