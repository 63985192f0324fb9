package raster

import (
	"image"

	"masktrack/engine/mask"
)

// Erase paints a thing out of an RGB picture of that size, which shows a region of a frame. Each of its rows, and a rim
// round them, becomes a blend of the pixels at its two ends. So no outline is left for the model to know it by.
func Erase(pixels []byte, size image.Point, region image.Rectangle, m *mask.Mask) {
	for y, run := range ErasedRuns(size, region, m) {
		blend(pixels[3*y*size.X:][:3*size.X], int(run[0]), int(run[1]))
	}
}

// ErasedRuns gives the two ends of what Erase paints in each row, or nil if the thing is outside the region.
func ErasedRuns(size image.Point, region image.Rectangle, m *mask.Mask) [][2]int32 {
	const rimShare = 16 // of the thing's longer side, since a mask misses hair and blur
	rim := 1 + max(m.Box.Dx(), m.Box.Dy())/rimShare
	if !m.Box.Inset(-rim).Overlaps(region) {
		return nil
	}
	rows := make([]image.Rectangle, size.Y) // what to paint in each
	for y := range m.Box.Dy() {
		from, to, ok := ends(m.Pix[y*m.Box.Dx():][:m.Box.Dx()])
		r := image.Rect(from, y, to, y+1).Add(m.Box.Min).Inset(-rim).Intersect(region).Sub(region.Min)
		if !ok || r.Empty() {
			continue
		}
		left, right := r.Min.X*size.X/region.Dx(), (r.Max.X*size.X+region.Dx()-1)/region.Dx()
		for row := r.Min.Y * size.Y / region.Dy(); row*region.Dy() < r.Max.Y*size.Y; row++ {
			rows[row] = rows[row].Union(image.Rect(left, 0, right, 1))
		}
	}
	runs := make([][2]int32, size.Y)
	for y, r := range rows {
		runs[y] = [2]int32{int32(r.Min.X), int32(r.Max.X)}
	}
	return runs
}

// ends is the extent of a row's set pixels, if it has any.
func ends(row []byte) (from, to int, ok bool) {
	for to = len(row); to > 0 && row[to-1] == 0; to-- {
	}
	for ; from < to && row[from] == 0; from++ {
	}
	return from, to, from < to
}

// blend fills a run of a row from the pixels beside it: from the only one at the picture's edge, or else with grey.
func blend(row []byte, from, to int) {
	left, right := []byte{128, 128, 128}, []byte{128, 128, 128}
	if from > 0 {
		left, right = row[3*from-3:], row[3*from-3:]
	}
	if 3*to < len(row) {
		if right = row[3*to:]; from == 0 {
			left = right
		}
	}
	for x := from; x < to; x++ {
		for c := range 3 {
			row[3*x+c] = byte((int(left[c])*(to-x) + int(right[c])*(x-from+1)) / (to - from + 1))
		}
	}
}
