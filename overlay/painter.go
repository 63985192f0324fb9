// Package overlay draws tracked objects on raw video, or hides them, in place and in the video's own format.
package overlay

import "masktrack/engine/mask"

// A Look is a way to point objects out.
type Look string

// The looks.
const (
	Tint      Look = "tint"      // each mask is filled and outlined in its object's colour
	Boxes     Look = "boxes"     // each mask's box is outlined
	Spotlight Look = "spotlight" // each mask is outlined, and all else is darkened
)

// A Style says how objects are drawn.
type Style struct {
	Look    Look    // Tint when empty
	Opacity float64 // of Tint's fill, from 0 to 1
	Dim     float64 // how far Spotlight darkens, from 0 to 1
	Outline int     // the width in pixels of a solid line just inside the edge; 0 for none
	Names   bool    // show each object's name on a tag
}

// DefaultStyle returns a light fill with an outline and names.
func DefaultStyle() Style {
	return Style{Look: Tint, Opacity: 0.4, Dim: 0.7, Outline: 2, Names: true}
}

// A Painter draws objects, and keeps its working memory and rendered names from one picture to the next.
// The zero value is ready to use. It is not safe for concurrent use.
type Painter struct {
	// Live makes Draw never wait for the system's fonts, which names in scripts other than Latin, Greek and Cyrillic
	// need. Such a tag then shows the object's id until they are loaded. Otherwise it waits for up to five seconds.
	Live bool

	shape, bands, grown shape
	mosaic              mosaic
	tags, countTags     tagCache
}

// Draw paints the visible objects on pic, later ones over earlier ones and names over all.
// Whatever lies outside the picture is clipped.
func (p *Painter) Draw(pic Picture, objects []mask.Object, style Style) {
	if style.Look == Spotlight {
		p.dimAround(pic, objects, weightOf(style.Dim))
		style.Opacity = 0
	}
	for _, object := range objects {
		switch {
		case !pic.shows(object.Mask):
		case style.Look == Boxes:
			box := object.Mask.Box
			pic.frame(box, min(max(style.Outline, 0), box.Dx()), objectColor(object.ID))
		default:
			p.drawMask(pic, object.Mask, objectColor(object.ID), style)
		}
	}
	p.tags.picture++
	for _, object := range objects {
		if style.Names && pic.shows(object.Mask) {
			p.drawTag(pic, object, style.Look)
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

// dimAround darkens all that no object covers.
func (p *Painter) dimAround(pic Picture, objects []mask.Object, w weight) {
	ink := pic.ink(black)
	var own []span
	for y := range pic.Height {
		lit := p.shape.scratch[1][:0]
		for _, object := range objects {
			if m := object.Mask; m != nil && m.Box.Min.Y <= y && y < m.Box.Max.Y {
				own = appendRow(own[:0], m, y)
				lit = p.shape.unite(lit, own, 0)
			}
		}
		x := 0
		for _, s := range lit {
			pic.blendSpan(y, span{x, s.left}, ink, w)
			x = s.right
		}
		pic.blendSpan(y, span{x, pic.Width}, ink, w)
	}
}
