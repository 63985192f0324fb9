package search

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// Roaming is the trail of an object that was in a box some time ago, and may be anywhere by now.
func Roaming(box image.Rectangle, frame image.Point) Trail {
	t := Lost(box, frame)
	t.roaming = true
	return t
}

// roam looks in the object's old place, and then all over the frame, the nearest part first. Its views are twice as wide as the
// object's own, and no wider, since a small object cannot be seen from afar.
func (p *Policy) roam(t *Trail, frame image.Point) Attempt {
	const stride = 0.7 // of a view, so that the object is whole in one
	old := t.expected()
	size := p.wide(old, 1, frame).area()
	var centres [2][]float64
	for axis, s := range size {
		steps := math.Ceil((1 - s.size()) / (stride * s.size()))
		for i := 0.0; i <= steps; i++ {
			centres[axis] = append(centres[axis], s.size()/2+i*(1-s.size())/max(steps, 1))
		}
	}
	var shifts [][2]float64
	for _, across := range centres[x] {
		for _, down := range centres[y] {
			shifts = append(shifts, [2]float64{across - old[x].centre(), down - old[y].centre()})
		}
	}
	n := (t.hidden - 1) % (len(shifts) + 1)
	if n == 0 {
		return p.wide(old, 0, frame)
	}
	length := func(s [2]float64) float64 { return math.Hypot(s[x]*float64(frame.X), s[y]*float64(frame.Y)) }
	slices.SortStableFunc(shifts, func(a, b [2]float64) int { return cmp.Compare(length(a), length(b)) })
	return p.wide(area{old[x].moved(shifts[n-1][x]), old[y].moved(shifts[n-1][y])}, 1, frame)
}
