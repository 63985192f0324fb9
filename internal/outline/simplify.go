package outline

import (
	"image"
	"math"
	"slices"
)

// A Simplifier is Douglas and Peucker's, taking the worst corner first so that it can stop at any count.
type Simplifier struct {
	corners []image.Point // with the first again at the end
	order   []int         // those kept, by importance
	chords  []chord
}

// A chord stands for the corners between two that are kept.
type chord struct {
	from, to int
	worst    int
	distance float64 // of the worst, or -1 if there is none
}

// Simplify keeps the fewest corners that are within a pixel of the contour, or half its thickness, but at most so many.
func (c Contour) Simplify(most int) *Simplifier {
	s := &Simplifier{corners: append(c.Corners, c.Corners[0]), order: []int{0}}
	s.chords = []chord{s.chord(0, len(c.Corners))}
	tolerance := Quarters * min(1, float64(c.size())/float64(c.length))
	for s.Len() < most && s.Refine(tolerance) {
	}
	return s
}

func (s *Simplifier) chord(from, to int) chord {
	c := chord{from: from, to: to, distance: -1}
	a := s.corners[from]
	along := s.corners[to].Sub(a)
	length := float64(max(dot(along, along), 1))
	for i := from + 1; i < to; i++ {
		p := s.corners[i].Sub(a)
		t := min(max(float64(dot(p, along))/length, 0), 1)
		x, y := float64(p.X)-t*float64(along.X), float64(p.Y)-t*float64(along.Y)
		if squared := x*x + y*y; squared > c.distance {
			c.worst, c.distance = i, squared
		}
	}
	if c.distance > 0 {
		c.distance = math.Sqrt(c.distance)
	}
	return c
}

// Refine keeps one more corner, if any is as far out as tolerance.
func (s *Simplifier) Refine(tolerance float64) bool {
	worst := 0
	for i, c := range s.chords {
		if c.distance > s.chords[worst].distance {
			worst = i
		}
	}
	c := s.chords[worst]
	if c.distance < tolerance {
		return false
	}
	s.order = append(s.order, c.worst)
	s.chords[worst] = s.chord(c.from, c.worst)
	s.chords = append(s.chords, s.chord(c.worst, c.to))
	return true
}

// Len is how many corners are kept.
func (s *Simplifier) Len() int { return len(s.order) }

// Corners returns the polygon of the n most important.
func (s *Simplifier) Corners(n int) []image.Point {
	points := make([]image.Point, n)
	for i, corner := range slices.Sorted(slices.Values(s.order[:n])) {
		points[i] = s.corners[corner]
	}
	return points
}

func dot(a, b image.Point) int64 { return int64(a.X)*int64(b.X) + int64(a.Y)*int64(b.Y) }
