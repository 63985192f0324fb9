package overlay

import (
	"cmp"
	"image"
	"math"
	"slices"

	"masktrack/engine/mask"
)

// A Cover is a way to hide objects.
type Cover string

// The covers.
const (
	Pixelate Cover = "pixelate" // square cells, each of its mean colour
	Blur     Cover = "blur"     // a smooth surface made from those same means, and nothing else
	Blackout Cover = "blackout"
)

// Privacy says how objects are hidden. Lengths are in percent of the picture's longer side.
type Privacy struct {
	Cover    Cover   // Pixelate when empty
	Detail   int     // the most cells that fit along an object's longer side
	Margin   float64 // how far round each mask is hidden too
	Growth   float64 // what the margin of a held mask gains for each second of its age
	FailOpen bool    // go by what masks there are, also when they cannot be trusted
}

// DefaultPrivacy returns a blur that fails closed.
func DefaultPrivacy() Privacy { return Privacy{Cover: Blur, Detail: 6, Margin: 1, Growth: 50} }

// Hide makes a result's objects and its unsure places unreadable. The masks of spared objects are left out of those
// places, if they are this frame's own. Unless privacy.FailOpen is set, it hides the whole picture when the result does
// not say where things are: it is stale and not watched, for another size, held for an unknown time, or the zero Frame.
func (p *Painter) Hide(pic Picture, result mask.Frame, privacy Privacy, spared ...mask.Object) {
	type target struct {
		mask   *mask.Mask
		box    image.Rectangle // if it has no mask
		length int
	}
	var growth float64
	if !result.Watched {
		growth = pic.percent(privacy.Growth * max(result.Age.Seconds(), 0))
	}
	var targets []target
	for _, o := range result.Objects {
		if o.Mask != nil {
			targets = append(targets, target{mask: o.Mask, length: longerSide(o.Mask.Box)})
		}
	}
	for _, u := range result.Unsure {
		if !privacy.FailOpen || !u.Cause.Unlooked() {
			targets = append(targets, target{box: u.Box, length: pic.lengthOf(u)})
		}
	}
	fits := result.Accounts(pic.bounds().Size())
	ageless := result.State == mask.Held && !result.Watched && result.Age <= 0 && privacy.Growth > 0 && len(targets) > 0
	if (!fits || ageless) && !privacy.FailOpen {
		p.cover(pic, p.fill(pic.bounds(), nil, pic.bounds()), longerSide(pic.bounds()), privacy)
		return
	}
	if !fits {
		return
	}
	if result.State != mask.Tracked { // someone else may be there by now
		spared = nil
	}
	radius := int(math.Ceil(pic.percent(privacy.Margin) + growth))
	// The coarsest go first, so that a small object's fine cells never take in a large neighbour's pixels.
	slices.SortStableFunc(targets, func(a, b target) int { return cmp.Compare(b.length, a.length) })
	for _, t := range targets {
		if t.mask != nil {
			t.box = p.grow(t.mask, radius, pic.bounds())
		} else {
			t.box = p.fill(t.box.Inset(-radius), spared, pic.bounds())
		}
		if !t.box.Empty() {
			p.cover(pic, t.box, t.length+int(2*growth), privacy) // it may have come closer, or into view
		}
	}
}

// percent returns so much of the picture's longer side, in pixels, up to a length that spans its diagonal.
func (p *Picture) percent(n float64) float64 {
	if n > 0 {
		return min(n, 150) * float64(longerSide(p.bounds())) / 100
	}
	return 0
}

func longerSide(r image.Rectangle) int { return max(r.Dx(), r.Dy()) }

// cover hides p.grown, which lies in box, well enough for an object of the given length.
func (p *Painter) cover(pic Picture, box image.Rectangle, length int, privacy Privacy) {
	if privacy.Cover == Blackout {
		ink := pic.ink(black)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for _, s := range p.grown.row(y) {
				pic.blendSpan(y, s, ink, opaque)
			}
		}
		return
	}
	cell := cellSize(length, privacy.Detail)
	for _, c := range pic.Components {
		p.mosaic.measure(planeOf(&pic, c), box, cell)
		for y := box.Min.Y; y < box.Max.Y; y += 1 << c.ShiftY {
			for _, s := range p.grown.row(y) {
				s = span{s.left >> c.ShiftX, shiftUp(s.right, c.ShiftX)}
				if privacy.Cover == Blur {
					p.mosaic.smooth(y>>c.ShiftY, s)
				} else {
					p.mosaic.tile(y>>c.ShiftY, s)
				}
			}
		}
	}
}

// cellSize is the least of 8, 12, 16, 24, 32, … of which detail cells span length. With few sizes, on a grid that is
// fixed to the picture, the cells keep still while a mask trembles. Each shift would show the object anew.
func cellSize(length, detail int) int {
	detail = min(max(detail, 1), length)
	for size := 8; ; size *= 2 {
		if size*detail >= length {
			return size
		} else if size*3/2*detail >= length {
			return size * 3 / 2
		}
	}
}
