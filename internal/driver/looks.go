package driver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// looks is how far a camera's looks have got. A regular look is one for Follow; any other answers a find.
type looks struct {
	asked   time.Duration // when the last regular look was due
	askedOf subject
	seen    subject // that of the last regular look to have been taken in
	failing bool    // one has failed since
	failure string  // the latest
	pending *frame  // the newest with detections of its own that are not yet on the agenda

	// Only a live camera has these.
	series    series
	endSeries context.CancelFunc
	open      []*openLook
}

// A subject is what makes one regular look stand in for another.
type subject struct {
	epoch   int
	phrases string
}

func (f *frame) subject() subject { return subject{f.epoch, strings.Join(f.finding.Follow, ",")} }

// unlooked says why people may be in view on a frame with nobody having looked, if that is so.
func (l *looks) unlooked(f *frame, objects int) mask.Cause {
	switch {
	case !f.finding.repeats():
	case l.failing && (l.seen != f.subject() || objects == 0):
		return mask.Failing
	case l.seen != f.subject():
		return mask.Starting
	}
	return ""
}

// planLook decides whether a new frame is looked at.
func (s *state) planLook(f *frame) {
	l, realtime := &s.looks, s.settings.Realtime
	due := l.askedOf != f.subject() || f.Elapsed-l.asked >= f.finding.Interval
	switch {
	case f.finding.Upstream:
		// A detector may skip frames, so one with no detections says that nothing is there only after a while.
		f.look = len(f.Detections) > 0 || due && l.pending == nil && !s.empty
	case !realtime:
		f.look = f.finding.repeats() && (due || s.worthALook(f))
	}
	s.keepSeries(f)
	if f.look {
		l.asked, l.askedOf = f.Elapsed, f.subject()
	}
	if f.look && realtime {
		l.pending = f
		s.vigil.looked(f, f.sift(f.query(nil)))
	}
}

// carryDetections makes sure that detections are taken in though the model passes their frame over for a later one.
func (s *state) carryDetections(next *frame) {
	f := s.looks.pending
	if f == nil || f.Number > next.Number {
		return
	}
	if s.looks.pending = nil; f != next && f.epoch == next.epoch {
		f.look = false
		s.agenda.report(f, engine.Look{Sighting: f.sift(f.query(nil))}, nil)
	}
}

// query is what a find asks of a frame, or with none what follow does.
func (f *frame) query(c *command.Command) engine.Query {
	q := engine.Query{Picture: f.Picture, Size: f.size, Phrases: f.finding.Follow, Confidence: f.finding.Confidence, Following: c == nil}
	if c == nil {
		q.Memory = f.memory
	} else {
		q.Phrases, _ = command.Phrases("text", c.Text) // it has been validated
		q.Confidence = cmp.Or(float32(c.Confidence), q.Confidence)
	}
	return q
}

// sift answers a query from the frame's own detections. With no phrases, every class matches.
func (f *frame) sift(q engine.Query) (seen engine.Sighting) {
	for _, d := range f.Detections {
		named := slices.ContainsFunc(q.Phrases, func(phrase string) bool { return strings.EqualFold(phrase, d.Class) })
		switch {
		case !named && len(q.Phrases) > 0:
		case d.Confidence >= q.Confidence:
			seen.Detections = append(seen.Detections, d)
		default:
			seen.Unsure = append(seen.Unsure, d)
		}
	}
	slices.SortStableFunc(seen.Detections, func(a, b engine.Detection) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return seen
}

// ask answers a find about a frame, or with none takes a regular look at it. It waits for the finder.
func (f *frame) ask(ctx context.Context, c *command.Command) (look engine.Look, err error) {
	if look.Command = c; f.finding.Finder == nil {
		look.Sighting = f.sift(f.query(c))
	} else {
		look.Sighting, err = f.finding.Finder.Find(ctx, c == nil, f.query(c).Phrases, func() engine.Query { return f.query(c) })
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return look, err
}

// takeLooks takes those that a step's frame waits for, and returns the commands that are left for the model.
func (r *runner) takeLooks(st *step) (commands []command.Command, refusals []command.Event) {
	for _, c := range st.commands {
		if c.Op != command.Find {
			commands = append(commands, c)
		} else if look, err := st.ask(st.ctx, &c); err != nil {
			refusals = append(refusals, c.Reply(err))
		} else {
			st.looks = append(st.looks, look)
		}
	}
	if st.regular {
		if look, err := st.ask(st.ctx, nil); err == nil {
			st.looks = append(st.looks, look)
		} else if st.ctx.Err() == nil {
			r.warnOfFinder(err)
		}
	}
	return commands, refusals
}

// warnOfFinder tells of the first of a run of failed looks.
func (c *Camera) warnOfFinder(err error) {
	m := &lookFailed{err: err}
	if c.call(m); m.first {
		c.host.Warn(&FinderError{c.name, err})
	}
}

// A FinderError is the warning that a look for Follow has failed.
type FinderError struct {
	Camera string
	Err    error
}

func (e *FinderError) Error() string {
	return fmt.Sprintf("camera %q picks up no new objects until its finder answers: %v", e.Camera, e.Err)
}

func (e *FinderError) Unwrap() error { return e.Err }
