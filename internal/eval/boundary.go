package eval

import (
	"image"
	"math"
	"slices"

	"masktrack/engine/mask"
)

// tolerance is how far apart two outlines may lie and still match, as a part of the frame's diagonal.
const tolerance = 0.008

// boundaryF is the F-measure of two masks' outlines on a frame of the given size. A nil mask is empty.
func boundaryF(a, b *mask.Mask, size image.Point) float64 {
	ours, theirs := trace(a, size), trace(b, size)
	if ours.length == 0 && theirs.length == 0 {
		return 1
	}
	radius := int(math.Ceil(tolerance * math.Hypot(float64(size.X), float64(size.Y))))
	precision, recall := ours.partNear(theirs, radius), theirs.partNear(ours, radius)
	if precision+recall == 0 {
		return 0
	}
	return 2 * precision * recall / (precision + recall)
}

// An outline is the pixels that differ from their neighbour to the right, below, or both. The frame's edge makes none.
type outline struct {
	rows   [][]int // for each row of the frame, their x in order
	length int
}

func trace(m *mask.Mask, size image.Point) outline {
	o := outline{rows: make([][]int, size.Y)}
	if m == nil {
		return o
	}
	area := image.Rectangle{m.Box.Min.Sub(image.Pt(1, 1)), m.Box.Max}.Intersect(image.Rectangle{Max: size})
	// load fills row with the area's pixels, and one more to the right.
	load := func(row []byte, y int) {
		clear(row)
		if y = min(y, size.Y-1); m.Box.Min.Y <= y && y < m.Box.Max.Y {
			copy(row[m.Box.Min.X-area.Min.X:], m.Pix[(y-m.Box.Min.Y)*m.Box.Dx():][:m.Box.Dx()])
		}
		if area.Max.X == size.X {
			row[area.Dx()] = row[area.Dx()-1]
		}
	}
	row, below := make([]byte, area.Dx()+1), make([]byte, area.Dx()+1)
	load(below, area.Min.Y)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row, below = below, row
		load(below, y+1)
		for x, pixel := range row[:area.Dx()] {
			if pixel != row[x+1] || pixel != below[x] || pixel != below[x+1] {
				o.rows[y] = append(o.rows[y], area.Min.X+x)
			}
		}
		o.length += len(o.rows[y])
	}
	return o
}

// partNear is the part of o that lies within radius of the other outline.
func (o outline) partNear(other outline, radius int) float64 {
	near := 0
	for y, row := range o.rows {
		for _, x := range row {
			if other.passes(x, y, radius) {
				near++
			}
		}
	}
	return float64(near) / float64(max(o.length, 1))
}

// passes reports whether the outline has a pixel within radius of x, y.
func (o outline) passes(x, y, radius int) bool {
	for v := max(y-radius, 0); v <= min(y+radius, len(o.rows)-1); v++ {
		reach := int(math.Sqrt(float64(radius*radius - (v-y)*(v-y))))
		if i, _ := slices.BinarySearch(o.rows[v], x-reach); i < len(o.rows[v]) && o.rows[v][i] <= x+reach {
			return true
		}
	}
	return false
}
