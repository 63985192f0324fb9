package overlay

import (
	"encoding/binary"
	"image"

	"masktrack/engine/mask"
)

// A Picture describes a raw video frame by its components, as GstVideoFrame does, so that planar, semi-planar
// and packed formats all look alike. Alpha and padding are not listed, and so are never touched.
type Picture struct {
	Width, Height int
	Components    []Component // R, G, B; or Y, U, V; or Y alone
	YUV           bool        // also true for grey
	Depth         int         // 8, or 10 in the high bits of a little-endian uint16
	Kr, Kb        float64     // the YUV matrix; BT.601 when both are 0
	FullRange     bool        // of YUV; RGB is always full range
}

// A Component is where the samples of one colour channel lie in memory.
type Component struct {
	Pix            []byte // starts at the first sample
	Stride, Step   int    // the bytes between rows, and between samples
	ShiftX, ShiftY uint   // subsampling: 1 when there is a sample for every second pixel
}

// A weight is how much of a sample an ink replaces, from 0 to opaque.
type weight uint32

const (
	weightBits        = 8
	opaque     weight = 1 << weightBits
)

func weightOf(opacity float64) weight {
	if opacity > 0 {
		return weight(min(opacity, 1)*float64(opaque) + 0.5)
	}
	return 0
}

func (p *Picture) bounds() image.Rectangle { return image.Rect(0, 0, p.Width, p.Height) }

func (p *Picture) shows(m *mask.Mask) bool { return m != nil && m.Box.Overlaps(p.bounds()) }

// blendSpan mixes ink into a span of row y, clipped to the picture. A sample that several pixels share
// goes with the top left one, so that spans which do not overlap never paint it twice.
func (p *Picture) blendSpan(y int, s span, ink ink, w weight) {
	left, right := max(s.left, 0), min(s.right, p.Width)
	if left >= right || y < 0 || y >= p.Height || w == 0 {
		return
	}
	for i := range p.Components {
		c := &p.Components[i]
		first, end := shiftUp(left, c.ShiftX), shiftUp(right, c.ShiftX)
		if first == end || y&(1<<c.ShiftY-1) != 0 {
			continue
		}
		row := c.Pix[y>>c.ShiftY*c.Stride:]
		if p.Depth > 8 {
			blend16(row[first*c.Step:(end-1)*c.Step+2], c.Step, uint(16-p.Depth), ink[i], w)
		} else {
			blend8(row[first*c.Step:(end-1)*c.Step+1], c.Step, ink[i], w)
		}
	}
}

// shiftUp divides by 2 to the power of shift, rounding up.
func shiftUp(x int, shift uint) int { return (x + 1<<shift - 1) >> shift }

// terms returns the numbers that blend value into a sample as (sample*keep + add) >> weightBits.
func (w weight) terms(value uint32) (keep, add uint32) {
	return uint32(opaque - w), value*uint32(w) + uint32(opaque/2)
}

func blend8(samples []byte, step int, value uint32, w weight) {
	keep, add := w.terms(value)
	if step == 1 {
		// Eight samples at a time, as two sets of four 16-bit lanes, none of which can overflow.
		const lanes, everyLane = 0x00ff00ff00ff00ff, 0x0001000100010001
		for ; len(samples) >= 8; samples = samples[8:] {
			word := binary.LittleEndian.Uint64(samples)
			even := word&lanes*uint64(keep) + uint64(add)*everyLane
			odd := word>>8&lanes*uint64(keep) + uint64(add)*everyLane
			binary.LittleEndian.PutUint64(samples, even>>weightBits&lanes|odd&^lanes)
		}
	}
	for i := 0; i < len(samples); i += step {
		samples[i] = byte((uint32(samples[i])*keep + add) >> weightBits)
	}
}

// blend16 blends samples whose lowest bits are padding.
func blend16(samples []byte, step int, padding uint, value uint32, w weight) {
	keep, add := w.terms(value)
	padding &= 15 // lets the compiler drop its checks on the shifts
	for i := 0; i+2 <= len(samples); i += step {
		sample := samples[i : i+2 : i+2]
		old := uint32(binary.LittleEndian.Uint16(sample)) >> padding
		binary.LittleEndian.PutUint16(sample, uint16((old*keep+add)>>weightBits<<padding))
	}
}
