package follow

import (
	"context"
	"image"
	"slices"
	"time"

	"masktrack/engine/mask"
)

// A result is the objects on a frame. The zero result is of no frame.
type result struct {
	number  int64
	take    int
	elapsed time.Duration
	pts     time.Duration
	size    image.Point
	objects []mask.Object
	blind   bool // follow had not looked
}

// A Ticket is a frame's claim to a result. Either Collect or Cancel it.
type Ticket struct {
	follower *Follower
	shot     *shot
	realtime bool
	deadline time.Time
	maxAge   time.Duration

	best    result        // the newest that is not from a later frame
	settled chan struct{} // closed when there is no point in waiting
}

func (f *Follower) issue(s *shot) *Ticket {
	t := &Ticket{
		follower: f, shot: s, best: f.latest, settled: make(chan struct{}),
		realtime: f.settings.Realtime, deadline: s.Arrived.Add(f.settings.Latency), maxAge: f.settings.MaxAge,
	}
	f.tickets = append(f.tickets, t)
	// Upstream may have no more buffers to lend, and its rate matters more than a frame's own masks.
	if over := len(f.tickets) - f.settings.Room; t.realtime && over > 0 {
		f.tickets[over-1].settle()
	}
	return t
}

func (t *Ticket) settle() {
	select {
	case <-t.settled:
	default:
		close(t.settled)
	}
}

// settle ends the wait for a shot, which may be nil.
func (f *Follower) settle(s *shot) {
	if i := slices.IndexFunc(f.tickets, func(t *Ticket) bool { return t.shot == s }); i >= 0 {
		f.tickets[i].settle()
	}
}

// publish gives a frame's objects to its Ticket and to all later ones.
func (f *Follower) publish(s *shot, objects []mask.Object) {
	f.latest = result{s.Number, s.take, s.Elapsed, s.PTS, s.size(), objects, f.watch.blind(s, len(objects))}
	f.counts.Tracked++
	for _, t := range f.tickets {
		if t.shot.Number >= s.Number {
			t.best = f.latest
		}
		if t.shot.Number <= s.Number {
			t.settle()
		}
	}
}

// Collect waits for the frame's own masks, in realtime only until its deadline, and returns the best there is.
func (t *Ticket) Collect(ctx context.Context) (mask.Frame, error) {
	var late <-chan time.Time
	if t.realtime {
		timer := time.NewTimer(time.Until(t.deadline))
		defer timer.Stop()
		late = timer.C
	}
	select {
	case <-t.settled:
	case <-late:
	case <-ctx.Done():
	}
	t.Cancel()

	f := t.follower
	frame, age := t.frame()
	f.mu.Lock()
	defer f.mu.Unlock()
	if ctx.Err() != nil {
		return frame, ctx.Err()
	} else if f.stopped {
		return frame, ErrStopped
	}
	t.shot.left = &frame
	f.depart(t.shot)
	f.counts.Left++
	f.counts.Delay += time.Since(t.shot.Arrived)
	if frame.State != mask.Stale {
		f.counts.WithMasks++
		f.counts.Age += age
	}
	return frame, nil
}

// Cancel gives the Ticket up. Its frame's commands are still carried out.
func (t *Ticket) Cancel() {
	f := t.follower
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tickets = slices.DeleteFunc(f.tickets, func(other *Ticket) bool { return other == t })
}

// frame is the result line of a Ticket that is no longer listed.
func (t *Ticket) frame() (f mask.Frame, age time.Duration) {
	s, best := t.shot, t.best
	f = mask.Frame{
		Camera: t.follower.name, Number: s.Number, PTS: s.PTS, UTC: s.UTC,
		Width: s.Source.Width, Height: s.Source.Height, State: mask.Stale, TrackedFrame: -1,
	}
	if age = s.Elapsed - best.elapsed; best.take != s.take || best.blind || age > t.maxAge {
		return f, age
	}
	if f.State = mask.Held; best.number == s.Number {
		f.State = mask.Tracked
	} else if f.Age = age; s.PTS != mask.NoPTS && best.pts != mask.NoPTS {
		// Frames may arrive in bursts, and timestamps may stick. Too great an age is the safer mistake.
		f.Age = max(age, (s.PTS - best.pts).Abs())
	}
	f.Width, f.Height, f.TrackedFrame, f.Objects = best.size.X, best.size.Y, best.number, best.objects
	return f.Resized(s.size()), age
}
