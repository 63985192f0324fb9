package onvif

import (
	"bytes"
	"image"
	"slices"

	"masktrack/engine/mask"
)

// quarters is the number of a contour's units in a pixel.
const quarters = 4

// A contour is the border of one piece of a mask, along its pixels' edges. It never touches itself.
type contour struct {
	corners      []image.Point // in quarter pixels of the frame, counter-clockwise as seen
	area, length int           // in pixels; a hole's area is negative
}

// trace returns the outer contours of a mask's n largest pieces, largest first. Pixels that meet only at a corner are
// not joined.
func trace(m *mask.Mask, n int) (largest []contour) {
	width := m.Box.Dx()
	t := tracer{m: m, walked: make([]uint64, len(m.Pix)/64+1)}
	for y := range m.Box.Dy() {
		row := m.Pix[y*width:][:width]
		for x := next(row, 0, 255); x < width; x = next(row, next(row, x, 0), 255) {
			if i := y*width + x; t.walked[i/64]>>(i%64)&1 != 0 {
				continue
			}
			c := t.walk(image.Pt(x, y))
			rank := slices.IndexFunc(largest, func(other contour) bool { return other.area < c.area })
			if rank < 0 {
				rank = len(largest)
			}
			if c.area > 0 && rank < n {
				c.corners = slices.Clone(c.corners)
				largest = slices.Insert(largest, rank, c)[:min(len(largest)+1, n)]
			}
		}
	}
	return largest
}

// next returns the first place of a value in row from x on, or else the row's end.
func next(row []byte, x int, value byte) int {
	if i := bytes.IndexByte(row[x:], value); i >= 0 {
		return x + i
	}
	return len(row)
}

type tracer struct {
	m       *mask.Mask
	walked  []uint64 // a bit for the left edge of each pixel
	corners []image.Point
}

func (t *tracer) on(p image.Point) bool {
	size := t.m.Box.Size()
	return uint(p.X) < uint(size.X) && uint(p.Y) < uint(size.Y) && t.m.Pix[p.Y*size.X+p.X] == 255
}

// walk goes round the border that starts down a pixel's left edge, with the piece on its left hand. The corners last
// until the next walk.
func (t *tracer) walk(start image.Point) contour {
	down := image.Pt(0, 1)
	c := contour{corners: t.corners[:0]}
	for pixel, ahead := start, down; c.length == 0 || pixel != start || ahead != down; c.length++ {
		switch ahead.Y {
		case 1:
			i := pixel.Y*t.m.Box.Dx() + pixel.X
			t.walked[i/64] |= 1 << (i % 64)
			c.area -= pixel.X
		case -1:
			c.area += pixel.X + 1
		}
		right := image.Pt(-ahead.Y, ahead.X)
		diagonal := ahead.Add(right)
		front, across := t.on(pixel.Add(ahead)), t.on(pixel.Add(diagonal))
		if front && !across {
			pixel = pixel.Add(ahead)
			continue
		}
		corner := pixel.Add(t.m.Box.Min).Mul(quarters).Add(diagonal.Add(image.Pt(1, 1)).Mul(quarters / 2))
		if front {
			pixel, ahead = pixel.Add(diagonal), right
		} else {
			ahead = right.Mul(-1)
			if across {
				corner = corner.Sub(diagonal) // the border may come by here again, so keep clear of it
			}
		}
		c.corners = append(c.corners, corner)
	}
	t.corners = c.corners
	return c
}
