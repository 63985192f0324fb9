package associate

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"time"

	"masktrack/engine/mask"
)

// The IoU of a detection's box and an object's.
const (
	same    = 0.7 // they are one thing, whatever their classes
	agrees  = 0.5
	related = 0.25 // of one class, they are one thing, but the track may be off
	nested  = 0.1  // likewise, if one lies inside the other
)

const (
	inside = 0.7  // the share of a box that must be in another, to lie inside it
	member = 0.25 // the least share of a group's box that each of the group takes
	part   = 0.4  // the share of a box that an object's mask fills, if the box is of a part of it
)

// An Object is a tracked object, on the frame that was looked at.
type Object struct {
	*Record
	Class   string // may be empty
	Box     image.Rectangle
	Visible bool       // if not, Box is where it was last seen
	Shape   *mask.Mask // its latest mask, which stands in for that frame's; may be nil
	Fixed   bool       // it has been prompted or dropped since that frame, so the look is no news of it
}

// A Detection is a box from any source.
type Detection struct {
	Class string // may be empty
	Box   image.Rectangle
}

// An Action is what a detection calls for.
type Action int

// The actions.
const (
	New     Action = iota // start an object
	Known                 // nothing: it is the Verdict's object
	Correct               // seed the Verdict's object afresh
	Surplus               // nothing: it is a part or a group of what is tracked, or repeats another detection
)

// A Verdict is what became of a detection.
type Verdict struct {
	Action Action
	Object int // an index, for Known and Correct
}

// A Look is one frame's detections, the surest first.
type Look struct {
	Detections []Detection
	Unsure     []Detection // half seen. They get no Verdict, and can only keep an object
	Time, Hold time.Duration
	Regular    bool // it is one of follow's, so that what it fails to see counts too
}

// Match gives a Verdict for each detection, and the objects that have gone unconfirmed for the hold time.
func (l Look) Match(objects []Object) (verdicts []Verdict, lapsed []int) {
	m := matching{l, slices.Clone(objects), make([]Verdict, len(l.Detections)), make([]bool, len(objects))}
	m.pair(true)
	for i, d := range l.Detections {
		if m.verdicts[i].Action == New && m.explained(d) {
			m.verdicts[i].Action = Surplus
		}
	}
	m.pair(false)
	for i, d := range l.Detections {
		for j, other := range l.Detections {
			earlier := j < i || m.verdicts[j].Action != New
			if m.verdicts[i].Action == New && earlier && m.verdicts[j].Action != Surplus && iou(d.Box, other.Box) >= same {
				m.verdicts[i].Action = Surplus
			}
		}
	}
	for i, o := range objects {
		if o.proven = o.proven || m.seen[i] && !o.Fixed; o.proven && !m.seen[i] {
			m.seen[i] = slices.ContainsFunc(l.Unsure, func(d Detection) bool { return alike(d, o) && iou(d.Box, o.Box) >= agrees })
		}
		if m.seen[i] {
			o.confirmed = max(o.confirmed, l.Time)
		}
		if !l.Regular || o.Fixed {
			continue
		}
		if o.missed.note(!m.seen[i], l.Time); o.Followed && o.missed.count >= twice && l.Time-o.confirmed >= l.Hold {
			lapsed = append(lapsed, i)
		}
	}
	return m.verdicts, lapsed
}

type matching struct {
	Look
	objects  []Object
	verdicts []Verdict
	seen     []bool
}

// pair matches the detections that are left with the objects in view, or with the hidden ones, the closest first.
func (m matching) pair(visible bool) {
	type pair struct {
		detection, object int
		iou               float64
	}
	var pairs []pair
	for j, o := range m.objects {
		// Whoever passes the place where an object was lost long ago is someone else.
		if o.Visible != visible || !visible && o.hidden.lasted(m.Hold, m.Time) {
			continue
		}
		for i, d := range m.Detections {
			if overlap := iou(d.Box, o.Box); overlap >= least(d, o) {
				pairs = append(pairs, pair{i, j, overlap})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.iou, a.iou) })
	taken := make([]bool, len(m.objects))
	for _, p := range pairs {
		if m.verdicts[p.detection].Action == New && !taken[p.object] {
			taken[p.object], m.seen[p.object] = true, true
			m.verdicts[p.detection] = Verdict{m.judge(m.Detections[p.detection], m.objects[p.object], p.iou), p.object}
			m.objects[p.object].Class = cmp.Or(m.objects[p.object].Class, m.Detections[p.detection].Class)
		}
	}
}

// least is the IoU that a detection needs to be an object. One of no known class may be the horse under a rider.
func least(d Detection, o Object) float64 {
	switch {
	case !alike(d, o) && o.Class != "":
		return same
	case !alike(d, o):
		return agrees
	case max(share(d.Box, o.Box), share(o.Box, d.Box)) >= inside:
		return nested
	}
	return related
}

func alike(d Detection, o Object) bool {
	return strings.EqualFold(d.Class, o.Class) && (o.Class != "" || o.Followed)
}

func (m matching) judge(d Detection, o Object, overlap float64) Action {
	switch {
	case o.Fixed:
		return Known
	case !o.Visible:
		return Correct
	case overlap < same && m.group(d):
		return Known
	}
	if o.disputed.note(overlap < agrees, m.Time); o.disputed.lasted(patience, m.Time) {
		return Correct
	}
	return Known
}

// group reports whether a box is round several objects, and takes it as seeing them all.
func (m matching) group(d Detection) bool {
	var members []int
	for i, o := range m.objects {
		if o.Visible && alike(d, o) && share(o.Box, d.Box) >= inside && share(d.Box, o.Box) >= member {
			members = append(members, i)
		}
	}
	if len(members) < 2 {
		return false
	}
	for _, i := range members {
		m.seen[i] = true
	}
	return true
}

// explained reports whether a detection with no object of its own shows only what is tracked already. Masks decide,
// since a far person may well stand inside a near one's box.
func (m matching) explained(d Detection) bool {
	return m.group(d) || slices.ContainsFunc(m.objects, func(o Object) bool {
		return o.Visible && (iou(d.Box, o.Box) >= same || alike(d, o) && filled(d.Box, o) >= part)
	})
}
