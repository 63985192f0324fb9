package scale

import (
	"fmt"
	"image"

	"masktrack/overlay"
)

// A Layout describes a frame from a hardware decoder, wherever it lies: a plane of luma, and one of U and V by turns at
// half the width and height.
type Layout struct {
	Width, Height      int
	P010               bool    // a sample is the high 10 bits of a little-endian uint16; otherwise it is NV12's byte
	Offsets, Strides   [2]int  // of each plane, in bytes
	Kr, Kb             float64 // the YUV matrix; BT.601 when both are 0
	FullRange          bool
	CositedX, CositedY bool // as in a Source
}

// SampleBytes is the size of one sample.
func (l Layout) SampleBytes() int {
	if l.P010 {
		return 2
	}
	return 1
}

func (l Layout) rowBytes(plane int) int {
	return ((l.Width-1)>>plane + 1) << plane * l.SampleBytes()
}

// PlaneBytes is how far a plane reaches from its offset. Its last row has no padding.
func (l Layout) PlaneBytes(plane int) int {
	return (l.Height-1)>>plane*l.Strides[plane] + l.rowBytes(plane)
}

// Bytes is how far the frame reaches.
func (l Layout) Bytes() int {
	return max(l.Offsets[0]+l.PlaneBytes(0), l.Offsets[1]+l.PlaneBytes(1))
}

// Compact is the same with nothing before or between the planes.
func (l Layout) Compact() Layout {
	l.Offsets = [2]int{0, l.PlaneBytes(0)}
	return l
}

// Check refuses a Layout that no frame can have.
func (l Layout) Check() error {
	const mostSide, mostStride = 1 << 15, 1 << 18
	if min(l.Width, l.Height) < 1 || max(l.Width, l.Height) > mostSide {
		return fmt.Errorf("a frame of %dx%d is empty, or has a side of more than %d", l.Width, l.Height, mostSide)
	}
	for plane, stride := range l.Strides {
		if stride < l.rowBytes(plane) || stride > mostStride || l.Offsets[plane] < 0 {
			return fmt.Errorf("rows of %d bytes cannot have a stride of %d and an offset of %d", l.rowBytes(plane), stride, l.Offsets[plane])
		}
	}
	return nil
}

// Source describes the frame in the host's memory. It copies no pixels.
func (l Layout) Source(pix []byte) Source {
	s, step := Source{Picture: l.picture(), CositedX: l.CositedX, CositedY: l.CositedY}, l.SampleBytes()
	chroma := pix[l.Offsets[1]:]
	s.Components = []overlay.Component{
		{Pix: pix[l.Offsets[0]:], Stride: l.Strides[0], Step: step},
		{Pix: chroma, Stride: l.Strides[1], Step: 2 * step, ShiftX: 1, ShiftY: 1},
		{Pix: chroma[step:], Stride: l.Strides[1], Step: 2 * step, ShiftX: 1, ShiftY: 1},
	}
	return s
}

func (l Layout) picture() overlay.Picture {
	return overlay.Picture{
		Width: l.Width, Height: l.Height, YUV: true, Depth: 6 + 2*l.SampleBytes(), Kr: l.Kr, Kb: l.Kb, FullRange: l.FullRange,
	}
}

// A Recipe has the numbers with which a Scaler would work. A GPU that does the sums of plain.go with them, in the same
// order, gets the same bytes.
type Recipe struct {
	Across, Down [2]Taps    // for each plane
	Matrix       [6]float32 // black, the gain of luma, V in red, U and V in green, and U in blue
}

// Taps are the samples that each output of one direction reads. Their slices must not be written to.
type Taps struct {
	Origin, Count int
	First         []int32   // for each output, counted from Origin
	Weights       []float32 // Count for each output
}

// Recipe says how a region is stretched to a size.
func (l Layout) Recipe(size image.Point, region image.Rectangle) (r Recipe, err error) {
	if err := check(image.Pt(l.Width, l.Height), size, region); err != nil {
		return r, err
	}
	s := scalers.Get().(*Scaler)
	defer scalers.Put(s)
	taps := func(f *filter, a axis) Taps {
		f.fit(a)
		return Taps{f.origin, f.taps, f.first, f.weights}
	}
	for plane := range uint(2) {
		ch := &s.channels[plane]
		r.Across[plane] = taps(&ch.across, axis{l.Width, region.Min.X, region.Max.X, size.X, plane, l.CositedX})
		r.Down[plane] = taps(&ch.down, axis{l.Height, region.Min.Y, region.Max.Y, size.Y, plane, l.CositedY})
	}
	m := matrixOf(l.picture())
	r.Matrix = [6]float32{m.black, m.gain, m.redV, m.greenU, m.greenV, m.blueU}
	return r, nil
}
