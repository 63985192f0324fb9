// Package overlay draws tracked objects on raw video, in place and in the video's own format.
package overlay

import "masktrack/engine/mask"

// A Style says how objects are drawn.
type Style struct {
	Opacity float64 // of the fill, from 0 to 1
	Outline int     // the width in pixels of a solid line just inside the mask's edge; 0 for none
	Names   bool    // show each object's name on a tag
}

// DefaultStyle returns a light fill with an outline and names.
func DefaultStyle() Style {
	return Style{Opacity: 0.4, Outline: 2, Names: true}
}

// A Painter draws objects, and keeps its working memory and rendered names from one picture to the next.
// The zero value is ready to use. It is not safe for concurrent use.
type Painter struct {
	shape shape
	tags  tagCache
}

// Draw paints the visible objects on pic, later ones over earlier ones and names over all.
// Whatever lies outside the picture is clipped.
func (p *Painter) Draw(pic Picture, objects []mask.Object, style Style) {
	for _, object := range objects {
		if pic.shows(object.Mask) {
			p.drawMask(pic, object.Mask, objectColor(object.ID), style)
		}
	}
	for _, object := range objects {
		if style.Names && pic.shows(object.Mask) {
			p.drawTag(pic, object)
		}
	}
}

func (p *Painter) drawMask(pic Picture, m *mask.Mask, color rgb, style Style) {
	ink, fill := pic.ink(color), weightOf(style.Opacity)
	visible := m.Box.Intersect(pic.bounds())
	p.shape.trace(m)
	for y := visible.Min.Y; y < visible.Max.Y; y++ {
		inner := p.shape.inner(y, style.Outline)
		for _, whole := range p.shape.row(y) {
			x := whole.left
			for ; len(inner) > 0 && inner[0].left < whole.right; inner = inner[1:] {
				pic.blendSpan(y, span{x, inner[0].left}, ink, opaque)
				pic.blendSpan(y, inner[0], ink, fill)
				x = inner[0].right
			}
			pic.blendSpan(y, span{x, whole.right}, ink, opaque)
		}
	}
}
