package motion

import "slices"

// What counts as a change, in levels of 255: so many times the noise that the picture itself shows, within bounds. Noise
// beyond them cannot be told from movement, and is taken for it.
const (
	noises              = 6
	leastCell, mostCell = 8, 36
	// In the mean of a block, a sensor's noise cancels and a faint object does not.
	blockSide             = 4 // cells
	leastBlock, mostBlock = 3, 16

	mostExposure = 8 // the change of all the picture's brightness or colour that is overlooked
	// A cell may also change by one part in so many of the contrast round it. Compression rings at edges, and cameras tremble.
	edgeShare = 5
)

// A grid is a small RGB picture, and how much each of its values may change for being at an edge.
type grid struct {
	width, height int
	was, slack    []byte
	blocks        []block
}

// A block adds up the changes of all its cells, and of those that count.
type block struct{ all, counted int }

func cleared[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

func (g *grid) resize(width, height int) {
	g.width, g.height = width, height
	g.was, g.slack = cleared(g.was, 3*width*height), cleared(g.slack, 3*width*height)
}

// around visits the cells within some distance of one.
func (g *grid) around(x, y, distance int, visit func(cell int)) {
	for row := max(y-distance, 0); row < min(y+distance+1, g.height); row++ {
		for column := max(x-distance, 0); column < min(x+distance+1, g.width); column++ {
			visit(row*g.width + column)
		}
	}
}

func (g *grid) measureEdges() {
	size := 3 * g.width
	row := func(y int) []byte { return g.was[min(max(y, 0), g.height-1)*size:][:size] }
	for y := range g.height {
		above, here, below := row(y-1), row(y), row(y+1)
		for i, level := range here {
			left, right := here[max(i-3, i%3)], here[min(i+3, size-3+i%3)]
			contrast := max(level, left, right, above[i], below[i]) - min(level, left, right, above[i], below[i])
			g.slack[y*size+i] = contrast / edgeShare
		}
	}
}

// differs reports whether a later picture has changed in the cells that count.
func (g *grid) differs(now []byte, counts func(cell int) bool) bool {
	const blockCells = blockSide * blockSide
	across, down := (g.width+blockSide-1)/blockSide, (g.height+blockSide-1)/blockSide
	for colour := range 3 {
		exposure, limit := g.noise(now, colour)
		g.blocks = cleared(g.blocks, across*down)
		for y := range g.height {
			for x := range g.width {
				cell, b := y*g.width+x, &g.blocks[y/blockSide*across+x/blockSide]
				i := 3*cell + colour
				change, slack := int(now[i])-int(g.was[i])-exposure, int(g.slack[i])
				if b.all += change; !counts(cell) {
					continue
				}
				if change -= min(max(change, -slack), slack); abs(change) > limit {
					return true
				}
				b.counted += change
			}
		}

		var means histogram
		for _, b := range g.blocks {
			means.add(b.all / blockSide) // in quarters of a level
		}
		limit = int(min(max(noises*means.deviation()/blockSide, leastBlock), mostBlock) * blockCells)
		if slices.ContainsFunc(g.blocks, func(b block) bool { return abs(b.counted) > limit }) {
			return true
		}
	}
	return false
}

func abs(x int) int { return max(x, -x) }

// A histogram counts differences. Its measures are by quantiles, so that a thing that moves does not pass for noise.
type histogram struct {
	counts [511]int32
	total  int
}

func (h *histogram) add(difference int) {
	h.counts[255+min(max(difference, -255), 255)]++
	h.total++
}

func (h *histogram) quantile(share float64) float64 {
	left, i := share*float64(h.total), 0
	for ; left > float64(h.counts[i]); i++ {
		left -= float64(h.counts[i])
	}
	return float64(i-255) - 0.5 + left/float64(h.counts[i])
}

// deviation is the standard one, if the middle 70% are of a normal distribution.
func (h *histogram) deviation() float64 { return (h.quantile(0.85) - h.quantile(0.15)) / 2.07 }
