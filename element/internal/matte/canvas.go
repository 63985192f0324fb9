package matte

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"masktrack/engine/mask"
)

// A Canvas is a grey picture.
type Canvas struct {
	Pix    []byte
	Stride int
	Order  binary.ByteOrder // of 16-bit samples; nil for 8 bits
}

// Peak is the highest level.
func (c Canvas) Peak() int {
	if c.Order == nil {
		return math.MaxUint8
	}
	return math.MaxUint16
}

// Level returns the level that stands for an id. Ids start again from 1 when they reach Peak, so none is ever taken
// for the background or for a frame with no masks.
func (c Canvas) Level(id int) int { return int(uint(id-1)%uint(c.Peak()-1)) + 1 }

// Clash returns the ids of two objects that have the same Level, if there are any.
func (c Canvas) Clash(objects []mask.Object) (a, b int, ok bool) {
	ids := map[int]int{}
	for _, o := range objects {
		if other, taken := ids[c.Level(o.ID)]; taken {
			return other, o.ID, true
		}
		ids[c.Level(o.ID)] = o.ID
	}
	return 0, 0, false
}

// Fill sets every pixel to Peak.
func (c Canvas) Fill() {
	c.Pix[0] = 0xff
	for n := 1; n < len(c.Pix); n *= 2 {
		copy(c.Pix[n:], c.Pix[:n])
	}
}

// Draw sets each object's pixels to its Level if byID, or else to Peak, and all others to 0. The objects must be
// visible and inside the canvas. Where they overlap the smallest wins, so that none is lost under a larger one.
func (c Canvas) Draw(objects []mask.Object, byID bool) {
	clear(c.Pix)
	for _, o := range slices.SortedFunc(slices.Values(objects), func(a, b mask.Object) int {
		return cmp.Or(cmp.Compare(b.Mask.Area, a.Mask.Area), cmp.Compare(a.ID, b.ID))
	}) {
		level := c.Peak()
		if byID {
			level = c.Level(o.ID)
		}
		c.drawMask(o.Mask, level)
	}
}

func (c Canvas) drawMask(m *mask.Mask, level int) {
	var wide [2]byte
	if c.Order != nil {
		c.Order.PutUint16(wide[:], uint16(level))
	}
	width := m.Box.Dx()
	for y := range m.Box.Dy() {
		from, row := m.Pix[y*width:][:width], c.Pix[(m.Box.Min.Y+y)*c.Stride:]
		if c.Order == nil {
			to := row[m.Box.Min.X:][:width]
			for x, on := range from {
				if on != 0 {
					to[x] = byte(level)
				}
			}
			continue
		}
		to := row[2*m.Box.Min.X:][:2*width]
		for x, on := range from {
			if on != 0 {
				to[2*x], to[2*x+1] = wide[0], wide[1]
			}
		}
	}
}
