// Package search decides which part of a frame the model looks at for each object, and at what scale. It is geometry
// alone, and the same on every device.
package search

import (
	"image"

	"masktrack/engine/internal/sam2"
)

// A View is a region of a frame, stretched to one of the few shapes that the model runs at.
type View struct {
	Frame  image.Point // the frame's size
	Region image.Rectangle
	Lane   int // the index of Grid in the Policy
	Grid   sam2.Grid
}

// Size is the size of the view's picture.
func (v View) Size() image.Point { return image.Pt(v.Grid.Width, v.Grid.Height).Mul(sam2.Stride) }

// Whole reports whether the view shows all of its frame.
func (v View) Whole() bool { return v.Region.Size() == v.Frame }

// In says where v lies in another view, which may be of a frame of another size.
func (v View) In(other View) sam2.Run {
	run, own, theirs := sam2.Run{Grid: v.Grid}, v.area(), other.area()
	zoom := other.zoom()
	run.Left, run.Width = (own[x].from-theirs[x].from)*zoom[x], own[x].size()*zoom[x]
	run.Top, run.Height = (own[y].from-theirs[y].from)*zoom[y], own[y].size()*zoom[y]
	return run
}

func (v View) area() area { return areaOf(v.Region, v.Frame) }

// zoom is how many tokens the whole frame would have at the view's scale, on each axis.
func (v View) zoom() [2]float64 {
	a := v.area()
	return [2]float64{float64(v.Grid.Width) / a[x].size(), float64(v.Grid.Height) / a[y].size()}
}

// The axes.
const x, y = 0, 1

// An area is a box in fractions of its frame, so that it outlives a change of the frame's size.
type area [2]span

type span struct{ from, to float64 }

func areaOf(box image.Rectangle, frame image.Point) area {
	w, h := float64(frame.X), float64(frame.Y)
	return area{{float64(box.Min.X) / w, float64(box.Max.X) / w}, {float64(box.Min.Y) / h, float64(box.Max.Y) / h}}
}

func (a area) union(b area) area { return area{a[x].union(b[x]), a[y].union(b[y])} }

func (s span) size() float64   { return s.to - s.from }
func (s span) centre() float64 { return (s.from + s.to) / 2 }

func (s span) union(t span) span { return span{min(s.from, t.from), max(s.to, t.to)} }

func (s span) moved(by float64) span { return span{s.from + by, s.to + by} }

// grown adds to both ends, as far as the frame goes.
func (s span) grown(by float64) span { return span{max(s.from-by, 0), min(s.to+by, 1)} }

// pixels is a run of about that fraction of a frame's pixels, centred on s as far as the frame allows, and covering it.
func (s span) pixels(fraction float64, frame int) (from, to int) {
	size := min(int(fraction*float64(frame))+3, frame) // 3 makes up for the rounding of both ends
	from = min(max(int(s.centre()*float64(frame)-float64(size)/2+0.5), 0), frame-size)
	return from, from + size
}
