package search

import (
	"cmp"
	"image"
	"math"
	"slices"

	"masktrack/engine/mask"
)

// A Path is where an object was on the latest frames that it was looked for on. A correction may name any of them.
type Path struct{ stops []stop }

type stop struct {
	frame   int64
	box     area // where it was last seen, if it is not visible
	visible bool
}

// pathLength is half a minute at 30 frames a second.
const pathLength = 900

// Add notes what was found on a frame, given the trail that has recorded it. It replaces that frame and all later ones.
func (p *Path) Add(frame int64, found *mask.Mask, t *Trail) {
	for len(p.stops) > 0 && p.stops[len(p.stops)-1].frame >= frame {
		p.stops = p.stops[:len(p.stops)-1]
	}
	p.stops = append(p.stops[max(len(p.stops)+1-pathLength, 0):], stop{frame, t.last, found != nil})
}

// At is the object's box on a frame of that size, as the nearest frame on the path has it. The path must not be empty.
func (p *Path) At(frame int64, size image.Point) (box image.Rectangle, visible bool) {
	distance := func(s stop) int64 { return max(s.frame-frame, frame-s.frame) }
	s := slices.MinFunc(p.stops, func(a, b stop) int { return cmp.Compare(distance(a), distance(b)) })
	pixel := func(fraction float64, of int) int { return int(math.Round(fraction * float64(of))) }
	return image.Rect(pixel(s.box[x].from, size.X), pixel(s.box[y].from, size.Y), pixel(s.box[x].to, size.X), pixel(s.box[y].to, size.Y)), s.visible
}
