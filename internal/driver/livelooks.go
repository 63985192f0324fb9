package driver

import (
	"context"
	"fmt"
	"slices"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
)

const (
	maxOpenLooks = 16
	maxWaypoints = 6
	retryWithin  = 5 * time.Second // after a regular look that has failed, however rare they are
)

// An openLook is a live camera's, which goes on beside its tracking. It keeps a few of the frames that pass meanwhile,
// for new objects to catch up on however short the history is.
type openLook struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	done   chan struct{} // closed once any refusal has been announced

	// These belong to the loop.
	subject   subject // if it is regular
	frame     *frame  // nil until it is chosen
	waypoints []*frame
	gap       time.Duration
}

func (s *state) openLook(ctx context.Context) *openLook {
	l := &openLook{done: make(chan struct{}), gap: minStride}
	l.ctx, l.cancel = context.WithCancelCause(ctx)
	s.looks.open = append(s.looks.open, l)
	return l
}

func (l *openLook) needs(f *frame) bool { return l.frame == f || slices.Contains(l.waypoints, f) }

// pass keeps a frame if it is far enough on from the last. The longer the look takes, the further that is.
func (l *openLook) pass(f *frame) {
	last := l.frame
	if n := len(l.waypoints); n > 0 {
		last = l.waypoints[n-1]
	}
	if last == nil || f.Elapsed-last.Elapsed < l.gap {
		return
	}
	if l.waypoints = append(l.waypoints, f); len(l.waypoints) == maxWaypoints {
		var fewer []*frame
		for i := 1; i < maxWaypoints; i += 2 {
			fewer = append(fewer, l.waypoints[i])
		}
		l.waypoints, l.gap = fewer, 2*l.gap
	}
}

// onLookEnded puts a look's answer on the agenda, or returns why there is none.
func (s *state) onLookEnded(l *openLook, answer engine.Look, err error) error {
	defer l.cancel(nil)
	s.looks.open = slices.DeleteFunc(s.looks.open, func(other *openLook) bool { return other == l })
	switch {
	case l.ctx.Err() != nil:
		return context.Cause(l.ctx)
	case err == nil && (answer.Command != nil || l.subject == s.history.newest().subject()):
		if s.agenda.report(l.frame, answer, l.waypoints); answer.Command == nil {
			s.vigil.looked(l.frame, answer.Sighting) // the model may be long in coming to it
		}
	}
	return err
}

// startFind has a find answered in the background.
func (s *state) startFind(f *frame, cmd command.Command) error {
	if len(s.looks.open)+s.agenda.answers() >= maxOpenLooks {
		return fmt.Errorf("the camera already has the limit of %d looks open", maxOpenLooks)
	}
	c := s.camera
	l := s.openLook(c.ctx)
	l.frame = f
	c.looks.Go(func() {
		defer close(l.done)
		defer c.contain()
		m := &lookEnded{look: l}
		m.answer, m.err = f.ask(l.ctx, &cmd)
		if c.call(m); m.refusal != nil {
			c.host.Announce([]command.Event{cmd.Reply(m.refusal)})
		}
	})
	return nil
}

// A series is what a live camera's regular looks are for, and how often they come.
type series struct {
	subject
	interval time.Duration
}

// keepSeries starts the regular looks afresh when their series changes, so that the camera is not blind for the rest of
// an interval.
func (s *state) keepSeries(f *frame) {
	c, l := s.camera, &s.looks
	var wanted series
	if s.settings.Realtime && f.finding.repeats() && !s.isStopped() {
		wanted = series{f.subject(), max(f.finding.Interval, minStride)}
	}
	if wanted == l.series {
		return
	}
	if l.endSeries != nil {
		l.endSeries()
	}
	if l.series, l.endSeries = wanted, nil; wanted == (series{}) {
		return
	}
	ctx, end := context.WithCancel(c.ctx)
	finding := f.finding
	l.endSeries = end
	c.looks.Go(func() {
		defer c.contain()
		finding.Pacer.Repeat(ctx, func() time.Duration { return c.lookRegularly(ctx, finding, wanted) })
	})
}

// lookRegularly takes one look of a series, at the frame that is newest when its turn comes.
func (c *Camera) lookRegularly(ctx context.Context, finding Finding, of series) (rest time.Duration) {
	due := &lookDue{ctx: ctx, subject: of.subject}
	if c.call(due); due.look == nil {
		return minStride
	}
	l := due.look
	defer close(l.done)
	m := &lookEnded{look: l}
	m.answer.Sighting, m.err = finding.Finder.Find(l.ctx, true, finding.Follow, func() engine.Query {
		turn := &lookTurn{look: l}
		c.call(turn)
		return turn.query
	})
	if m.err != nil && l.ctx.Err() == nil {
		c.warnOfFinder(m.err)
	}
	if c.call(m); m.refusal != nil {
		return min(of.interval, retryWithin)
	}
	return of.interval
}

func (s *state) onLookDue(ctx context.Context, of subject) *openLook {
	if s.history.newest().looked || s.agenda.answers() > 0 { // the camera is silent, or the model is behind
		return nil
	}
	l := s.openLook(ctx)
	l.subject = of
	return l
}

func (s *state) onLookTurn(l *openLook) engine.Query {
	if l.frame = s.history.newest(); l.frame.subject() != l.subject {
		l.cancel(nil)
		return engine.Query{}
	}
	l.frame.looked = true
	return l.frame.query(nil)
}
