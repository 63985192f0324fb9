package overlay

import (
	"bytes"
	"encoding/binary"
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

// reset empties s, for rows from top on to be added.
func (s *shape) reset(top int) { s.top, s.spans, s.starts = top, s.spans[:0], append(s.starts[:0], 0) }

// endRow makes a row of the spans that have been appended since the last.
func (s *shape) endRow() { s.starts = append(s.starts, len(s.spans)) }

// trace makes s the shape of m.
func (s *shape) trace(m *mask.Mask) {
	s.reset(m.Box.Min.Y)
	for y := m.Box.Min.Y; y < m.Box.Max.Y; y++ {
		s.spans = appendRow(s.spans, m, y)
		s.endRow()
	}
}

// appendRow appends the spans of row y, which must cross m's box.
func appendRow(dst []span, m *mask.Mask, y int) []span {
	row := m.Pix[(y-m.Box.Min.Y)*m.Box.Dx():][:m.Box.Dx()]
	for left := nextOn(row, 0); left < len(row); {
		right := nextOff(row, left)
		dst = append(dst, span{m.Box.Min.X + left, m.Box.Min.X + right})
		left = nextOn(row, right)
	}
	return dst
}

// nextOn returns the first index from x on at which row is not 0, or its length. Any such value counts, since an
// application that writes its own masks with ones must not find them left in the clear.
func nextOn(row []byte, x int) int {
	for x+8 <= len(row) && binary.LittleEndian.Uint64(row[x:]) == 0 {
		x += 8
	}
	for x < len(row) && row[x] == 0 {
		x++
	}
	return x
}

// nextOff returns the first index from x on at which row is 0, or its length.
func nextOff(row []byte, x int) int {
	if i := bytes.IndexByte(row[x:], 0); i >= 0 {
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

// unite returns the union of a, and of b widened by reach on each side. The result is valid until the next call, for
// which it may be a.
func (s *shape) unite(a, b []span, reach int) []span {
	union := s.scratch[0][:0]
	for len(a)+len(b) > 0 {
		var next span
		if len(b) == 0 || len(a) > 0 && a[0].left <= b[0].left-reach {
			next, a = a[0], a[1:]
		} else {
			next, b = span{b[0].left - reach, b[0].right + reach}, b[1:]
		}
		if last := len(union) - 1; last >= 0 && next.left <= union[last].right {
			union[last].right = max(union[last].right, next.right)
		} else {
			union = append(union, next)
		}
	}
	s.scratch[0], s.scratch[1] = s.scratch[1], union
	return union
}
