// Package associate decides which tracked object each detection is, and when an object is corrected or let go. It holds
// no model and no clock.
package associate

import (
	"image"
	"time"

	"masktrack/engine/mask"
)

const (
	patience = 700 * time.Millisecond // how long a disagreement or a merger must last
	twice    = 2                      // and on how many looks or frames; also how many looks must miss an object

	edge     = 0.01                   // the share of the frame within which a box touches its edge
	brink    = 0.05                   // and the most from which half its own width counts as there
	dwindled = 0.5                    // the share of its area below which an object at the edge is on its way out
	exitWait = 500 * time.Millisecond // for one that vanishes there whole
	merged   = 0.6                    // the IoU of two masks that are on one thing
)

// A Record is what association remembers of an object.
type Record struct {
	Followed bool // follow has started it, so it may be let go

	confirmed                       time.Duration
	proven                          bool // a second sure box has been on it. A post that once passed for a person gets only unsure ones
	missed, disputed, hidden, joint spell

	last    image.Rectangle // where it was last seen
	atEdge  bool
	onBrink bool          // a step would take it over the edge, which at a low frame rate it never touches
	full    int           // its area when it was last clear of the edge, or the most since
	area    int           // and when it was last seen
	steady  time.Duration // since when it has been in view
	jumped  bool          // it went out at the edge, and turned up elsewhere
}

// A spell is a run of looks or frames on which something was so.
type spell struct {
	count int
	since time.Duration
}

func (s *spell) note(so bool, now time.Duration) {
	switch {
	case !so:
		*s = spell{}
	case s.count == 0:
		*s = spell{1, now}
	default:
		s.count++
	}
}

func (s spell) lasted(length, now time.Duration) bool {
	return s.count >= twice && now-s.since >= length
}

// Start is the Record of an object that has just been seeded.
func Start(followed bool, now time.Duration) Record {
	return Record{Followed: followed, confirmed: now, steady: now}
}

// Observe notes the object's mask on a frame, which is nil if it is hidden.
func (r *Record) Observe(m *mask.Mask, frame image.Point, now time.Duration) {
	if m != nil && r.hidden.count > 0 {
		r.steady = now
	}
	if r.hidden.note(m == nil, now); m == nil {
		return
	}
	within := func(margin float64) bool { return !m.Box.In(image.Rectangle{Max: frame}.Inset(max(int(margin), 1))) }
	longer := float64(max(frame.X, frame.Y))
	atEdge := within(edge * longer)
	r.onBrink = atEdge || within(min(float64(min(m.Box.Dx(), m.Box.Dy()))/2, brink*longer))
	r.jumped = r.leaving() && !atEdge && !m.Box.Overlaps(r.last)
	if !atEdge || m.Area > r.full {
		r.full = m.Area
	}
	r.last, r.area, r.atEdge = m.Box, m.Area, atEdge
}

func (r *Record) leaving() bool { return r.atEdge && float64(r.area) < dwindled*float64(r.full) }

// Gone reports whether a followed object has left the picture, or been hidden for the hold time. Left alone, the
// model would go on looking for it, and might settle on someone else.
func (r *Record) Gone(now, hold time.Duration) bool {
	exited := r.jumped || r.hidden.count > 0 && r.leaving() || r.onBrink && r.hidden.lasted(exitWait, now)
	return r.Followed && (exited || r.hidden.lasted(hold, now))
}

// Merged returns the followed objects that have for long been on the same pixels as another. Of two, the one that has
// been in view for longer stays, since the other has most likely come over to it. Call it on each frame.
func Merged(objects []Object, now time.Duration) (surplus []int) {
	for i, o := range objects {
		joint := false
		for j, other := range objects {
			yields := o.Followed && i != j && (!other.Followed || other.steady < o.steady || other.steady == o.steady && j < i)
			if yields && o.Shape != nil && other.Shape != nil && iou(o.Shape.Box, other.Shape.Box) > 0 {
				joint = joint || mask.IoU(o.Shape, other.Shape) >= merged
			}
		}
		if o.joint.note(joint, now); o.joint.lasted(patience, now) {
			surplus = append(surplus, i)
		}
	}
	return surplus
}
