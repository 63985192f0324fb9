package detect

import (
	"bytes"
	"image"

	"masktrack/engine/internal/find"
	"masktrack/engine/internal/owlvit"
)

// A canvas is the model's picture. As in its training, a view of the frame keeps its shape in the top left corner,
// and the rest is grey.
type canvas struct {
	pixels []byte
	view   image.Rectangle
	used   image.Point // its size here
}

func square(p find.Picture, view image.Rectangle) (canvas, error) {
	const grey = 128
	longer := max(view.Dx(), view.Dy())
	shrunk := func(side int) int { return max(1, (side*owlvit.Side+longer/2)/longer) }
	c := canvas{view: view, used: image.Pt(shrunk(view.Dx()), shrunk(view.Dy()))}
	row := 3 * c.used.X
	scaled := make([]byte, row*c.used.Y)
	if err := p.Scale(scaled, c.used.X, c.used.Y, view); err != nil {
		return c, err
	}
	c.pixels = bytes.Repeat([]byte{grey}, 3*owlvit.Side*owlvit.Side)
	for y := range c.used.Y {
		copy(c.pixels[3*owlvit.Side*y:], scaled[row*y:][:row])
	}
	return c, nil
}

// place turns one of the model's boxes into the frame's pixels. One that is mostly on the grey, or has less than a pixel
// of the view, is not ok.
func (c canvas) place(b [4]float32) (box [4]float64, ok bool) {
	for axis, size := range [2][3]int{{c.view.Dx(), c.used.X, c.view.Min.X}, {c.view.Dy(), c.used.Y, c.view.Min.Y}} {
		limit, start := float64(size[0]), float64(size[2])
		scale := limit * owlvit.Side / float64(size[1])
		centre, half := scale*float64(b[axis]), scale*float64(b[axis+2])/2
		box[axis], box[axis+2] = start+max(centre-half, 0), start+min(centre+half, limit)
		if ok = centre < limit && box[axis+2]-box[axis] >= 1; !ok {
			break
		}
	}
	return box, ok
}
