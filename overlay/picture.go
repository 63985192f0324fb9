package overlay

import (
	"image"

	"masktrack/engine/mask"
)

// A Picture describes a raw video frame by its components, as GstVideoFrame does, so that planar, semi-planar
// and packed formats all look alike. Alpha and padding are not listed, and so are never changed.
type Picture struct {
	Width, Height int
	Components    []Component // R, G, B; or Y, U, V; or Y alone
	YUV           bool        // also true for grey
	Depth         int         // 8, or 10 in a little-endian uint16
	LowBits       bool        // 10 bits are the uint16's low ones, as in I420_10LE, and not its high ones, as in P010
	Kr, Kb        float64     // the YUV matrix; BT.601 when both are 0
	FullRange     bool        // of YUV; RGB is always full range
}

// A Component is where the samples of one colour channel lie in memory.
type Component struct {
	Pix            []byte // starts at the first sample
	Stride, Step   int    // the bytes between rows, and between samples
	ShiftX, ShiftY uint   // subsampling: 1 when there is a sample for every second pixel
}

// Padding is how many unused bits lie below each sample.
func (p *Picture) Padding() int {
	if p.Depth <= 8 || p.LowBits {
		return 0
	}
	return 16 - p.Depth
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
			blend10(row[first*c.Step:(end-1)*c.Step+2], c.Step, p.Padding(), ink[i], w)
		} else {
			blend8(row[first*c.Step:(end-1)*c.Step+1], c.Step, ink[i], w)
		}
	}
}

// shiftUp divides by 2 to the power of shift, rounding up.
func shiftUp(x int, shift uint) int { return (x + 1<<shift - 1) >> shift }
