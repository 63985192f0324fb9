package onvif

import (
	"image"
	"math"
	"slices"

	"masktrack/engine/mask"
)

// The limits on an object's outline.
const (
	maxPolygons = 4
	maxPoints   = 64 // in each
)

// polygons outlines a mask's largest pieces, in a view's units. Each polygon is simple and counter-clockwise.
func polygons(m *mask.Mask, v view) (all [][]image.Point) {
	for _, c := range trace(m, maxPolygons) {
		all = append(all, c.polygon(v))
	}
	return all
}

// polygon keeps the fewest of the contour's corners that follow it closely and make a sound polygon. They are judged
// as they are written, since rounding could make edges cross.
func (c contour) polygon(v view) []image.Point {
	tolerance := quarters * min(1, float64(c.area)/float64(c.length)) // a pixel, or half the piece's thickness
	s := newSimplifier(c.corners)
	for len(s.order) < maxPoints && s.refine(tolerance) {
	}
	for {
		if points := s.points(len(s.order), v); isSound(points) {
			return points
		}
		if len(s.order) == maxPoints || !s.refine(0) {
			break
		}
	}
	for n := len(s.order) - 1; n >= 3; n-- {
		if points := s.points(n, v); isSound(points) {
			return points
		}
	}
	var box image.Rectangle
	box.Min, box.Max = c.corners[0], c.corners[0]
	for _, p := range c.corners {
		box.Min, box.Max = image.Pt(min(box.Min.X, p.X), min(box.Min.Y, p.Y)), image.Pt(max(box.Max.X, p.X), max(box.Max.Y, p.Y))
	}
	return []image.Point{
		v.corner(box.Min), v.corner(image.Pt(box.Min.X, box.Max.Y)), v.corner(box.Max), v.corner(image.Pt(box.Max.X, box.Min.Y)),
	}
}

// A simplifier is Douglas and Peucker's, taking the worst corner first so that it can stop at any count.
type simplifier struct {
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

func newSimplifier(corners []image.Point) *simplifier {
	s := &simplifier{corners: append(corners, corners[0]), order: []int{0}}
	s.chords = []chord{s.chord(0, len(corners))}
	return s
}

func (s *simplifier) chord(from, to int) chord {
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

// refine keeps one more corner, if any is as far out as tolerance.
func (s *simplifier) refine(tolerance float64) bool {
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

// points returns the polygon of the n most important corners.
func (s *simplifier) points(n int, v view) []image.Point {
	points := make([]image.Point, n)
	for i, corner := range slices.Sorted(slices.Values(s.order[:n])) {
		points[i] = v.corner(s.corners[corner])
	}
	return points
}

// isSound reports whether a polygon runs counter-clockwise, with y upward, and neither crosses nor touches itself.
func isSound(points []image.Point) bool {
	var area int64
	n := len(points)
	for i, a := range points {
		b := points[(i+1)%n]
		area += turn(image.Point{}, a, b)
		for j := i + 2; j < n && (j+1)%n != i; j++ {
			if meet(a, b, points[j], points[(j+1)%n]) {
				return false
			}
		}
	}
	return area > 0
}

// meet reports whether the segments ab and cd share a point.
func meet(a, b, c, d image.Point) bool {
	if max(a.X, b.X) < min(c.X, d.X) || max(c.X, d.X) < min(a.X, b.X) ||
		max(a.Y, b.Y) < min(c.Y, d.Y) || max(c.Y, d.Y) < min(a.Y, b.Y) {
		return false
	}
	oneSide := func(s, t int64) bool { return s > 0 && t > 0 || s < 0 && t < 0 }
	return !oneSide(turn(a, b, c), turn(a, b, d)) && !oneSide(turn(c, d, a), turn(c, d, b))
}

func turn(a, b, c image.Point) int64 {
	return int64(b.X-a.X)*int64(c.Y-a.Y) - int64(b.Y-a.Y)*int64(c.X-a.X)
}

func dot(a, b image.Point) int64 { return int64(a.X)*int64(b.X) + int64(a.Y)*int64(b.Y) }
