package overlay

import (
	"bytes"
	"math"

	"masktrack/engine/mask"
)

// A span is a stretch of one row, with right exclusive.
type span struct{ left, right int }

// A shape is a mask as the spans of each row. Finding its outline then costs by the row, not by the pixel.
type shape struct {
	top     int
	spans   []span
	starts  []int // row top+i is spans[starts[i]:starts[i+1]]
	scratch [2][]span
}

// trace makes s the shape of m.
func (s *shape) trace(m *mask.Mask) {
	s.top, s.spans, s.starts = m.Box.Min.Y, s.spans[:0], append(s.starts[:0], 0)
	width := m.Box.Dx()
	for y := range m.Box.Dy() {
		row := m.Pix[y*width:][:width]
		for left := next(row, 0, 255); left < width; {
			right := next(row, left, 0)
			s.spans = append(s.spans, span{m.Box.Min.X + left, m.Box.Min.X + right})
			left = next(row, right, 255)
		}
		s.starts = append(s.starts, len(s.spans))
	}
}

// next returns the first index from x on at which row has value, or its length.
func next(row []byte, x int, value byte) int {
	if i := bytes.IndexByte(row[x:], value); i >= 0 {
		return x + i
	}
	return len(row)
}

func (s *shape) row(y int) []span {
	i := y - s.top
	if i < 0 || i+1 >= len(s.starts) {
		return nil
	}
	return s.spans[s.starts[i]:s.starts[i+1]]
}

// inner returns the parts of row y round which a disc of the given radius fits in the shape.
// The result is valid until the next call.
func (s *shape) inner(y, radius int) []span {
	if radius > len(s.starts) {
		return nil
	}
	inner := s.row(y)
	for dy := -radius; radius > 0 && dy <= radius && len(inner) > 0; dy++ {
		reach := int(math.Sqrt(float64(radius*radius - dy*dy)))
		inner = appendOverlap(s.scratch[0][:0], inner, s.row(y+dy), reach)
		s.scratch[0], s.scratch[1] = s.scratch[1], inner
	}
	return inner
}

// appendOverlap appends the parts of a that lie at least margin inside a span of b.
func appendOverlap(dst, a, b []span, margin int) []span {
	for len(a) > 0 && len(b) > 0 {
		left, right := max(a[0].left, b[0].left+margin), min(a[0].right, b[0].right-margin)
		if left < right {
			dst = append(dst, span{left, right})
		}
		if right == a[0].right {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return dst
}
