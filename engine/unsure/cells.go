package unsure

import (
	"bytes"
	"image"

	"masktrack/engine/mask"
)

// cells is a set of a Glance's cells.
type cells struct {
	frame, size image.Point
	set         []bool
}

func cellsOf(g *Glance) cells {
	size := g.scene.Size()
	return cells{g.size, size, make([]bool, size.X*size.Y)}
}

// addBox adds the cells that a box of pixels touches.
func (c cells) addBox(b image.Rectangle) {
	r := mask.ResizedBox(b.Intersect(image.Rectangle{Max: c.frame}), c.frame, c.size)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			c.set[y*c.size.X+x] = true
		}
	}
}

// share is how much of a box of pixels is in the set.
func (c cells) share(b image.Rectangle) float64 {
	r, n := mask.ResizedBox(b, c.frame, c.size), 0
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for _, so := range c.set[y*c.size.X:][r.Min.X:r.Max.X] {
			if so {
				n++
			}
		}
	}
	return float64(n) / float64(r.Dx()*r.Dy())
}

// addMasks adds the cells that the objects' masks hide, with most of their margin.
func (c cells) addMasks(objects []mask.Object) {
	reach, step := margin(c.frame)/2, max(1, c.frame.Y/c.size.Y/2)
	for _, o := range objects {
		m := o.Mask
		for y := 0; m != nil && y < m.Box.Dy(); y += step {
			row := m.Pix[y*m.Box.Dx():][:m.Box.Dx()]
			for x := 0; x < len(row); {
				start := bytes.IndexByte(row[x:], 255)
				if start < 0 {
					break
				}
				length := bytes.IndexByte(row[x+start:], 0)
				if length < 0 {
					length = len(row) - x - start
				}
				c.addBox(image.Rect(x+start, y, x+start+length, y+1).Add(m.Box.Min).Inset(-reach))
				x += start + length
			}
		}
	}
}

const (
	// gap is the most cells between two that belong to one patch. A face may be the colour of the wall behind it, but its
	// hair, eyes and collar are not.
	gap = 3
	// leastCells is how many make a patch. Fewer are noise, a leaf, or too little of anyone to know them by.
	leastCells = 6
)

// patches gives the box in pixels round each group of cells. It empties the set.
func (c cells) patches() (boxes []image.Rectangle) {
	var open []int
	for first, so := range c.set {
		if !so {
			continue
		}
		var bounds image.Rectangle
		count := 0
		for open, c.set[first] = append(open, first), false; len(open) > 0; count++ {
			cell := open[len(open)-1]
			here := image.Rect(0, 0, 1, 1).Add(image.Pt(cell%c.size.X, cell/c.size.X))
			open, bounds = open[:len(open)-1], bounds.Union(here)
			near := here.Inset(-gap).Intersect(image.Rectangle{Max: c.size})
			for y := near.Min.Y; y < near.Max.Y; y++ {
				for other := y*c.size.X + near.Min.X; other < y*c.size.X+near.Max.X; other++ {
					if c.set[other] {
						open, c.set[other] = append(open, other), false
					}
				}
			}
		}
		if count >= leastCells {
			boxes = append(boxes, mask.ResizedBox(bounds, c.size, c.frame))
		}
	}
	return boxes
}
