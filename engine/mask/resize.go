package mask

import (
	"image"
	"slices"
)

// Resized is the result for the same picture, stretched to another size.
func (f Frame) Resized(size image.Point) Frame {
	from := image.Pt(f.Width, f.Height)
	if size == from {
		return f
	}
	f.Width, f.Height, f.Objects = size.X, size.Y, slices.Clone(f.Objects)
	f.Unsure, f.Counts = slices.Clone(f.Unsure), f.resized(from, size)
	for i, u := range f.Unsure {
		f.Unsure[i].Box = ResizedBox(u.Box, from, size)
	}
	for i, o := range f.Objects {
		if o.Mask == nil {
			continue
		}
		m := resize(o.Mask, from, size)
		if o.BoxOnly { // its pixels do not tell these
			x, y := float64(size.X)/float64(from.X), float64(size.Y)/float64(from.Y)
			m.Area = min(max(int(float64(o.Mask.Area)*x*y+0.5), 1), m.Area)
			m.Centroid = [2]float64{o.Mask.Centroid[0] * x, o.Mask.Centroid[1] * y}
		}
		f.Objects[i].Mask = m
	}
	return f
}

// ResizedBox is the smallest box round b, when its picture is stretched to another size.
func ResizedBox(b image.Rectangle, from, to image.Point) image.Rectangle {
	return image.Rect(b.Min.X*to.X/from.X, b.Min.Y*to.Y/from.Y, (b.Max.X*to.X+from.X-1)/from.X, (b.Max.Y*to.Y+from.Y-1)/from.Y)
}

// resize samples a mask at the centre of each new pixel. A mask that falls between them keeps one pixel, so that a
// visible object stays visible.
func resize(m *Mask, from, to image.Point) *Mask {
	box := ResizedBox(m.Box, from, to)
	pix := make([]byte, box.Dx()*box.Dy())
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := pix[(y-box.Min.Y)*box.Dx():]
		for x := box.Min.X; x < box.Max.X; x++ {
			p := image.Pt((2*x+1)*from.X/(2*to.X), (2*y+1)*from.Y/(2*to.Y))
			if p.In(m.Box) {
				row[x-box.Min.X] = m.Pix[(p.Y-m.Box.Min.Y)*m.Box.Dx()+p.X-m.Box.Min.X]
			}
		}
	}
	if resized := New(box, pix); resized != nil {
		return resized
	}
	centre := box.Min.Add(box.Size().Div(2))
	return New(image.Rectangle{Min: centre, Max: centre.Add(image.Pt(1, 1))}, []byte{255})
}
