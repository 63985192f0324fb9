package engine

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// meant finds the object that a correction is for.
func (c *Camera) meant(name string, p command.Prompt, f Frame) (*object, error) {
	tooNew := func(o *object) bool { return f.Late && o.seed == nil && o.origin.frame > f.Number }
	if name != "" {
		o := c.find(name)
		switch {
		case o == nil:
			return nil, c.noSuchObject(name)
		case tooNew(o):
			return nil, fmt.Errorf("%q cannot be corrected on frame %d, since it was seeded on frame %d", name, f.Number, o.origin.frame)
		}
		return o, nil
	}
	var matches []match
	for _, o := range c.objects {
		if !tooNew(o) {
			matches = append(matches, o.match(p, f))
		}
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("camera %q has no object to refine on frame %d: seed one first", c.name, f.Number)
	}
	return slices.MinFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.hidden, b.hidden), cmp.Compare(a.distance, b.distance), cmp.Compare(a.area, b.area))
	}).object, nil
}

// A match is how well an object suits a correction with no name. Of two under a click, the smaller is the harder to hit.
type match struct {
	*object
	hidden   int
	distance float64
	area     int
}

// match measures from a correction's box to the object's, or else from its first click to the object's mask.
func (o *object) match(p command.Prompt, f Frame) match {
	var box image.Rectangle
	var visible bool
	m, shape := match{object: o}, o.shown
	if o.seed != nil && !o.seed.tracked {
		box, shape = o.seed.bounds(), o.seed.Mask
	} else if box, visible = o.path.At(f.Number, image.Pt(f.Width, f.Height)); !visible {
		m.hidden = 1
	}
	if m.area = box.Dx() * box.Dy(); p.Box != nil {
		for i, edge := range []int{box.Min.X, box.Min.Y, box.Max.X, box.Max.Y} {
			m.distance += math.Abs(p.Box[i] - float64(edge))
		}
	} else {
		m.distance = distance(p.Points[0], shape, box)
	}
	return m
}

// distance is how far a click lies from a shape that is stretched over a box, or with no shape from the box. So the
// latest mask stands in for that of a frame in the past.
func distance(click command.Point, shape *mask.Mask, box image.Rectangle) float64 {
	if shape == nil {
		shape = &mask.Mask{Box: image.Rect(0, 0, 1, 1), Pix: []byte{255}}
	}
	// gap is the distance along one axis, to the cells from first to last of so many.
	gap := func(at float64, from, size, first, last, cells int) float64 {
		at, cell := at-float64(from), float64(size)/float64(cells)
		return max(float64(first)*cell-at, at-float64(last+1)*cell, 0)
	}
	nearest, width, height := math.Inf(1), shape.Box.Dx(), shape.Box.Dy()
	for y := range height {
		dy, row := gap(click.Y, box.Min.Y, box.Dy(), y, y, height), shape.Pix[y*width:][:width]
		for x := 0; x < width && dy < nearest; x++ {
			first := x
			for x < width && row[x] != 0 {
				x++
			}
			if x > first {
				nearest = min(nearest, math.Hypot(gap(click.X, box.Min.X, box.Dx(), first, x-1, width), dy))
			}
		}
	}
	return nearest
}
