package raster

import "image"

// A Gauge measures the masks that Threshold would make over a whole frame, without making them. Between four logits
// that are on one side of the level, so is every pixel, so only those along the outline are visited.
type Gauge struct {
	width         int // of the logits
	columns, rows []band
}

// A band is the pixels of one axis that lie between the same two cells.
type band struct {
	before, after int
	first         int // pixel
	samples       []sample
}

// NewGauge is for logits of the given size, stretched over a frame.
func NewGauge(size, frame image.Point) *Gauge {
	return &Gauge{size.X, bands(size.X, frame.X), bands(size.Y, frame.Y)}
}

func bands(cells, pixels int) (out []band) {
	_, all := samples(0, cells, cells, pixels)
	for pixel, s := range all {
		if len(out) == 0 || out[len(out)-1].before != s.before {
			out = append(out, band{before: s.before, after: s.after, first: pixel})
		}
		last := &out[len(out)-1]
		last.samples = all[last.first : pixel+1]
	}
	return out
}

// Measure counts the pixels where the logits are above a level, and finds the box round them.
func (g *Gauge) Measure(logits []float32, level float32) (area int, box image.Rectangle) {
	for _, row := range g.rows {
		above, below := logits[row.before*g.width:][:g.width], logits[row.after*g.width:][:g.width]
		left, right := 0, 0 // the pixels from the first band that is wholly on to the last
		for i := range g.columns {
			column := &g.columns[i]
			a, b, c, d := above[column.before], above[column.after], below[column.before], below[column.after]
			switch {
			case a <= level && b <= level && c <= level && d <= level:
			case a > level && b > level && c > level && d > level:
				if right == 0 {
					left = column.first
				}
				right = column.first + len(column.samples)
				area += len(row.samples) * len(column.samples)
			default:
				for y, down := range row.samples {
					before, after := down.mix(a, c), down.mix(b, d)
					first, count := 0, 0 // a line crosses the level once, so these pixels lie together
					for x, across := range column.samples {
						if across.mix(before, after) > level {
							first, count = x-count, count+1
						}
					}
					area += count
					box = box.Union(image.Rect(first, y, first+count, y+1).Add(image.Pt(column.first, row.first)))
				}
			}
		}
		box = box.Union(image.Rect(left, row.first, right, row.first+len(row.samples)))
	}
	if area == 0 {
		return 0, image.Rectangle{}
	}
	return area, box
}

// Stability is how little a mask changes when its level moves by an offset either way: the IoU of those two masks.
func (g *Gauge) Stability(logits []float32, offset float32) float32 {
	inner, _ := g.Measure(logits, offset)
	if inner == 0 {
		return 0
	}
	outer, _ := g.Measure(logits, -offset)
	return float32(inner) / float32(outer)
}
