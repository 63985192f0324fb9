package zones

import (
	"bytes"
	"iter"
	"math"
	"slices"

	"masktrack/engine/mask"
)

type point = [2]float64

func distance(a, b point) float64 { return math.Hypot(b[0]-a[0], b[1]-a[1]) }

// between is the point that lies a share of the way from a to b.
func between(a, b point, share float64) point {
	return point{a[0] + share*(b[0]-a[0]), a[1] + share*(b[1]-a[1])}
}

// turn is positive if p is to the right of the way from a to b, on a picture whose y runs down.
func turn(a, b, p point) float64 { return (b[0]-a[0])*(p[1]-a[1]) - (b[1]-a[1])*(p[0]-a[0]) }

// along is the share of the way from a to b at which p is nearest. Beyond the ends it is below 0 or above 1.
func along(a, b, p point) float64 {
	dx, dy := b[0]-a[0], b[1]-a[1]
	if dx == 0 && dy == 0 {
		return 0
	}
	return ((p[0]-a[0])*dx + (p[1]-a[1])*dy) / (dx*dx + dy*dy)
}

// A polygon is its corners in order. With two, it is a line.
type polygon [][2]float64

func (g polygon) edges() iter.Seq2[point, point] {
	return func(yield func(a, b point) bool) {
		for i, a := range g {
			if !yield(a, g[(i+1)%len(g)]) {
				return
			}
		}
	}
}

func (g polygon) bounds() (low, high point) {
	low, high = g[0], g[0]
	for _, p := range g {
		low, high = point{min(low[0], p[0]), min(low[1], p[1])}, point{max(high[0], p[0]), max(high[1], p[1])}
	}
	return low, high
}

func (g polygon) area() (area float64) {
	for a, b := range g.edges() {
		area += turn(g[0], a, b) / 2
	}
	return math.Abs(area)
}

// tangle returns the corners at which two edges start that cross each other, if any do.
func (g polygon) tangle() (i, j int, ok bool) {
	for i, a := range g {
		b := g[(i+1)%len(g)]
		for j := i + 2; j < len(g); j++ {
			c, d := g[j], g[(j+1)%len(g)]
			if c != b && d != a && turn(a, b, c)*turn(a, b, d) < 0 && turn(c, d, a)*turn(c, d, b) < 0 {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}

// cuts appends the x of each edge at height y, in order. The inside lies between the first and the second, and so on.
func (g polygon) cuts(xs []float64, y float64) []float64 {
	for a, b := range g.edges() {
		if a[1] > b[1] { // so that two zones agree to the last bit on an edge that they share
			a, b = b, a
		}
		if a[1] <= y && y < b[1] {
			xs = append(xs, between(a, b, (y-a[1])/(b[1]-a[1]))[0])
		}
	}
	slices.Sort(xs)
	return xs
}

func (g polygon) contains(p point) bool {
	var room [8]float64
	xs := g.cuts(room[:0], p[1])
	return slices.IndexFunc(xs, func(x float64) bool { return x > p[0] })%2 == 1
}

// gap is how far p is from the outline, on either side of it.
func (g polygon) gap(p point) float64 {
	least := math.Inf(1)
	for a, b := range g.edges() {
		least = min(least, distance(p, between(a, b, min(max(along(a, b, p), 0), 1))))
	}
	return least
}

// overlap counts the pixels of a mask whose centres are inside.
func (g polygon) overlap(m *mask.Mask) (pixels int) {
	width := m.Box.Dx()
	column := func(x float64) int { return min(max(int(math.Ceil(x-0.5))-m.Box.Min.X, 0), width) }
	low, high := g.bounds()
	if column(low[0]) == column(high[0]) {
		return 0
	}
	var xs []float64
	for y := max(m.Box.Min.Y, int(low[1])); y < min(m.Box.Max.Y, int(high[1])+1); y++ {
		row := m.Pix[(y-m.Box.Min.Y)*width:][:width]
		xs = g.cuts(xs[:0], float64(y)+0.5)
		for pair := range slices.Chunk(xs, 2) {
			pixels += countOn(row[column(pair[0]):column(pair[1])])
		}
	}
	return pixels
}

// gapTo is about how far from the polygon a mask is, which hardly overlaps it. It goes by a grid of the mask's pixels.
func (g polygon) gapTo(m *mask.Mask) float64 {
	const grid = 16
	least, size := math.Inf(1), m.Box.Size()
	for i := range grid * grid {
		x, y := i%grid*(size.X-1)/(grid-1), i/grid*(size.Y-1)/(grid-1)
		if m.Pix[y*size.X+x] != 0 {
			least = min(least, g.gap(point{float64(m.Box.Min.X+x) + 0.5, float64(m.Box.Min.Y+y) + 0.5}))
		}
	}
	return least
}

func countOn(pixels []byte) int { return bytes.Count(pixels, []byte{255}) }
