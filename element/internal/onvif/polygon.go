package onvif

import (
	"image"

	"masktrack/engine/mask"
	"masktrack/internal/outline"
)

// The limits on an object's outline.
const (
	maxPolygons = 4
	maxPoints   = 64 // in each
)

// polygons outlines a mask's largest pieces, in a view's units. Each polygon is simple and counter-clockwise.
func polygons(m *mask.Mask, v view) (all [][]image.Point) {
	for _, c := range outline.Trace(m, outline.Options{Most: maxPolygons}) {
		all = append(all, polygon(c, v))
	}
	return all
}

// polygon keeps the fewest of the contour's corners that follow it closely and make a sound polygon. They are judged
// as they are written, since rounding could make edges cross.
func polygon(c outline.Contour, v view) []image.Point {
	s := c.Simplify(maxPoints)
	written := func(n int) []image.Point {
		points := s.Corners(n)
		for i, p := range points {
			points[i] = v.corner(p)
		}
		return points
	}
	for {
		if points := written(s.Len()); isSound(points) {
			return points
		}
		if s.Len() == maxPoints || !s.Refine(0) {
			break
		}
	}
	for n := s.Len() - 1; n >= 3; n-- {
		if points := written(n); isSound(points) {
			return points
		}
	}
	var box image.Rectangle
	box.Min, box.Max = c.Corners[0], c.Corners[0]
	for _, p := range c.Corners {
		box.Min, box.Max = image.Pt(min(box.Min.X, p.X), min(box.Min.Y, p.Y)), image.Pt(max(box.Max.X, p.X), max(box.Max.Y, p.Y))
	}
	return []image.Point{
		v.corner(box.Min), v.corner(image.Pt(box.Min.X, box.Max.Y)), v.corner(box.Max), v.corner(image.Pt(box.Max.X, box.Min.Y)),
	}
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
