package detect

import (
	"bytes"
	"image"

	"masktrack/engine/internal/find"
	"masktrack/engine/internal/frames"
)

// A canvas is a model's picture, in RGB, with a view of the frame in its top left corner.
type canvas struct {
	pixels []byte
	frame  *frames.Picture // instead of those; see onGPU
	grey   byte            // the level of the rest
	size   image.Point
	view   image.Rectangle
	used   image.Point // the view's size here
}

// stretched fills a canvas with a view.
func stretched(p find.Picture, view image.Rectangle, size image.Point) (canvas, error) {
	c := canvas{size: size, view: view, used: size}
	if p, ok := p.(onGPU); ok {
		c.frame = p.Picture
		return c, nil
	}
	c.pixels = make([]byte, 3*size.X*size.Y)
	return c, p.Scale(c.pixels, size.X, size.Y, view)
}

// padded keeps the view's shape, and leaves the rest grey.
func padded(p find.Picture, view image.Rectangle, size image.Point, grey byte) (canvas, error) {
	scale := min(float64(size.X)/float64(view.Dx()), float64(size.Y)/float64(view.Dy()))
	side := func(n int) int { return max(1, int(scale*float64(n)+0.5)) }
	part, err := stretched(p, view, image.Pt(side(view.Dx()), side(view.Dy())))
	c, row := part, 3*part.size.X
	if c.size, c.grey = size, grey; c.frame != nil {
		return c, err
	}
	c.pixels = bytes.Repeat([]byte{grey}, 3*size.X*size.Y)
	for y := range c.used.Y {
		copy(c.pixels[3*size.X*y:], part.pixels[row*y:][:row])
	}
	return c, err
}

// place turns a box's centre, width and height, as shares of the canvas, into the frame's pixels. One that is mostly on
// the grey, or has less than a pixel of the view, is not ok.
func (c canvas) place(b [4]float32) (box [4]float64, ok bool) {
	for axis, size := range [2][4]int{{c.view.Dx(), c.view.Min.X, c.size.X, c.used.X}, {c.view.Dy(), c.view.Min.Y, c.size.Y, c.used.Y}} {
		limit, start := float64(size[0]), float64(size[1])
		scale := limit * float64(size[2]) / float64(size[3])
		centre, half := scale*float64(b[axis]), scale*float64(b[axis+2])/2
		box[axis], box[axis+2] = start+max(centre-half, 0), start+min(centre+half, limit)
		if ok = centre < limit && box[axis+2]-box[axis] >= 1; !ok {
			break
		}
	}
	return box, ok
}
