package associate

import (
	"image"

	"masktrack/internal/box"
)

func iou(a, b image.Rectangle) float64 { return box.IoU(box.Of(a), box.Of(b)) }

// share is how much of a is in b.
func share(a, b image.Rectangle) float64 { return box.Inside(box.Of(a), box.Of(b)) }

// filled samples how much of a box an object covers, with its shape stretched over its own box.
func filled(box image.Rectangle, o Object) float64 {
	if o.Shape == nil || !box.Overlaps(o.Box) {
		return share(box, o.Box)
	}
	const side = 16
	on, size := 0, o.Shape.Box.Size()
	for i := range side * side {
		p := box.Min.Add(image.Pt((2*(i%side)+1)*box.Dx(), (2*(i/side)+1)*box.Dy()).Div(2 * side))
		if !p.In(o.Box) {
			continue
		}
		if p = p.Sub(o.Box.Min); o.Shape.Pix[p.Y*size.Y/o.Box.Dy()*size.X+p.X*size.X/o.Box.Dx()] != 0 {
			on++
		}
	}
	return float64(on) / (side * side)
}
