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

// A channel scales one component.
type channel struct {
	overlay.Component         // only during Scale
	lowByte           float32 // what the first of a sample's two bytes weighs, on the scale of 8 bits; 0 if it has one
	across, down      filter

	terms   []term
	blended []float32 // source rows, each blended from those round an output row
	out     []float32
}

// A term is two weighted rows of a component, by where in its Pix they start.
type term struct {
	a, b             int
	weightA, weightB float32
}

// Scale fills dst, whose rows have no padding, with a region of src.
func (s *Scaler) Scale(dst []byte, size image.Point, src Source, region image.Rectangle) error {
	return s.scaleWith(fastest, dst, size, src, region)
}

func (s *Scaler) scaleWith(path func([]byte, image.Point, []channel, matrix), dst []byte, size image.Point, src Source, region image.Rectangle) error {
	if err := check(image.Pt(src.Width, src.Height), size, region); err != nil {
		return err
	}
	if len(dst) < size.X*size.Y*3 {
		return fmt.Errorf("%d bytes cannot hold a picture of %dx%d", len(dst), size.X, size.Y)
	}
	channels := s.channels[:len(src.Components)]
	defer func() {
		for i := range channels {
			channels[i].Pix = nil
		}
	}()
	for i, c := range src.Components {
		if need := (src.Height-1)>>c.ShiftY*c.Stride + (src.Width-1)>>c.ShiftX*c.Step + (src.Depth+7)/8; c.Stride < 0 || len(c.Pix) < need {
			return fmt.Errorf("%d bytes with a stride of %d cannot hold a component of %dx%d", len(c.Pix), c.Stride, src.Width, src.Height)
		}
		ch := &channels[i]
		if ch.Component, ch.lowByte = c, 0; src.Depth > 8 {
			ch.lowByte = 1 / float32(int(1)<<(src.Padding()+src.Depth-8))
		}
		ch.across.fit(axis{src.Width, region.Min.X, region.Max.X, size.X, c.ShiftX, src.CositedX})
		ch.down.fit(axis{src.Height, region.Min.Y, region.Max.Y, size.Y, c.ShiftY, src.CositedY})
	}
	path(dst, size, channels, matrixOf(src.Picture))
	return nil
}

func check(frame, size image.Point, region image.Rectangle) error {
	if region.Empty() || !region.In(image.Rectangle{Max: frame}) {
		return fmt.Errorf("region %v is not inside a picture of %dx%d", region, frame.X, frame.Y)
	}
	if size.X <= 0 || size.Y <= 0 {
		return fmt.Errorf("a picture of %dx%d is empty", size.X, size.Y)
	}
	return nil
}

func resized(s []float32, n int) []float32 { return slices.Grow(s[:0], n)[:n] }

// appendTerms lists the vertical pass for output row y, in as many terms as for any other. Wide samples come out on the
// scale of 8-bit ones.
func (ch *channel) appendTerms(terms []term, y int) []term {
	first, weights := ch.down.at(y)
	for i := 0; i < len(weights); i++ {
		row := (ch.down.origin+first+i)*ch.Stride + ch.across.origin*ch.Step
		switch {
		case ch.lowByte != 0: // little-endian
			terms = append(terms, term{row, row + 1, weights[i] * ch.lowByte, weights[i] * ch.lowByte * 256})
		case i+1 < len(weights):
			terms = append(terms, term{row, row + ch.Stride, weights[i], weights[i+1]})
			i++
		default:
			terms = append(terms, term{row, row, weights[i], 0})
		}
	}
	return terms
}
