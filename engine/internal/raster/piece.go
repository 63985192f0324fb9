package raster

import (
	"image"
	"math"

	"masktrack/engine/mask"
)

// Piece is the connected part of a mask that comes nearest to a point.
func Piece(m *mask.Mask, point image.Point) *mask.Mask {
	pix := make([]byte, len(m.Pix))
	for i, on := range m.Pix {
		pix[i] = ^on
	}
	runs := findGaps(&mask.Mask{Box: m.Box, Pix: pix}) // the gaps of its negative
	width, nearest, least := m.Box.Dx(), 0, math.MaxInt
	point = point.Sub(m.Box.Min)
	for i, r := range runs {
		left := r.from % width
		dx, dy := max(left-point.X, point.X-(left+r.to-r.from-1), 0), r.from/width-point.Y
		if d := dx*dx + dy*dy; d < least {
			nearest, least = runs.root(i), d
		}
	}
	clear(pix)
	for i, r := range runs {
		if runs.root(i) == nearest {
			copy(pix[r.from:r.to], m.Pix[r.from:])
		}
	}
	return mask.New(m.Box, pix)
}
