// Package raster carries masks between a frame's pixels and the model's, and cleans them up.
package raster

import (
	"image"
	"math"
	"slices"

	"masktrack/engine/mask"
)

// Threshold stretches logits, a picture of the given size, over a region of a frame by bilinear interpolation, and
// returns where they are above 0: nil if nowhere. Only the pixels near a positive logit are visited.
func Threshold(logits []float32, size image.Point, region image.Rectangle) *mask.Mask {
	cells := positive(logits, size.X)
	if cells.Empty() {
		return nil
	}
	left, columns := samples(cells.Min.X, cells.Max.X, size.X, region.Dx())
	top, rows := samples(cells.Min.Y, cells.Max.Y, size.Y, region.Dy())
	if len(columns) == 0 || len(rows) == 0 {
		return nil
	}
	pix := make([]byte, len(columns)*len(rows))
	line := make([]float32, size.X)
	for y, row := range rows {
		above, below := logits[row.before*size.X:], logits[row.after*size.X:]
		for x := columns[0].before; x <= columns[len(columns)-1].after; x++ {
			line[x] = row.mix(above[x], below[x])
		}
		out := pix[y*len(columns):][:len(columns)]
		for x, column := range columns {
			if column.mix(line[column.before], line[column.after]) > 0 {
				out[x] = 255
			}
		}
	}
	return mask.New(image.Rect(left, top, left+len(columns), top+len(rows)).Add(region.Min), pix)
}

// positive is the box round the logits that are above 0.
func positive(logits []float32, width int) (box image.Rectangle) {
	for y := range len(logits) / width {
		row := logits[y*width:][:width]
		first := slices.IndexFunc(row, func(x float32) bool { return x > 0 })
		if first < 0 {
			continue
		}
		last := width - 1
		for !(row[last] > 0) {
			last--
		}
		box = box.Union(image.Rect(first, y, last+1, y+1))
	}
	return box
}

// A sample lies between two cells.
type sample struct {
	before, after int
	share         float32 // of after
}

func (s sample) mix(before, after float32) float32 { return before + s.share*(after-before) }

// samples covers the pixels of one axis that cells from start to end can reach, and says which is the first.
func samples(start, end, cells, pixels int) (first int, out []sample) {
	scale := float64(cells) / float64(pixels)
	first = max(int((float64(start)-0.5)/scale), 0)
	for pixel := first; pixel < pixels && float64(pixel) < (float64(end)+0.5)/scale; pixel++ {
		out = append(out, sampleAt(pixel, cells, pixels))
	}
	return first, out
}

func sampleAt(pixel, cells, pixels int) sample {
	at := max((float64(pixel)+0.5)*(float64(cells)/float64(pixels))-0.5, 0)
	return sample{int(at), min(int(at)+1, cells-1), float32(at - math.Floor(at))}
}

// Stretch takes a mask inside a region of a frame to a picture of the given size, through a triangle filter. A pixel
// that is at least half covered is on. A mask too small to cover any half keeps the pixels that it covers most.
func Stretch(m *mask.Mask, region image.Rectangle, size image.Point) *mask.Mask {
	box := m.Box.Sub(region.Min)
	left, columns := spans(box.Min.X, box.Max.X, region.Dx(), size.X)
	top, rows := spans(box.Min.Y, box.Max.Y, region.Dy(), size.Y)
	cover := make([]float32, 0, len(columns)*len(rows))
	line := make([]float32, m.Box.Dx())
	for _, row := range rows {
		clear(line)
		for i, weight := range row.weights {
			for x, on := range m.Pix[(row.start+i)*len(line):][:len(line)] {
				line[x] += weight * float32(on&1)
			}
		}
		for _, column := range columns {
			var sum float32
			for i, weight := range column.weights {
				sum += weight * line[column.start+i]
			}
			cover = append(cover, sum)
		}
	}
	pix, enough := make([]byte, len(cover)), min(0.5, slices.Max(cover))
	for i, c := range cover {
		if c >= enough {
			pix[i] = 255
		}
	}
	return mask.New(image.Rect(left, top, left+len(columns), top+len(rows)), pix)
}

// A span is the weights of the pixels that one cell covers, from start, which counts from the mask's box.
type span struct {
	start   int
	weights []float32
}

// spans covers the cells of one axis that pixels from start to end can reach, and says which is the first.
func spans(start, end, pixels, cells int) (first int, out []span) {
	scale := float64(pixels) / float64(cells)
	reach := max(scale, 1)
	first = max(int((float64(start)-reach)/scale), 0)
	for cell := first; cell < cells && float64(cell)*scale < float64(end)+reach; cell++ {
		centre := (float64(cell) + 0.5) * scale
		from, to := max(int(centre-reach), 0), min(int(centre+reach)+1, pixels)
		weight := func(pixel int) float64 { return max(1-math.Abs(float64(pixel)+0.5-centre)/reach, 0) }
		total := 0.0
		for pixel := from; pixel < to; pixel++ {
			total += weight(pixel)
		}
		s := span{start: max(from, start) - start}
		for pixel := max(from, start); pixel < min(to, end); pixel++ {
			s.weights = append(s.weights, float32(weight(pixel)/total))
		}
		out = append(out, s)
	}
	return first, out
}

// Paint writes a mask into a picture of the given width as 1s on 0s. The mask may be nil.
func Paint(picture []byte, width int, m *mask.Mask) {
	clear(picture)
	if m == nil {
		return
	}
	for y := range m.Box.Dy() {
		out := picture[(m.Box.Min.Y+y)*width+m.Box.Min.X:]
		for x, on := range m.Pix[y*m.Box.Dx():][:m.Box.Dx()] {
			out[x] = on & 1
		}
	}
}
