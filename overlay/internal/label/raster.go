package label

import (
	"image"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// rasterize returns a line's coverage. Its height grows for tall scripts, but not for an endless pile of accents.
func rasterize(l line, size, margin int) *image.Alpha {
	above, below := size-size/16, size/4
	for _, run := range l {
		above = max(above, min(run.GlyphBounds.Ascent.Ceil()+1, 3*size/2))
		below = max(below, min((-run.GlyphBounds.Descent).Ceil(), size))
	}
	width, height := l.width()+2*margin, above+below
	text := image.NewAlpha(image.Rect(0, 0, width+width%2, height+height%2))
	paths := vector.NewRasterizer(text.Rect.Dx(), text.Rect.Dy())
	pen := fixed.P(margin, above)
	for _, run := range l {
		scale := float32(size) / float32(run.Face.Upem())
		for _, glyph := range run.Glyphs {
			outline, _ := run.Face.GlyphDataOutline(glyph.GlyphID)
			addOutline(paths, outline, float32(pen.X+glyph.XOffset)/64, float32(pen.Y-glyph.YOffset)/64, scale)
			pen.X += glyph.Advance
		}
	}
	paths.Draw(text, text.Rect, image.Opaque, image.Point{})
	return text
}

func addOutline(paths *vector.Rasterizer, outline font.GlyphOutline, x, y, scale float32) {
	for _, segment := range outline.Segments {
		p := segment.Args
		for i := range p {
			p[i].X, p[i].Y = x+p[i].X*scale, y-p[i].Y*scale
		}
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			paths.ClosePath()
			paths.MoveTo(p[0].X, p[0].Y)
		case opentype.SegmentOpLineTo:
			paths.LineTo(p[0].X, p[0].Y)
		case opentype.SegmentOpQuadTo:
			paths.QuadTo(p[0].X, p[0].Y, p[1].X, p[1].Y)
		case opentype.SegmentOpCubeTo:
			paths.CubeTo(p[0].X, p[0].Y, p[1].X, p[1].Y, p[2].X, p[2].Y)
		}
	}
	paths.ClosePath()
}
