// Package scale makes the model's picture from raw video: packed full-range RGB, stretched with the antialiased
// bilinear filter that the model was trained on.
//
// GstVideoConverter is not exact enough for this. It rounds its filter's width up to a whole number of taps, and
// its 8-bit matrix darkens YUV by up to 6 levels.
package scale

import (
	"fmt"
	"image"
	"slices"

	"masktrack/overlay"
)

// A Source is a picture to scale.
type Source struct {
	overlay.Picture
	CositedX, CositedY bool // a subsampled chroma sample lies on the first of its pixels, not midway between them
}

// A Scaler keeps its filters and working memory from one picture to the next. The zero Scaler is ready to use, by
// one goroutine at a time.
type Scaler struct {
	channels [3]channel
}

// A channel scales one component, a row at a time.
type channel struct {
	across, down filter
	blended      []float32 // a source row, blended from those round the output row
	out          []float32
}

// Scale fills dst, whose rows have no padding, with a region of src.
func (s *Scaler) Scale(dst []byte, size image.Point, src Source, region image.Rectangle) error {
	if region.Empty() || !region.In(image.Rect(0, 0, src.Width, src.Height)) {
		return fmt.Errorf("region %v is not inside a picture of %dx%d", region, src.Width, src.Height)
	}
	if size.X <= 0 || size.Y <= 0 || len(dst) < size.X*size.Y*3 {
		return fmt.Errorf("%d bytes cannot hold a picture of %dx%d", len(dst), size.X, size.Y)
	}
	for i, c := range src.Components {
		ch := &s.channels[i]
		ch.across.fit(axis{src.Width, region.Min.X, region.Max.X, size.X, c.ShiftX, src.CositedX})
		ch.down.fit(axis{src.Height, region.Min.Y, region.Max.Y, size.Y, c.ShiftY, src.CositedY})
		ch.blended, ch.out = resized(ch.blended, ch.across.span), resized(ch.out, size.X)
	}
	write := newWriter(src.Picture)
	for y := range size.Y {
		for i, c := range src.Components {
			ch := &s.channels[i]
			ch.blendRows(c, src.Depth > 8, y)
			ch.across.apply(ch.out, ch.blended)
		}
		write(dst[y*size.X*3:], s.channels[0].out, s.channels[1].out, s.channels[2].out)
	}
	return nil
}

func resized(s []float32, n int) []float32 { return slices.Grow(s[:0], n)[:n] }

// blendRows does the vertical pass for output row y. Wide samples come out on the scale of 8-bit ones.
func (ch *channel) blendRows(c overlay.Component, wide bool, y int) {
	first, weights := ch.down.at(y)
	row := func(i int) []byte { return c.Pix[(ch.down.origin+first+i)*c.Stride+ch.across.origin*c.Step:] }
	clear(ch.blended)
	for i := 0; i < len(weights); i++ {
		switch {
		case weights[i] == 0:
		case wide: // little-endian
			addRows(ch.blended, c.Step, row(i), row(i)[1:], weights[i]/256, weights[i])
		case i+1 < len(weights):
			addRows(ch.blended, c.Step, row(i), row(i+1), weights[i], weights[i+1])
			i++
		default:
			addRows(ch.blended, c.Step, row(i), row(i), weights[i], 0)
		}
	}
}

// addRows adds two weighted rows to sum, which is half the work of adding them one by one.
func addRows(sum []float32, step int, a, b []byte, weightA, weightB float32) {
	if step == 1 {
		a, b = a[:len(sum)], b[:len(sum)]
		for x := range sum {
			sum[x] += weightA*level[a[x]] + weightB*level[b[x]]
		}
		return
	}
	for x := range sum {
		sum[x] += weightA*level[a[x*step]] + weightB*level[b[x*step]]
	}
}

// level is each byte as a float, since looking one up is faster than converting it.
var level = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(i)
	}
	return table
}()
