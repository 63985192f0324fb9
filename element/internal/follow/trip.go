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
	retryWithin  = 5 * time.Second // after a regular look that has failed, however rare they are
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
func (f *Follower) setOut(ctx context.Context) (context.Context, *trip) {
	t := &trip{done: make(chan struct{}), gap: minStride}
	ctx, t.cancel = context.WithCancelCause(ctx)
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
	ctx, t := f.setOut(f.ctx)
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

// A beat is what a live camera's regular looks are for, and how often they come.
type beat struct {
	view
	interval time.Duration
}

// keepPatrol starts the regular looks afresh when their beat changes, so that the camera is not blind for the rest of
// an interval. The lock must be held.
func (f *Follower) keepPatrol(s *shot) {
	w, finder := &f.watch, s.finding.Finder
	var wanted beat
	if f.settings.Realtime && s.finding.patrols() && !f.stopped {
		wanted = beat{s.view(), max(s.finding.Interval, minStride)}
	}
	if wanted == w.beat {
		return
	}
	if w.endPatrol != nil {
		w.endPatrol()
	}
	if w.beat, w.endPatrol = wanted, nil; wanted != (beat{}) {
		var ctx context.Context
		ctx, w.endPatrol = context.WithCancel(f.ctx)
		f.scouts.Go(func() { finder.Patrol(ctx, func() time.Duration { return f.patrol(ctx, finder, wanted) }) })
	}
}

// patrol takes one of a live camera's regular looks, at the frame that is newest when its turn comes.
func (f *Follower) patrol(ctx context.Context, finder Finder, b beat) (rest time.Duration) {
	f.mu.Lock()
	if f.history.newest().looked || f.agenda.answers() > 0 { // the camera is silent, or the model is behind
		f.mu.Unlock()
		return minStride
	}
	ctx, t := f.setOut(ctx)
	f.mu.Unlock()
	defer close(t.done)

	seen, err := finder.Find(ctx, true, func() engine.Query {
		f.mu.Lock()
		defer f.mu.Unlock()
		if t.from = f.history.newest(); t.from.view() != b.view {
			t.cancel(nil)
			return engine.Query{}
		}
		t.from.kept, t.from.looked = true, true
		return t.from.query(nil)
	})
	if err != nil && ctx.Err() == nil {
		f.noteFailure(err)
	}
	if f.comeBack(ctx, t, engine.Look{Sighting: seen}, err) != nil {
		return min(b.interval, retryWithin)
	}
	return b.interval
}
