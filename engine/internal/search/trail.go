package search

import (
	"image"

	"masktrack/engine/mask"
)

// A Trail is what is known of where an object is.
type Trail struct {
	last     area       // its box when last seen; before that, its prompt's
	size     [2]float64 // its size of late, which shrinks only slowly, since a part may be hidden
	share    float64    // of the frame, that its last mask covered
	velocity [2]float64 // for each frame
	clicked  bool       // only clicks are known of it, which do not tell its size
	seen     bool       // since its seed
	doubtful bool
	roaming  bool // it may be anywhere
	hidden   int  // frames on which it has been looked for in vain since it was seen
	rested   int  // frames since the last of those

	earlier View // on this frame, a view that it has been found in; zero if none
	settled bool // on this frame, the search has gone back to that view
}

const (
	shrink      = 0.9 // the most that a Trail's size falls in a frame
	doubt       = 0.6 // the quality under which a mask is doubtful
	maxAttempts = 3   // for one object on one frame

	patience    = 8  // after so many frames looked at in vain, one more is left out between attempts
	longestRest = 15 // frames
)

// Start is the trail of an object whose prompt covers a box of a frame.
func Start(box image.Rectangle, frame image.Point, clicked bool) Trail {
	return Trail{last: areaOf(box, frame), clicked: clicked}
}

// Lost is the trail of an object that was in a box, and is sought ever more widely round it.
func Lost(box image.Rectangle, frame image.Point) Trail {
	return Trail{last: areaOf(box, frame), seen: true, hidden: 1}
}

// Hidden reports whether the object was not found when it was last looked for.
func (t *Trail) Hidden() bool { return t.hidden > 0 }

// GivenUp reports whether it has been hidden for more than a passing moment.
func (t *Trail) GivenUp() bool { return t.hidden >= patience }

// expected covers where the object was, and where it is if it has moved on as before.
func (t *Trail) expected() (a area) {
	for axis, s := range t.last {
		s = s.grown(max(t.size[axis]-s.size(), 0) / 2)
		a[axis] = s.union(s.moved(t.velocity[axis])).grown(0)
	}
	return a
}

// Rest reports whether a hidden object is spared an attempt at the next frame. The longer it is gone, the more it is spared.
func (t *Trail) Rest() bool {
	if t.rested++; t.rested <= min(t.hidden/patience, longestRest) {
		return true
	}
	t.rested = 0
	return false
}

// First starts the search for an object on a picture, and says where.
func (p *Policy) First(t *Trail, frame image.Point) Attempt {
	t.earlier, t.settled = View{}, false
	switch {
	case !p.near || t.clicked: // what a click means depends on how much is in view
		return Attempt{p.whole(frame), area{{0, 1}, {0, 1}}}
	case t.roaming:
		return p.roam(t, frame)
	case t.hidden > 0:
		// Widen frame by frame up to the whole picture, and begin again: a small object is too small to see in that.
		steps := 1
		for !p.wide(t.expected(), steps-1, frame).Whole() {
			steps++
		}
		return p.wide(t.expected(), (t.hidden-1)%steps, frame)
	case t.doubtful:
		return p.fit(t.expected(), 2, frame)
	}
	return p.fit(t.expected(), 1, frame)
}

// Again says whether what has been found, after so many attempts at a frame, calls for another, and where.
func (p *Policy) Again(t *Trail, in View, found *mask.Mask, attempts int) (l Attempt, again bool) {
	switch {
	case !p.near || t.settled || attempts > maxAttempts:
		return l, false
	case found == nil && t.earlier != View{}: // the other view was meant to improve on it, not to lose it
		t.settled = true
		return Attempt{t.earlier, t.earlier.area()}, true
	case attempts == maxAttempts:
		return l, false
	case found == nil: // it may only have outrun its view
		l = p.wide(t.expected(), 0, in.Frame)
		return l, t.hidden == 0 && attempts == 1 && (t.clicked || in.Lane != l.Lane) && l.View != in
	}

	box, cut := in.beyond(areaOf(found.Box, in.Frame))
	if !t.seen { // the prompt is given again, so it must stay in view
		box = box.union(t.last)
	}
	if t.hidden == 0 { // else a closer view may well show that it was something else
		t.earlier = in
	}
	// Found from afar, it is looked at closely before it is remembered.
	const tooCoarse = 0.7
	l = p.fit(box, 1, in.Frame)
	have, want := in.zoom(), l.zoom()
	return l, cut || (t.hidden > 0 || t.clicked) && attempts == 1 && have[x]*have[y] < tooCoarse*tooCoarse*want[x]*want[y]
}

// beyond extends a box by half the view on each side where the view's edge, and not the frame's, cuts it off.
func (v View) beyond(box area) (extended area, cut bool) {
	shown, zoom := v.area(), v.zoom()
	for axis, s := range shown {
		touch := 0.25 / zoom[axis] // one of the mask's own pixels
		if s.from > 0 && box[axis].from < s.from+touch {
			box[axis].from, cut = max(s.from-s.size()/2, 0), true
		}
		if s.to < 1 && box[axis].to > s.to-touch {
			box[axis].to, cut = min(s.to+s.size()/2, 1), true
		}
	}
	return box, cut
}

// Record notes what was found on a frame in the end.
func (t *Trail) Record(found *mask.Mask, quality float32, frame image.Point) {
	t.clicked, t.earlier, t.settled = false, View{}, false
	if found == nil {
		t.hidden++
		t.velocity = [2]float64{}
		return
	}
	box := areaOf(found.Box, frame)
	for axis, s := range box {
		t.size[axis] = max(s.size(), shrink*t.size[axis])
		if t.seen && t.hidden == 0 {
			t.velocity[axis] = s.centre() - t.last[axis].centre()
		}
	}
	t.last, t.share, t.seen, t.doubtful, t.hidden, t.roaming = box, share(found, frame), true, quality < doubt, 0, false
}
