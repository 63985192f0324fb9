package follow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
)

const (
	maxTrips     = 16 // finds that a live camera has open at once
	maxWaypoints = 6
)

// A trip is a live camera's look, which goes on beside its tracking. It keeps a few of the frames that pass meanwhile,
// for new objects to catch up on however short the history is.
type trip struct {
	cancel    context.CancelCauseFunc
	done      chan struct{}
	from      *shot // nil until it is chosen
	waypoints []*shot
	gap       time.Duration
}

// pass keeps a frame if it is far enough on from the last. The longer the trip, the further that is.
func (t *trip) pass(s *shot) {
	last := t.from
	if n := len(t.waypoints); n > 0 {
		last = t.waypoints[n-1]
	}
	if last == nil || s.Elapsed-last.Elapsed < t.gap {
		return
	}
	s.kept, t.waypoints = true, append(t.waypoints, s)
	if len(t.waypoints) == maxWaypoints {
		var fewer []*shot
		for i := 1; i < maxWaypoints; i += 2 {
			fewer = append(fewer, t.waypoints[i])
		}
		t.waypoints, t.gap = fewer, 2*t.gap
	}
}

// setOut lists a trip. The lock must be held.
func (f *Follower) setOut() (context.Context, *trip) {
	t := &trip{done: make(chan struct{}), gap: minStride}
	var ctx context.Context
	ctx, t.cancel = context.WithCancelCause(f.ctx)
	f.watch.trips = append(f.watch.trips, t)
	return ctx, t
}

// comeBack puts a trip's answer on the agenda, or returns why there is none. Then close its done.
func (f *Follower) comeBack(ctx context.Context, t *trip, look engine.Look, err error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer t.cancel(nil)
	f.watch.trips = slices.DeleteFunc(f.watch.trips, func(other *trip) bool { return other == t })
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil && (look.Command != nil || t.from.view() == f.history.newest().view()):
		f.agenda.report(t.from, look, t.waypoints)
		f.nudge()
	}
	return err
}

// send has a find answered in the background. The lock must be held.
func (f *Follower) send(s *shot, c command.Command) error {
	if len(f.watch.trips)+f.agenda.answers() >= maxTrips {
		return fmt.Errorf("the camera already has the limit of %d looks open", maxTrips)
	}
	ctx, t := f.setOut()
	t.from, s.kept = s, true
	f.scouts.Go(func() {
		defer close(t.done)
		look, err := s.ask(ctx, &c)
		if err = f.comeBack(ctx, t, look, err); err != nil {
			f.host.Announce([]command.Event{c.Reply(err)})
		}
	})
	return nil
}

// patrol takes one of a live camera's regular looks, at the frame that is newest when its turn comes.
func (f *Follower) patrol() (interval time.Duration, again bool) {
	f.mu.Lock()
	w, settings, newest := &f.watch, f.settings, f.history.newest()
	interval = max(settings.Interval, minStride)
	if w.patrolling = settings.Realtime && settings.patrols() && !f.stopped; !w.patrolling {
		f.mu.Unlock()
		return 0, false
	}
	if newest.looked || f.agenda.answers() > 0 { // the camera is silent, or the model is behind
		f.mu.Unlock()
		return minStride, true
	}
	ctx, t := f.setOut()
	f.mu.Unlock()
	defer close(t.done)

	seen, err := settings.Finder.Find(ctx, true, func() engine.Query {
		f.mu.Lock()
		defer f.mu.Unlock()
		t.from = f.history.newest()
		t.from.kept, t.from.looked = true, true
		q := t.from.query(nil)
		if len(q.Phrases) == 0 { // follow was cleared meanwhile
			t.cancel(nil)
		}
		return q
	})
	if ctx.Err() == nil {
		f.noteOutcome(err)
	}
	_ = f.comeBack(ctx, t, engine.Look{Sighting: seen}, err) // noted above
	return interval, true
}
