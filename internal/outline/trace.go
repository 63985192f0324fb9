// Package outline turns masks into polygons.
package outline

import (
	"bytes"
	"image"
	"slices"

	"masktrack/engine/mask"
)

// Quarters is the number of a Contour's units in a pixel.
const Quarters = 4

// A Contour is the border of one piece of a mask, or of a hole in it. It never touches itself.
type Contour struct {
	Corners      []image.Point // in quarter pixels of the frame, with the mask on the left hand as seen
	area, length int           // in pixels; a hole's area is negative
}

// Options say what to trace.
type Options struct {
	Most  int  // how many contours
	Holes bool // theirs count too
	// Within has a contour run through the top left of the mask's outermost pixels, and not along their edges. That is
	// for programs that fill a polygon with its border, as OpenCV does.
	Within bool
}

// Trace returns a mask's largest contours, largest first. Pixels that meet only at a corner are not joined.
func Trace(m *mask.Mask, o Options) (largest []Contour) {
	width := m.Box.Dx()
	t := tracer{m: m, within: o.Within, walked: make([]uint64, len(m.Pix)/64+1)}
	for y := range m.Box.Dy() {
		row := m.Pix[y*width:][:width]
		for x := next(row, 0, 255); x < width; x = next(row, next(row, x, 0), 255) {
			if i := y*width + x; t.walked[i/64]>>(i%64)&1 != 0 {
				continue
			}
			c := t.walk(image.Pt(x, y))
			rank := slices.IndexFunc(largest, func(other Contour) bool { return other.size() < c.size() })
			if rank < 0 {
				rank = len(largest)
			}
			if (c.area > 0 || o.Holes) && rank < o.Most {
				c.Corners = slices.Clone(c.Corners)
				largest = slices.Insert(largest, rank, c)[:min(len(largest)+1, o.Most)]
			}
		}
	}
	return largest
}

func (c Contour) size() int { return max(c.area, -c.area) }

// next returns the first place of a value in row from x on, or else the row's end.
func next(row []byte, x int, value byte) int {
	if i := bytes.IndexByte(row[x:], value); i >= 0 {
		return x + i
	}
	return len(row)
}

type tracer struct {
	m       *mask.Mask
	within  bool
	walked  []uint64 // a bit for the left edge of each pixel
	corners []image.Point
}

func (t *tracer) on(p image.Point) bool {
	size := t.m.Box.Size()
	return uint(p.X) < uint(size.X) && uint(p.Y) < uint(size.Y) && t.m.Pix[p.Y*size.X+p.X] == 255
}

// walk goes round the border that starts down a pixel's left edge, with the piece on its left hand. The corners last
// until the next walk.
func (t *tracer) walk(start image.Point) Contour {
	down := image.Pt(0, 1)
	c := Contour{Corners: t.corners[:0]}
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
		corner := pixel.Add(t.m.Box.Min).Mul(Quarters).Add(diagonal.Add(image.Pt(1, 1)).Mul(Quarters / 2))
		inner, outward := pixel, diagonal // the mask's pixel at the corner, and where on it that is
		if front {
			inner, outward = pixel.Add(ahead), right.Sub(ahead)
			pixel, ahead = pixel.Add(diagonal), right
		} else {
			ahead = right.Mul(-1)
			if across {
				corner = corner.Sub(diagonal) // the border may come by here again, so keep clear of it
			}
		}
		if t.within {
			corner = inner.Add(t.m.Box.Min).Mul(Quarters).Add(outward.Add(image.Pt(1, 1)).Div(2))
		}
		c.Corners = append(c.Corners, corner)
	}
	t.corners = c.Corners
	return c
}
