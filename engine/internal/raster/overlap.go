package raster

import (
	"bytes"
	"image"
	"math"

	"masktrack/engine/mask"
)

// A Claim is a mask, which may be nil, and the logits that it was made from, as Threshold takes them. A claim with no
// logits is certain.
type Claim struct {
	Mask   *mask.Mask
	Logits []float32
	Size   image.Point
	Region image.Rectangle
}

// Separate gives each pixel that several masks cover to the one with the highest logit there, and on a tie to the first.
// A mask that loses nothing is returned itself, and one that loses all is nil.
func Separate(claims []Claim) []*mask.Mask {
	left := make([][]byte, len(claims)) // the pixels of each that has lost any
	for i, a := range claims {
		for j := i + 1; j < len(claims) && a.Mask != nil; j++ {
			b := claims[j]
			if b.Mask == nil {
				continue
			}
			both := a.Mask.Box.Intersect(b.Mask.Box)
			for y := both.Min.Y; y < both.Max.Y; y++ {
				atA, atB := offset(a.Mask, both.Min.X, y), offset(b.Mask, both.Min.X, y)
				for k := range both.Dx() {
					if a.Mask.Pix[atA+k]&b.Mask.Pix[atB+k] == 0 {
						continue
					}
					loser, at := j, atB+k
					if x := both.Min.X + k; b.logit(x, y) > a.logit(x, y) {
						loser, at = i, atA+k
					}
					if left[loser] == nil {
						left[loser] = bytes.Clone(claims[loser].Mask.Pix)
					}
					left[loser][at] = 0
				}
			}
		}
	}
	masks := make([]*mask.Mask, len(claims))
	for i, c := range claims {
		if masks[i] = c.Mask; left[i] != nil {
			masks[i] = mask.New(c.Mask.Box, left[i])
		}
	}
	return masks
}

func offset(m *mask.Mask, x, y int) int { return (y-m.Box.Min.Y)*m.Box.Dx() + x - m.Box.Min.X }

// logit is the claim's strength at a pixel of the frame.
func (c *Claim) logit(x, y int) float32 {
	if c.Logits == nil {
		return math.MaxFloat32
	}
	column, row := sampleAt(x-c.Region.Min.X, c.Size.X, c.Region.Dx()), sampleAt(y-c.Region.Min.Y, c.Size.Y, c.Region.Dy())
	above, below := c.Logits[row.before*c.Size.X:], c.Logits[row.after*c.Size.X:]
	return column.mix(row.mix(above[column.before], below[column.before]), row.mix(above[column.after], below[column.after]))
}
