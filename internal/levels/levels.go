// Package levels brings pictures with more range than a screen has down to 8 bits: those of thermal and scientific
// cameras, which use a sliver of their 16, and HDR video.
package levels

import (
	"cmp"
	"math"
	"slices"
)

const full = math.MaxUint16

// A Histogram counts a picture's samples at each level.
type Histogram [full + 1]uint32

// A Window is the levels that become black and white.
type Window struct{ Low, High float64 }

// used is the levels that a picture uses, but for a few dead or hot pixels.
func (h *Histogram) used() (w Window) {
	var total, below uint64
	for _, n := range h {
		total += uint64(n)
	}
	spare := total / 2000
	for level, n := range h {
		if below <= spare {
			w.Low = float64(level)
		}
		if below += uint64(n); below >= total-spare {
			w.High = float64(level)
			break
		}
	}
	return w
}

func (w Window) width() float64 { return w.High - w.Low }

// fitted is a window with some room round the levels that are used. An ordinary picture is left as it is.
func fitted(used Window) Window {
	const narrowest = 32       // so that the noise on a blank picture is not blown up
	if used.width() > full/4 { // more than a sensor of 14 bits has
		return Window{0, full}
	}
	margin := max(used.width()/16, (narrowest-used.width())/2)
	return Window{max(0, used.Low-margin), min(full, used.High+margin)}
}

// follow returns the window for the next frame. It stays while it serves, and otherwise creeps, so that the ground does
// not flicker when something hot comes by. It jumps only if the picture would be blank.
func (w Window) follow(used Window) Window {
	const pace = 1.0 / 200 // of its width, a frame
	goal := fitted(used)
	switch shown := min(w.High, goal.High) - max(w.Low, goal.Low); {
	case shown < w.width()/16:
		return goal
	case used.Low >= w.Low && used.High <= w.High && shown > w.width()/2:
		return w
	}
	step := pace * w.width()
	return Window{w.Low + min(max(goal.Low-w.Low, -step), step), w.High + min(max(goal.High-w.High, -step), step)}
}

// Level is what a sample becomes.
func (w Window) Level(sample uint16) uint8 {
	return uint8(min(max((float64(sample)-w.Low)*255/w.width()+0.5, 0), 255))
}

// A Stretch chooses the windows of one clip. Its zero value is ready.
type Stretch struct {
	Forgetful bool // no frame comes twice, so past windows are not kept

	changes  []change
	furthest int64
}

type change struct {
	position int64
	Window
}

// Window returns that for the frame at a position, such as its time. A frame that comes again gets the same.
func (s *Stretch) Window(position int64, h *Histogram) Window {
	if len(s.changes) == 0 {
		s.changes, s.furthest = []change{{position, fitted(h.used())}}, position
	} else if position > s.furthest {
		s.furthest = position
		last := s.changes[len(s.changes)-1].Window
		if next := last.follow(h.used()); next != last {
			if s.Forgetful {
				s.changes = s.changes[:0]
			}
			s.changes = append(s.changes, change{position, next})
		}
	}
	after, _ := slices.BinarySearchFunc(s.changes, position+1, func(c change, p int64) int { return cmp.Compare(c.position, p) })
	return s.changes[max(after-1, 0)].Window
}
