package raster

import (
	"bytes"

	"masktrack/engine/mask"
)

// FillHoles fills the holes of at most so many pixels. A hole is a patch that no path along rows and columns joins to
// the outside of the mask's box. The mask may be nil, and is returned itself if it has no such hole.
func FillHoles(m *mask.Mask, largest int) *mask.Mask {
	if m == nil || largest <= 0 {
		return m
	}
	var pix []byte
	all := findGaps(m)
	for i, g := range all {
		if patch := all[all.root(i)]; !patch.open && patch.area <= largest {
			if pix == nil {
				pix = bytes.Clone(m.Pix)
			}
			for at := g.from; at < g.to; at++ {
				pix[at] = 255
			}
		}
	}
	if pix == nil {
		return m
	}
	return mask.New(m.Box, pix)
}

// A gap is a run of pixels in one row that are off the object. Gaps that touch form a tree, whose root describes them all.
type gap struct {
	from, to int // in Pix
	parent   int
	area     int
	open     bool // it reaches the edge of the box
}

type gaps []gap

func findGaps(m *mask.Mask) (all gaps) {
	width, above := m.Box.Dx(), 0 // the first gap that may touch the next from above
	for start := 0; start < len(m.Pix); start += width {
		end, first := start+width, len(all)
		for at := next(m.Pix[:end], start, 0); at < end; {
			to, i := next(m.Pix[:end], at, 255), len(all)
			all = append(all, gap{at, to, i, to - at, start == 0 || end == len(m.Pix) || at == start || to == end})
			for above < first && all[above].to+width <= at {
				above++
			}
			for j := above; j < first && all[j].from+width < to; j++ {
				all.join(j, i)
			}
			at = next(m.Pix[:end], to, 0)
		}
	}
	return all
}

// next is the first place from start on that has the value, or else the end.
func next(pix []byte, start int, value byte) int {
	if i := bytes.IndexByte(pix[start:], value); i >= 0 {
		return start + i
	}
	return len(pix)
}

func (all gaps) root(i int) int {
	for all[i].parent != i {
		all[i].parent = all[all[i].parent].parent
		i = all[i].parent
	}
	return i
}

func (all gaps) join(i, j int) {
	if i, j = all.root(i), all.root(j); i != j {
		all[j].parent, all[i].area, all[i].open = i, all[i].area+all[j].area, all[i].open || all[j].open
	}
}
