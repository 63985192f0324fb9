// Package box is the geometry of boxes whose edges need not lie between pixels.
package box

import (
	"image"
	"math"
)

// A Box is left, top, right and bottom.
type Box = [4]float64

// Of is a rectangle's box.
func Of(r image.Rectangle) Box {
	return Box{float64(r.Min.X), float64(r.Min.Y), float64(r.Max.X), float64(r.Max.Y)}
}

// Round is the smallest rectangle round a box.
func Round(b Box) image.Rectangle {
	return image.Rect(int(math.Floor(b[0])), int(math.Floor(b[1])), int(math.Ceil(b[2])), int(math.Ceil(b[3])))
}

// Area is 0 for a box that is turned inside out.
func Area(b Box) float64 { return max(b[2]-b[0], 0) * max(b[3]-b[1], 0) }

// Common is the part that two boxes share, and has no Area if there is none.
func Common(a, b Box) Box {
	return Box{max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])}
}

// Hull is the smallest box round both.
func Hull(a, b Box) Box {
	return Box{min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])}
}

// IoU is the intersection over the union.
func IoU(a, b Box) float64 {
	shared := Area(Common(a, b))
	return ratio(shared, Area(a)+Area(b)-shared)
}

// Inside is the share of a that is in b.
func Inside(a, b Box) float64 { return ratio(Area(Common(a, b)), Area(a)) }

func ratio(part, whole float64) float64 {
	if part == 0 {
		return 0
	}
	return part / whole
}
