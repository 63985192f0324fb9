package mask

import (
	"bytes"
	"fmt"
	"image"
	"slices"
)

// WithoutMasks is the result with every visible object marked BoxOnly, so that its line is written with no masks.
func (f Frame) WithoutMasks() Frame {
	f.Objects = slices.Clone(f.Objects)
	for i, o := range f.Objects {
		f.Objects[i].BoxOnly = o.Mask != nil
	}
	return f
}

// standIn fills the box of an object whose line has no mask. Whoever hides objects by their masks still hides it.
func standIn(o objectJSON, width, height int) (*Mask, error) {
	box := image.Rectangle{Min: image.Pt(o.Box[0], o.Box[1]), Max: image.Pt(o.Box[2], o.Box[3])}
	if box.Empty() || !box.In(image.Rectangle{Max: image.Pt(width, height)}) {
		return nil, fmt.Errorf("box %v is empty, or not inside a frame of %dx%d", *o.Box, width, height)
	}
	if width > maxPixels/height {
		return nil, fmt.Errorf("a frame of %dx%d is over the limit of %d pixels", width, height, maxPixels)
	}
	m := New(box, bytes.Repeat([]byte{255}, box.Dx()*box.Dy()))
	if o.Area > 0 {
		m.Area = min(o.Area, m.Area)
	}
	if c := o.Centroid; c != nil {
		m.Centroid = [2]float64{
			min(max(c[0], float64(box.Min.X)), float64(box.Max.X)), min(max(c[1], float64(box.Min.Y)), float64(box.Max.Y)),
		}
	}
	return m, nil
}
