package overlay

import (
	"image"
	"math"
)

// DrawBox draws a box that a user drags: a white line just inside it, edged with black to show on any ground.
// Whatever lies outside the picture is clipped.
func DrawBox(pic Picture, box image.Rectangle) {
	w := pic.strokeWidth()
	pic.frame(box.Inset(-w), 3*w, black)
	pic.frame(box, w, white)
}

// DrawClick marks a user's click with a disc: green with a plus for one on an object, red with a minus for one off it.
// Whatever lies outside the picture is clipped.
func DrawClick(pic Picture, at image.Point, off bool) {
	w := pic.strokeWidth()
	at = image.Pt(at.X&^1, at.Y&^1)
	color := rgb{0, 0.6, 0.2}
	if off {
		color = rgb{0.85, 0.1, 0.1}
	}
	pic.disc(at, 6*w, white)
	pic.disc(at, 5*w, color)
	pic.fill(image.Rect(-3*w, -w/2, 3*w, w/2).Add(at), white)
	if !off {
		pic.fill(image.Rect(-w/2, -3*w, w/2, 3*w).Add(at), white)
	}
}

// strokeWidth grows with the picture, which may be shown small. It is even, so as to be sharp in subsampled colour.
func (p *Picture) strokeWidth() int { return 2 * max(p.Height/480, 1) }

func (p *Picture) fill(r image.Rectangle, color rgb) {
	ink := p.ink(color)
	for y := max(r.Min.Y, 0); y < min(r.Max.Y, p.Height); y++ {
		p.blendSpan(y, span{r.Min.X, r.Max.X}, ink, opaque)
	}
}

// frame draws a line of the given width just inside r.
func (p *Picture) frame(r image.Rectangle, width int, color rgb) {
	in := r.Inset(width)
	p.fill(image.Rect(r.Min.X, r.Min.Y, r.Max.X, in.Min.Y), color)
	p.fill(image.Rect(r.Min.X, in.Max.Y, r.Max.X, r.Max.Y), color)
	p.fill(image.Rect(r.Min.X, in.Min.Y, in.Min.X, in.Max.Y), color)
	p.fill(image.Rect(in.Max.X, in.Min.Y, r.Max.X, in.Max.Y), color)
}

func (p *Picture) disc(centre image.Point, radius int, color rgb) {
	ink := p.ink(color)
	for dy := -radius; dy < radius; dy++ {
		r, y := float64(radius), float64(dy)+0.5
		reach := int(math.Sqrt(r*r-y*y) + 0.5)
		p.blendSpan(centre.Y+dy, span{centre.X - reach, centre.X + reach}, ink, opaque)
	}
}
