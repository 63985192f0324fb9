package meta

import (
	"image"
	"math"

	"masktrack/element/internal/gstc"
	"masktrack/engine/mask"
)

// scale carries a result over to a scaled picture, or leaves it behind when it might be wrong there.
func scale(to, from gstc.Buffer, toFormat, fromFormat *gstc.Format) bool {
	f, err := Read(from)
	fromSize, toSize := fromFormat.Size(), toFormat.Size()
	if err != nil || image.Pt(f.Width, f.Height) != fromSize || mayHaveBorders(toFormat, fromFormat) {
		return false
	}
	if toSize != fromSize {
		f.Width, f.Height = toSize.X, toSize.Y
		for i, o := range f.Objects {
			if o.Mask != nil {
				f.Objects[i].Mask = resize(o.Mask, fromSize, toSize)
			}
		}
	}
	Write(to, f)
	return true
}

// mayHaveBorders reports whether the shape of the picture changes by more than rounding. A scaler then either
// stretches it or adds borders, and does not tell a meta which.
func mayHaveBorders(to, from *gstc.Format) bool {
	ratio, size := from.DisplayAspect()/to.DisplayAspect(), to.Size()
	if ratio > 1 {
		return math.Round(float64(size.Y)*(1-1/ratio)) > 1
	}
	return math.Round(float64(size.X)*(1-ratio)) > 1
}

// resize samples a mask at the centre of each new pixel. A mask that falls between them keeps one pixel, so that a
// visible object stays visible.
func resize(m *mask.Mask, from, to image.Point) *mask.Mask {
	box := image.Rect(
		m.Box.Min.X*to.X/from.X, m.Box.Min.Y*to.Y/from.Y,
		(m.Box.Max.X*to.X+from.X-1)/from.X, (m.Box.Max.Y*to.Y+from.Y-1)/from.Y)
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
	if resized := mask.New(box, pix); resized != nil {
		return resized
	}
	centre := box.Min.Add(box.Size().Div(2))
	return mask.New(image.Rectangle{Min: centre, Max: centre.Add(image.Pt(1, 1))}, []byte{255})
}
