package driver

import (
	"image"
	"slices"
	"strings"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/engine/unsure"
)

// Privacy is how much a camera does so that nobody shows who has no mask.
type Privacy int

// The levels. At any, a frame is unsure all over until Follow has had a look.
const (
	Off      Privacy = iota
	Watching         // each result lists its unsure places
	Hiding           // those will be hidden, so outside realtime a frame that has too many gets a look of its own
)

// HidingLookBack is the LookBack that suits Hiding. A detector seldom sees someone who is only half in view.
const HidingLookBack = 2 * time.Second

// mostChanged is the share of a frame that may be hidden for having changed, before that is worth a look.
const mostChanged = 0.03

// A vigil is what a camera knows of where people may be.
type vigil struct {
	watch       unsure.Watch
	of          subject
	next        int64 // the first frame after that of its look
	whereabouts unsure.Whereabouts
	// prompted says that there may be objects which Follow would not find, so that only masks can hide them.
	prompted bool
}

// follows reports whether newcomers are picked up.
func (f Finding) follows() bool { return f.repeats() || f.Upstream }

func (f Finding) watches() bool { return f.Privacy != Off && f.follows() }

// glanceAt is nil if the frame is not watched, or cannot be scaled.
func glanceAt(p Picture, f Finding) *unsure.Glance {
	if !f.watches() {
		return nil
	}
	g, err := unsure.Take(p, p.Size())
	if err != nil {
		return nil
	}
	return g
}

// looked takes in a regular look. A frame with no detections from upstream is none: that detector may be dead.
func (v *vigil) looked(f *frame, seen engine.Sighting) {
	if f.glance == nil || f.finding.Upstream && len(f.Detections) == 0 || f.Number < v.next {
		return
	}
	v.watch, v.of, v.next = v.watchFor(f).Looked(f.glance, seen), f.subject(), f.Number+1
}

// watchFor is the zero Watch if no look so far says anything about the frame.
func (v *vigil) watchFor(f *frame) unsure.Watch {
	if f.glance == nil || v.of != f.subject() || !v.watch.Covers(f.size) {
		return unsure.Watch{}
	}
	return v.watch
}

// watchStep takes in the regular look of a step that has ended, with the objects that it can be compared to.
func (s *state) watchStep(st *step) {
	objects := st.Frame.Objects
	if st.late && s.latest.size == st.size {
		objects = combine(s.latest.objects, objects)
	}
	for _, l := range st.looks {
		if l.Command == nil && st.glance != nil {
			s.vigil.looked(st.frame, l.Sighting)
			s.vigil.watch = s.vigil.watch.Tracked(st.glance, objects)
			if st.late && st.ticket != nil {
				st.ticket.best.watch = s.vigil.watchFor(st.frame)
			}
		}
	}
}

// worthALook reports whether so much of a new frame would be hidden that it should not wait for the next look.
func (s *state) worthALook(f *frame) bool {
	if f.finding.Privacy != Hiding || s.looks.failing {
		return false
	}
	w := s.vigil.watchFor(f)
	return !w.Covers(f.size) || w.Changed(f.glance, s.latest.objects) > mostChanged
}

// notePrompts is told of a newly tracked frame's objects.
func (s *state) notePrompts(f *frame, objects []mask.Object) {
	waiting := slices.ContainsFunc(s.agenda.tasks, func(t task) bool {
		return len(t.commands) > 0 || slices.ContainsFunc(t.looks, func(l engine.Look) bool { return l.Command != nil })
	})
	s.vigil.prompted = waiting || slices.ContainsFunc(objects, func(o mask.Object) bool {
		return !slices.ContainsFunc(f.finding.Follow, func(phrase string) bool { return strings.EqualFold(phrase, o.Class) })
	})
}

func (v *vigil) commanded(c command.Command) { v.prompted = v.prompted || c.Op != command.Drop }

// doubt gives a result that is leaving its unsure places.
func (s *state) doubt(t *Ticket, line *mask.Frame) {
	f, w, unlooked := t.frame, t.best.watch, t.best.unlooked
	if t.realtime && f.glance != nil { // what a look has seen counts at once, before the model has come to it
		w, unlooked = s.vigil.watchFor(f), s.looks.unlooked(f, len(s.latest.objects))
	}
	switch {
	case f.glance == nil && f.finding.watches(): // on a GPU, its step may have succeeded all the same
		unlooked = mask.Failing
	case f.glance == nil:
	case w.Covers(f.size):
		unlooked, line.Unsure = "", w.Places(f.glance, line.Objects, t.best.glance)
		line.Watched = line.State != mask.Stale || t.realtime && !s.vigil.prompted
	case f.finding.Upstream:
		unlooked = mask.Silent
	case unlooked == "": // the frames have changed their size since the look
		unlooked = mask.Starting
	}
	if unlooked != "" {
		line.Unsure = []mask.Unsure{{Cause: unlooked, Box: image.Rectangle{Max: f.size}}}
	}
	if f.finding.Privacy != Off && line.State != mask.Stale {
		line.Unsure = unsure.Limited(append(line.Unsure, s.vigil.whereabouts.Lost(*line, f.Elapsed)...))
	}
}
