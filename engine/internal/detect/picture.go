package detect

import (
	"bytes"
	"image"

	"masktrack/engine/internal/find"
	"masktrack/engine/internal/owlvit"
)

// A canvas is the model's picture. As in its training, the frame keeps its shape in the top left corner, and the rest
// is grey.
type canvas struct {
	pixels      []byte
	frame, used image.Point // the frame's own size, and its size here
}

func square(p find.Picture, size image.Point) (canvas, error) {
	const grey = 128
	longer := max(size.X, size.Y)
	fit := func(side int) int { return max(1, (side*owlvit.Side+longer/2)/longer) }
	c := canvas{frame: size, used: image.Pt(fit(size.X), fit(size.Y))}
	row := 3 * c.used.X
	scaled := make([]byte, row*c.used.Y)
	if err := p.Scale(scaled, c.used.X, c.used.Y, image.Rectangle{Max: size}); err != nil {
		return c, err
	}
	c.pixels = bytes.Repeat([]byte{grey}, 3*owlvit.Side*owlvit.Side)
	for y := range c.used.Y {
		copy(c.pixels[3*owlvit.Side*y:], scaled[row*y:][:row])
	}
	return c, nil
}

// place turns one of the model's boxes into the frame's pixels. One that is mostly on the grey, or has less than a pixel
// of the frame, is not ok.
func (c canvas) place(b [4]float32) (box [4]float64, ok bool) {
	for axis, size := range [2][2]int{{c.frame.X, c.used.X}, {c.frame.Y, c.used.Y}} {
		limit := float64(size[0])
		scale := limit * owlvit.Side / float64(size[1])
		centre, half := scale*float64(b[axis]), scale*float64(b[axis+2])/2
		box[axis], box[axis+2] = max(centre-half, 0), min(centre+half, limit)
		if ok = centre < limit && box[axis+2]-box[axis] >= 1; !ok {
			break
		}
	}
	return box, ok
}
