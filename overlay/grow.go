package overlay

import (
	"image"
	"math"

	"masktrack/engine/mask"
)

// bandsPerRadius bounds the work of growing a shape, and sets how round its corners come out.
const bandsPerRadius = 32

// grow makes p.grown hold every pixel within radius of m, and returns its box in the picture. It is made of whole
// blocks of 2×2 pixels, so that it takes in every colour sample that those pixels share.
func (p *Painter) grow(m *mask.Mask, radius int, picture image.Rectangle) image.Rectangle {
	shift := 1 // rows are dealt with in bands of 1<<shift
	for radius>>shift > bandsPerRadius {
		shift++
	}
	p.shape.trace(m)
	p.bands.reset(m.Box.Min.Y >> shift)
	for top := p.bands.top << shift; top < m.Box.Max.Y; top += 1 << shift {
		var union []span
		for y := top; y < top+1<<shift; y++ {
			union = p.bands.unite(union, p.shape.row(y), 0)
		}
		p.bands.spans = append(p.bands.spans, union...)
		p.bands.endRow()
	}

	reaches := []int{radius} // sideways, from a band that is so many away
	for gap := 1; gap <= radius; gap += 1 << shift {
		reaches = append(reaches, int(math.Sqrt(float64(radius*radius-gap*gap))))
	}
	box := m.Box.Inset(-radius)
	box = image.Rect(box.Min.X&^1, box.Min.Y&^1, (box.Max.X+1)&^1, (box.Max.Y+1)&^1).Intersect(picture)
	p.grown.reset(box.Min.Y)
	var union []span
	for y := box.Min.Y; y < box.Max.Y; y++ {
		if y == box.Min.Y || y&(1<<shift-1) == 0 {
			union = nil
			for away, reach := range reaches {
				union = p.grown.unite(union, p.bands.row(y>>shift-away), reach)
				union = p.grown.unite(union, p.bands.row(y>>shift+away), reach)
			}
		}
		for _, s := range union {
			if left, right := max(s.left&^1, box.Min.X), min((s.right+1)&^1, box.Max.X); left < right {
				p.grown.spans = append(p.grown.spans, span{left, right})
			}
		}
		p.grown.endRow()
	}
	return box
}
