package zones

import "masktrack/engine/mask"

// What of a mask is taken for stray pixels.
const (
	thinRow    = 0.1  // a row with less than this share of the mean row's pixels
	smallBand  = 0.05 // a run of rows, apart from the others, with less than this share of the area
	outerShare = 0.15 // so much of the lowest part, on each side
)

// stance returns where a mask meets the ground, and the y of its top.
//
// The place is under the middle of the lowest third. For a walker that is between the feet, whichever of them is
// lower, and an arm or a bag that sticks out does not move it.
func stance(m *mask.Mask) (foot point, top float64) {
	first, end := solidRows(m)
	width := m.Box.Dx()
	columns, total := make([]int, width), 0
	for y := end - max((end-first)/3, 1); y < end; y++ {
		for x, pixel := range m.Pix[y*width:][:width] {
			columns[x] += int(pixel & 1)
			total += int(pixel & 1)
		}
	}
	left, right, outer := 0, width-1, int(outerShare*float64(total))
	for sum := columns[left]; sum <= outer && left < right; sum += columns[left] {
		left++
	}
	for sum := columns[right]; sum <= outer && left < right; sum += columns[right] {
		right--
	}
	// A pixel's centre, so that someone at the picture's edge is inside a zone that is drawn up to it.
	return point{float64(m.Box.Min.X) + float64(left+right+1)/2, float64(m.Box.Min.Y+end) - 0.5}, float64(m.Box.Min.Y + first)
}

// solidRows returns the rows of a mask's box that are left without stray pixels above and below.
func solidRows(m *mask.Mask) (first, end int) {
	width, height := m.Box.Dx(), m.Box.Dy()
	start, area := 0, 0 // of the band so far
	for y := range height + 1 {
		if y < height {
			if n := countOn(m.Pix[y*width:][:width]); float64(n*height) >= thinRow*float64(m.Area) {
				area += n
				continue
			}
		}
		if float64(area) >= smallBand*float64(m.Area) {
			if end == 0 {
				first = start
			}
			end = y
		}
		start, area = y+1, 0
	}
	if end == 0 { // it is all in thin stripes
		return 0, height
	}
	return first, end
}
