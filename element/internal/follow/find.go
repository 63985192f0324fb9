package follow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/internal/scale"
)

// A Finder is a *fleet.Finder.
type Finder interface {
	Find(ctx context.Context, regular bool, ask func() engine.Query) (engine.Sighting, error)
	Patrol(ctx context.Context, look func() (rest time.Duration))
}

// Finding says what a camera looks for, and who is asked.
type Finding struct {
	Finder     Finder // with none, the frames' own Detections answer
	Upstream   bool   // those are followed too, all of them if Follow is empty
	Follow     []string
	Confidence float32
	Interval   time.Duration
	LookBack   time.Duration // how far back what follow starts is traced, outside realtime
}

// patrols reports whether the Finder is asked again and again.
func (s Finding) patrols() bool { return s.Finder != nil && len(s.Follow) > 0 }

// A watch is how far a camera's looks have got.
type watch struct {
	asked   time.Duration // when the last regular look was due
	askedOf view
	seen    view  // that of the last regular look to have been taken in
	failing bool  // one has failed since
	pending *shot // the newest with detections of its own that are not yet on the agenda

	beat      beat // of the patrol, if there is one
	endPatrol context.CancelFunc
	trips     []*trip
}

// A view is what makes one regular look stand in for another.
type view struct {
	take    int
	phrases string
}

func (s *shot) view() view { return view{s.take, strings.Join(s.finding.Follow, ",")} }

// blind reports whether people may be in view on a frame with nobody having looked, so that its masks say nothing. A
// finder that has answered and then fails does not take the tracked objects with it.
func (w *watch) blind(s *shot, objects int) bool {
	return s.finding.patrols() && (w.seen != s.view() || w.failing && objects == 0)
}

// plan decides whether a frame that is being offered is looked at.
func (f *Follower) plan(s *shot) {
	w, realtime := &f.watch, f.settings.Realtime
	due := w.askedOf != s.view() || s.Elapsed-w.asked >= s.finding.Interval
	switch {
	case s.finding.Upstream:
		// A detector may skip frames, so one with no detections says that nothing is there only after a while.
		s.look = len(s.Detections) > 0 || due && w.pending == nil && !f.empty
	case !realtime:
		s.look = due && s.finding.patrols()
	}
	f.keepPatrol(s)
	if s.look {
		w.asked, w.askedOf = s.Elapsed, s.view()
	}
	if s.look && realtime {
		w.pending = s
	}
}

// carry makes sure that detections are taken in though the model passes their frame over for a later one.
func (f *Follower) carry(next *shot) {
	s := f.watch.pending
	if s == nil || s.Number > next.Number {
		return
	}
	if f.watch.pending = nil; s != next && s.take == next.take {
		s.look, s.kept = false, true
		f.agenda.report(s, engine.Look{Sighting: s.sift(s.query(nil))}, nil)
	}
}

// query is what a find asks of a frame, or with none what follow does.
func (s *shot) query(c *command.Command) engine.Query {
	q := engine.Query{Size: s.size(), Phrases: s.finding.Follow, Confidence: s.finding.Confidence, Following: c == nil}
	if c != nil {
		q.Phrases, _ = command.Phrases("text", c.Text) // it has been validated
		q.Confidence = cmp.Or(float32(c.Confidence), q.Confidence)
	}
	if s.finding.Finder != nil {
		q.Picture = scale.Picture{Source: s.Source, Scaler: new(scale.Scaler)}
	}
	return q
}

// sift answers a query from the frame's own detections. With no phrases, every class matches.
func (s *shot) sift(q engine.Query) (seen engine.Sighting) {
	for _, d := range s.Detections {
		named := slices.ContainsFunc(q.Phrases, func(phrase string) bool { return strings.EqualFold(phrase, d.Class) })
		if d.Confidence >= q.Confidence && (named || len(q.Phrases) == 0) {
			seen.Detections = append(seen.Detections, d)
		}
	}
	slices.SortStableFunc(seen.Detections, func(a, b engine.Detection) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return seen
}

// detected is the latest frame up to s that a detector upstream has been run on, or else s.
func (h *history) detected(s *shot) *shot {
	for _, old := range slices.Backward(h.shots) {
		if old.Number <= s.Number && old.take == s.take && s.Elapsed-old.Elapsed <= s.finding.Interval && len(old.Detections) > 0 {
			return old
		}
	}
	return s
}

// ask answers a find about a frame, or with none takes a regular look at it.
func (s *shot) ask(ctx context.Context, c *command.Command) (look engine.Look, err error) {
	if look.Command = c; s.finding.Finder == nil {
		look.Sighting = s.sift(s.query(c))
	} else {
		look.Sighting, err = s.finding.Finder.Find(ctx, c == nil, func() engine.Query { return s.query(c) })
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return look, err
}

// consult takes the looks that a step's frame waits for, and returns the commands that are left for the model.
func (f *Follower) consult(s *step) (commands []command.Command, refusals []command.Event) {
	for _, c := range s.commands {
		if c.Op != command.Find {
			commands = append(commands, c)
		} else if look, err := s.ask(s.ctx, &c); err != nil {
			refusals = append(refusals, c.Reply(err))
		} else {
			s.looks = append(s.looks, look)
		}
	}
	if s.regular {
		if look, err := s.ask(s.ctx, nil); err == nil {
			s.looks = append(s.looks, look)
		} else if s.ctx.Err() == nil {
			f.noteFailure(err)
		}
	}
	return commands, refusals
}

// noteFailure warns of the first of a run of failed looks.
func (f *Follower) noteFailure(err error) {
	f.mu.Lock()
	first := !f.watch.failing
	f.watch.failing = true
	f.mu.Unlock()
	if first {
		f.host.Warn(fmt.Errorf("camera %q picks up no new objects until its finder answers: %w", f.name, err))
	}
}
