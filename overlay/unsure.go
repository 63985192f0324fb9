package overlay

import (
	"image"

	"masktrack/engine/mask"
)

// leastUnsure is the length of what a changed place is taken to be a part of, in percent of the picture's longer side.
// It may be the first sliver of a face that is close by.
const leastUnsure = 15

// lengthOf is how long an object may be that is in an unsure place.
func (p *Picture) lengthOf(u mask.Unsure) int {
	if u.Cause == mask.Changed {
		return max(longerSide(u.Box), int(p.percent(leastUnsure)))
	}
	return longerSide(u.Box)
}

// fill makes p.grown hold a box less some objects' masks, in whole blocks of 2×2 pixels, and returns its box in the picture.
func (p *Painter) fill(box image.Rectangle, spared []mask.Object, picture image.Rectangle) image.Rectangle {
	box = image.Rect(box.Min.X&^1, box.Min.Y&^1, (box.Max.X+1)&^1, (box.Max.Y+1)&^1).Intersect(picture)
	p.grown.reset(box.Min.Y)
	var upper, lower, both []span
	for y := box.Min.Y; y < box.Max.Y; y++ {
		var holes []span
		for _, o := range spared {
			if m := o.Mask; m != nil && m.Box.Min.Y <= y&^1 && y|1 < m.Box.Max.Y {
				upper, lower = appendRow(upper[:0], m, y&^1), appendRow(lower[:0], m, y|1)
				both = appendOverlap(both[:0], upper, lower, 0)
				holes = p.grown.unite(holes, both, 0)
			}
		}
		x := box.Min.X
		for _, hole := range holes {
			if left, right := min((hole.left+1)&^1, box.Max.X), hole.right&^1; left < right && x < right {
				if x < left {
					p.grown.spans = append(p.grown.spans, span{x, left})
				}
				x = right
			}
		}
		if x < box.Max.X {
			p.grown.spans = append(p.grown.spans, span{x, box.Max.X})
		}
		p.grown.endRow()
	}
	return box
}
